package org.hcaemu.device;

import org.hcaemu.device.engine.Awkwardness;

/** Ways to behave that hardware is allowed, and that bring out a driver's bugs. A correct driver passes under all. */
public enum AwkwardMode {
    /** Reads WQEs and their payload up to 100 microseconds after their doorbell. */
    LATE_FETCH(Awkwardness.LATE_FETCH),
    /** Starts WQEs during the write of their doorbell. */
    EARLY_FETCH(Awkwardness.EARLY_FETCH),
    /** Holds CQEs back for up to 100 microseconds, and writes them in bursts. */
    BURSTY_CQES(Awkwardness.BURSTY_CQES),
    /** Holds acknowledgements back for up to 4 microseconds, so that one covers many requests. */
    COALESCED_ACKS(Awkwardness.COALESCED_ACKS),
    /** Serves the queues that have work in a random order, a packet at a time. */
    INTERLEAVED_QPS(Awkwardness.INTERLEAVED_QPS),
    /** Runs the copy of a WQE in a BlueFlame buffer. Otherwise the copy is ignored, and the ring is read. */
    TRUST_BLUEFLAME(Awkwardness.TRUST_BLUEFLAME),
    /** Hands out sparse, large and just-freed object numbers. */
    SPARSE_NUMBERS(Awkwardness.SPARSE_NUMBERS),
    /** Starts the numbers and counters that a driver can't set just below their wrap, as after a long run. */
    NEAR_WRAP(Awkwardness.NEAR_WRAP),
    /** Fills those of the 40 bytes before a received datagram that hold no header with junk, in place of zeros. */
    GARBLED_GRH(Awkwardness.GARBLED_GRH);

    final int bit;

    AwkwardMode(int bit) {
        this.bit = bit;
    }
}
