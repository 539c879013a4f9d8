package org.hcaemu.trace;

/** A queue no longer waits for the page fault with this token. */
public record PageFaultEnded(QueueKind kind, int number, int token, Ending ending) implements Event {
    /** How a page fault ends. */
    public enum Ending {
        /** Software has resumed it, and the queue tries again. */
        RESUMED,
        /** Software has resumed it with an error. */
        FAILED,
        /** The page is no longer needed: the queue has stopped, or the work is done. */
        DROPPED
    }

    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public Severity severity() {
        return ending == Ending.FAILED ? Severity.ERROR : Severity.NORMAL;
    }

    @Override
    public String summary() {
        return "page fault 0x" + Integer.toHexString(token) + " of " + kind.label(number) + " " + ending;
    }
}
