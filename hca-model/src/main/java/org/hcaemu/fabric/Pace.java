package org.hcaemu.fabric;

/** How fast one direction of a link takes frames: by its rate, and so that what is on the way stays bounded. */
final class Pace {
    private static final int MIN_FRAME = 60;
    /** FCS, preamble and the gap between frames. */
    private static final int FRAME_OVERHEAD = 4 + 8 + 12;

    private static final long NANOS_PER_SECOND = 1_000_000_000;
    // The bytes that may set out within one delay.
    private static final long BURST_WITHOUT_RATE = 16 << 20;
    private static final long BURST_WITH_RATE = 256 << 20;

    /** A frame that comes so much too late is still taken to follow the last at once. */
    private final long lateness;

    private long bitsPerSecond = Link.UNLIMITED;
    private long delay;
    private long busyUntil;
    /** The part of a nanosecond by which {@link #busyUntil} falls short, times the rate. */
    private long remainder;

    private long burstEnd;
    private long burst;

    Pace(long lateness) {
        this.lateness = lateness;
    }

    /** What a frame of this length counts as. */
    static int weight(int length) {
        return Math.max(length, MIN_FRAME);
    }

    /** The bytes that a link of this rate sends in this time. */
    static long bytesIn(long nanos, long bitsPerSecond) {
        return (long) ((double) bitsPerSecond / Byte.SIZE * nanos / NANOS_PER_SECOND);
    }

    long rate() {
        return bitsPerSecond;
    }

    long delay() {
        return delay;
    }

    void set(long newRate, long newDelay) {
        remainder = newRate == bitsPerSecond ? remainder : 0;
        bitsPerSecond = newRate;
        delay = newDelay;
        busyUntil = newRate == Link.UNLIMITED ? 0 : busyUntil;
        burstEnd = 0;
    }

    boolean takesTime() {
        return bitsPerSecond != Link.UNLIMITED || delay != 0;
    }

    /** Forgets the frames so far. */
    void restart() {
        busyUntil = 0;
        burstEnd = 0;
    }

    /** When it takes the next frame. */
    long freeAt() {
        boolean full = burst >= (bitsPerSecond == Link.UNLIMITED ? BURST_WITHOUT_RATE : BURST_WITH_RATE);
        return full ? Math.max(busyUntil, burstEnd) : busyUntil;
    }

    /** How many frames of a length it sends in a time. */
    int framesIn(long nanos, int length) {
        return bitsPerSecond == Link.UNLIMITED
                ? Integer.MAX_VALUE
                : (int) Math.min(Integer.MAX_VALUE, bytesIn(nanos, bitsPerSecond) / length);
    }

    /** Takes frames of one length, after those before and not before a time. Returns when their last bit has gone. */
    long take(long earliest, int length, int frames) {
        long start = earliest - busyUntil <= (bitsPerSecond == Link.UNLIMITED ? 0 : lateness) ? busyUntil : earliest;
        if (start >= burstEnd) {
            burstEnd = start + delay;
            burst = 0;
        }
        burst += (long) frames * weight(length);
        busyUntil = start;
        if (bitsPerSecond != Link.UNLIMITED) {
            long scaled = (long) frames * (weight(length) + FRAME_OVERHEAD) * Byte.SIZE * NANOS_PER_SECOND + remainder;
            busyUntil += scaled / bitsPerSecond;
            remainder = scaled % bitsPerSecond;
        }
        return busyUntil;
    }
}
