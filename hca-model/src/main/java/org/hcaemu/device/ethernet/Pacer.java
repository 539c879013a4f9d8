package org.hcaemu.device.ethernet;

import java.util.Objects;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Task;
import org.hcaemu.trace.SendPaced;
import org.hcaemu.trace.Topic;

/** Holds one SQ to its rate: each frame uses up the time that it would take at that rate. */
final class Pacer {
    /** The nanoseconds of a byte at 1 kb/s. */
    private static final long BYTE_NANOS = 8_000_000;

    /** By the wall clock alarms come late, so a queue may make up for this much unless its burst is bounded. */
    private static final long LATENESS_NANOS = 4_000_000;

    private static final long LONG_AGO = Long.MIN_VALUE / 2;

    private final Engine engine;
    private final RateLimits rates;
    private int index;

    /** When the next frame may leave. */
    private long due = LONG_AGO;

    /** What is left over of a nanosecond, times the rate. */
    private long fraction;

    Pacer(Engine engine, RateLimits rates) {
        this.engine = engine;
        this.rates = rates;
    }

    int index() {
        return index;
    }

    /** Starts afresh with an entry of the table, or with 0 for no limit. */
    void use(int newIndex) {
        index = newIndex;
        due = LONG_AGO;
        fraction = 0;
    }

    boolean mustWait() {
        return index != 0 && rates.find(index) != null && due > engine.clock().nanoTime();
    }

    /** Has the SQ's task run when its next frame is due. */
    void await(Task worker, int sqn) {
        RateLimits.Rate rate = Objects.requireNonNull(rates.find(index));
        long nanos = Math.max(0, due - engine.clock().nanoTime());
        if (!worker.hasAlarm() && engine.trace().wants(Topic.WQE)) {
            engine.trace().emit(new SendPaced(sqn, rate.kilobitsPerSecond(), nanos));
        }
        engine.scheduler().setAlarm(worker, nanos);
    }

    /** A frame of this many bytes, with its FCS, is leaving. */
    void charge(int bytes) {
        RateLimits.Rate rate = rates.find(index);
        if (rate != null) {
            long cost = bytes * BYTE_NANOS + fraction;
            due = Math.max(due, engine.clock().nanoTime() - savedNanos(rate, bytes)) + cost / rate.kilobitsPerSecond();
            fraction = cost % rate.kilobitsPerSecond();
        }
    }

    /** The unused time that may be spent at once. The burst's last frame leaves on credit, so it does not count. */
    private long savedNanos(RateLimits.Rate rate, int bytes) {
        if (rate.burstBytes() == 0) {
            return engine.byWallClock() ? LATENESS_NANOS : 0;
        }
        long saved = rate.burstBytes() - (rate.typicalBytes() == 0 ? bytes : rate.typicalBytes());
        return Math.max(0, saved) * BYTE_NANOS / rate.kilobitsPerSecond();
    }
}
