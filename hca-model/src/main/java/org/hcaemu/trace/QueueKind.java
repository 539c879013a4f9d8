package org.hcaemu.trace;

/** The kinds of ring. A ring is identified by its kind and its object's number. */
public enum QueueKind {
    CQ("CQ"),
    EQ("EQ"),
    /** A QP's send queue. */
    SEND("QP"),
    /** A QP's receive queue. */
    RECEIVE("QP"),
    /** An RMP or an XRC SRQ. */
    SHARED_RECEIVE("SRQ"),
    ETHERNET_SEND("SQ"),
    ETHERNET_RECEIVE("RQ");

    private final String object;

    QueueKind(String object) {
        this.object = object;
    }

    /** The object as people name it, such as {@code QP 0x100}. */
    public String label(int number) {
        return object + " 0x" + Integer.toHexString(number);
    }
}
