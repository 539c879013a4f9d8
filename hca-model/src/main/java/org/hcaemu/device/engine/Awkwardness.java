package org.hcaemu.device.engine;

import java.util.SplittableRandom;

/** The awkward modes that are on, a bit for each, and the seeded choices that they make. */
public final class Awkwardness {
    public static final int LATE_FETCH = 1;
    public static final int EARLY_FETCH = 1 << 1;
    public static final int BURSTY_CQES = 1 << 2;
    public static final int COALESCED_ACKS = 1 << 3;
    public static final int INTERLEAVED_QPS = 1 << 4;
    public static final int TRUST_BLUEFLAME = 1 << 5;
    public static final int SPARSE_NUMBERS = 1 << 6;
    public static final int NEAR_WRAP = 1 << 7;
    public static final int GARBLED_GRH = 1 << 8;

    private final int modes;
    private final SplittableRandom random;

    public Awkwardness(int modes, long seed) {
        this.modes = modes;
        random = new SplittableRandom(seed);
    }

    public boolean is(int mode) {
        return (modes & mode) != 0;
    }

    /** Where a counter starts that no driver can set: at 0, or this far below the end of its low bits. */
    public long startOf(int bits, long distance) {
        return is(NEAR_WRAP) ? (1L << bits) - distance : 0;
    }

    /** A number from 0 to {@code bound - 1}. */
    public int choose(int bound) {
        return random.nextInt(bound);
    }
}
