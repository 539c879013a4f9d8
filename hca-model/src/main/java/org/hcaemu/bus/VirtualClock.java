package org.hcaemu.bus;

import org.agrona.concurrent.NanoClock;

/** Nanoseconds that start at 0 and pass only when told to. */
public final class VirtualClock implements NanoClock {
    private long now;

    @Override
    public long nanoTime() {
        return now;
    }

    /** Moves to a time, unless that has passed. */
    public void advanceTo(long time) {
        now = Math.max(now, time);
    }
}
