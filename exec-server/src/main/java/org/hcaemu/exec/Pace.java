package org.hcaemu.exec;

import java.util.concurrent.TimeUnit;

/**
 * Decides how long the server sleeps when it has no work. No doorbell can wake it, so while there are queues it must
 * look: often just after there was work, and less often the longer there has been none.
 */
final class Pace {
    private static final long SHORTEST_NAP = TimeUnit.MICROSECONDS.toNanos(10);
    private static final long LONGEST_NAP = TimeUnit.MILLISECONDS.toNanos(4);
    private static final long WITHOUT_QUEUES = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long SPIN = TimeUnit.MICROSECONDS.toNanos(50);
    /** A doorbell waits for at most this share of the silence before it. */
    private static final int SHARE = 16;

    private final int processors = Runtime.getRuntime().availableProcessors();
    private long lastWork;

    void worked(long now) {
        lastWork = now;
    }

    /** Spinning pays only if it takes no processor from a program that polls. */
    long nap(long now, boolean queuesExist, int contexts) {
        long silence = now - lastWork;
        if (!queuesExist) {
            return WITHOUT_QUEUES;
        }
        return silence < SPIN && contexts < processors
                ? 0
                : Math.min(Math.max(silence / SHARE, SHORTEST_NAP), LONGEST_NAP);
    }
}
