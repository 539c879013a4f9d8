package org.hcaemu.trace;

/** Software has told an EQ how many events it has taken, and perhaps armed it. */
public record EqUpdated(int eqn, int consumer, boolean armed) implements Event {
    @Override
    public Topic topic() {
        return Topic.INTERRUPT;
    }

    @Override
    public String summary() {
        return (armed ? "arm " : "update ") + QueueKind.EQ.label(eqn) + ", ci " + consumer;
    }
}
