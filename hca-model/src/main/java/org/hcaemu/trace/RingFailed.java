package org.hcaemu.trace;

/**
 * A CQ or EQ takes no more entries.
 *
 * @param overrun it was full; else its memory could not be reached
 */
public record RingFailed(QueueKind kind, int number, boolean overrun, int producer, int consumer) implements Event {
    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }

    @Override
    public String summary() {
        return kind.label(number)
                + (overrun
                        ? " overrun: " + producer + " entries written, consumer counter " + consumer
                        : " failed: its memory is not mapped");
    }
}
