package org.hcaemu.device;

/** Ways to behave that hardware is allowed, and that bring out a driver's bugs. A correct driver passes under all. */
public enum AwkwardMode {
    /** Reads WQEs and their payload up to 100 microseconds after their doorbell. */
    LATE_FETCH,
    /** Starts WQEs during the write of their doorbell. */
    EARLY_FETCH,
    /** Holds CQEs back for up to 100 microseconds, and writes them in bursts. */
    BURSTY_CQES,
    /** Holds acknowledgements back for up to 4 microseconds, so that one covers many requests. */
    COALESCED_ACKS,
    /** Serves the queues that have work in a random order, a packet at a time. */
    INTERLEAVED_QPS,
    /** Runs the copy of a WQE in a BlueFlame buffer. Otherwise the copy is ignored, and the ring is read. */
    TRUST_BLUEFLAME,
    /** Hands out sparse, large and just-freed object numbers. */
    SPARSE_NUMBERS
}
