package org.hcaemu.trace;

/** The device has finished with a send WQE, with or without a CQE, and will not read it or its payload again. */
public record WqeRetired(QueueKind kind, int number, int counter, int wqebbs) implements Event {
    @Override
    public Topic topic() {
        return Topic.PAYLOAD;
    }

    @Override
    public String summary() {
        return kind.label(number) + " WQE " + counter + " retired";
    }
}
