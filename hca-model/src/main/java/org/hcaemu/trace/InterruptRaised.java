package org.hcaemu.trace;

/** An armed EQ has fired its MSI-X vector. */
public record InterruptRaised(int eqn, int vector) implements Event {
    @Override
    public Topic topic() {
        return Topic.INTERRUPT;
    }

    @Override
    public String summary() {
        return "interrupt " + vector + " from " + QueueKind.EQ.label(eqn);
    }
}
