package org.hcaemu.trace;

/** A requester goes back to a PSN, and sends everything from there again. */
public record Retransmitting(int qpn, int psn, Cause cause, int retriesLeft) implements Event {
    /** What made a requester go back. */
    public enum Cause {
        TIMEOUT,
        SEQUENCE_NAK,
        /** A later response showed that one to a READ or atomic was lost. */
        IMPLIED_NAK,
        /** A response was dropped, as the page for it is absent. This takes no retry. */
        PAGE_FAULT,
        RECEIVER_NOT_READY
    }

    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public String summary() {
        return QueueKind.SEND.label(qpn) + " goes back to PSN " + psn + " after " + cause + ", " + retriesLeft
                + " retries left";
    }
}
