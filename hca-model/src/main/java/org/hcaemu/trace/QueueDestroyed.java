package org.hcaemu.trace;

/** The device has let go of a ring: its object was destroyed or reset. */
public record QueueDestroyed(QueueKind kind, int number) implements Event {
    @Override
    public Topic topic() {
        return Topic.STATE;
    }

    @Override
    public String summary() {
        String which = kind == QueueKind.SEND ? " send" : kind == QueueKind.RECEIVE ? " receive" : "";
        return kind.label(number) + which + " ring released";
    }
}
