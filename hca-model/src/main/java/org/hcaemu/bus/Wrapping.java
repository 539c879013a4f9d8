package org.hcaemu.bus;

import org.hcaemu.prm.Internal;

/** Arithmetic on counters that wrap, as those of rings and sequence numbers do. */
@Internal
public final class Wrapping {
    private static final int MASK_16 = 0xffff;
    private static final int MASK_24 = 0xffffff;

    private Wrapping() {}

    /** A work queue's counter. Of a difference, this is how far the first counter is ahead of the second. */
    public static int to16(int counter) {
        return counter & MASK_16;
    }

    /** A PSN, an MSN, or the counter of a CQ or EQ. Of a difference, this is how far the first is ahead. */
    public static int to24(int counter) {
        return counter & MASK_24;
    }

    /** The shorter way from {@code b} to {@code a}: negative if {@code a} comes first. */
    public static int compare16(int a, int b) {
        return (short) (a - b);
    }

    /** Whether PSN {@code a} comes before {@code b}, by the shorter way. */
    public static boolean precedes24(int a, int b) {
        return compare24(a, b) < 0;
    }

    /** The shorter way from {@code b} to {@code a}: negative if {@code a} comes first. */
    public static int compare24(int a, int b) {
        return (a - b) << Byte.SIZE >> Byte.SIZE;
    }
}
