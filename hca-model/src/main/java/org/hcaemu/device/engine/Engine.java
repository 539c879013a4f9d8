package org.hcaemu.device.engine;

import org.agrona.concurrent.NanoClock;
import org.hcaemu.trace.Trace;

/** The platform that every part of the device runs on. */
public record Engine(
        BusMaster memory,
        NanoClock clock,
        Scheduler scheduler,
        Trace trace,
        Awkwardness awkward,
        boolean byWallClock,
        Mishaps mishaps) {
    /** The rate of the internal timer, as on a ConnectX-5. */
    public static final int FREQUENCY_KHZ = 156_250;

    /** Linux keeps this many bits of the timer. The low 32 wrap with them. */
    private static final int TIMER_BITS_IN_LINUX = 41;

    /** The internal timer, which ticks five times in 32 nanoseconds. */
    public long timestamp() {
        long nanos = clock.nanoTime();
        return awkward.startOf(TIMER_BITS_IN_LINUX, FREQUENCY_KHZ) + (nanos >>> 5) * 5 + (((nanos & 31) * 5) >>> 5);
    }
}
