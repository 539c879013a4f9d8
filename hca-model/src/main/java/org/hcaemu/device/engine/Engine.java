package org.hcaemu.device.engine;

import org.agrona.concurrent.NanoClock;
import org.hcaemu.trace.Trace;

/** The platform that every part of the device runs on. */
public record Engine(
        BusMaster memory, NanoClock clock, Scheduler scheduler, Trace trace, Awkwardness awkward, boolean byWallClock) {
    /** The rate of the internal timer, as on a ConnectX-5. */
    public static final int FREQUENCY_KHZ = 156_250;

    /** The internal timer, which ticks five times in 32 nanoseconds. */
    public long timestamp() {
        long nanos = clock.nanoTime();
        return (nanos >>> 5) * 5 + (((nanos & 31) * 5) >>> 5);
    }
}
