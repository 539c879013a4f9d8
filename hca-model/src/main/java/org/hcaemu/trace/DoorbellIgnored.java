package org.hcaemu.trace;

/**
 * A doorbell named no queue that its UAR reaches, so nothing happened.
 *
 * @param kind SEND for any send doorbell, CQ or EQ
 */
public record DoorbellIgnored(QueueKind kind, int number, int uar, String cause, Bytes doorbell) implements Event {
    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public Severity severity() {
        return Severity.UNDEFINED;
    }

    @Override
    public String summary() {
        return "doorbell for " + kind.label(number) + " on UAR " + uar + " ignored: " + cause;
    }
}
