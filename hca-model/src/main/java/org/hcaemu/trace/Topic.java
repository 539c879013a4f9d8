package org.hcaemu.trace;

/** What an event is about, and the unit of subscription. */
public enum Topic {
    /** Commands and their results. */
    COMMAND,
    /** Queues that come and go, QPs' states, and resets. */
    STATE,
    /** Writes to UAR pages. */
    DOORBELL,
    /** WQEs that the device fetches and retires. */
    WQE,
    /** Payload that the device reads for a WQE. */
    PAYLOAD,
    /** CQEs. */
    CQE,
    /** EQEs and interrupts. */
    INTERRUPT,
    /** Frames that are sent and received. */
    PACKET,
    /** Refusals and losses: of keys, WQEs, packets and queues. */
    FAULT,
    /** The libraries above the verbs. */
    SERVICE,
    /** Mistakes of a driver that the misuse rules find. */
    MISUSE;

    @SuppressWarnings("EnumOrdinal") // the bits never leave the process
    final int bit = 1 << ordinal();
}
