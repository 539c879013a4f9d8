package org.hcaemu.device.queue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Task;

/**
 * Finds the WQEs that are posted to receive queues in error, which have no doorbell. Where memory can tell of a write
 * to a doorbell record, a failed queue costs nothing until then. Elsewhere the idle device polls the records: by the
 * wall clock, no more often than keeps that to a small share of its time.
 */
public final class Flushing {
    private static final long NANOS_PER_POLLED_RECORD = 2_000;

    /** The ring of a queue in error. It runs when its record is written. */
    final class Watch implements Runnable {
        private final ReceiveRing ring;
        private final long counterAddress;
        private final Task flusher;
        private final long order = watches++;
        private boolean isWritten;

        private Watch(ReceiveRing ring, long counterAddress, Task flusher) {
            this.ring = ring;
            this.counterAddress = counterAddress;
            this.flusher = flusher;
        }

        @Override
        public void run() {
            if (!isWritten) {
                isWritten = true;
                written.add(this);
            }
        }

        private int wakeIfPosted() {
            if (!ring.hasNext()) {
                return 0;
            }
            engine.scheduler().wake(flusher);
            return 1;
        }
    }

    private final Engine engine;
    private final Set<Watch> told = new HashSet<>();
    private final Set<Watch> polled = new LinkedHashSet<>();
    private final List<Watch> written = new ArrayList<>();
    private long watches;
    private long nextPoll;

    public Flushing(Engine engine) {
        this.engine = engine;
    }

    Watch watch(ReceiveRing ring, long counterAddress, Task flusher) {
        Watch watch = new Watch(ring, counterAddress, flusher);
        (engine.memory().watch(counterAddress, watch) ? told : polled).add(watch);
        return watch;
    }

    void forget(Watch watch) {
        watch.isWritten = false;
        if (!polled.remove(watch) && told.remove(watch)) {
            engine.memory().unwatch(watch.counterAddress, watch);
        }
    }

    /** Call it when the function drops all its queues. */
    public void forgetAll() {
        List.copyOf(told).forEach(this::forget);
    }

    /** Wakes the flushers of the queues that have work, and returns how many those are. */
    public int poll() {
        return (written.isEmpty() ? 0 : lookAtWritten()) + (polled.isEmpty() ? 0 : lookAtPolled());
    }

    private int lookAtWritten() {
        if (!engine.memory().isEnabled()) {
            return 0;
        }
        int woken = 0;
        written.sort(Comparator.comparingLong(watch -> watch.order));
        for (Watch watch : written) {
            woken += watch.isWritten ? watch.wakeIfPosted() : 0;
            watch.isWritten = false;
        }
        written.clear();
        return woken;
    }

    private int lookAtPolled() {
        if (engine.byWallClock()) {
            long now = engine.clock().nanoTime();
            if (now < nextPoll) {
                return 0;
            }
            nextPoll = now + polled.size() * NANOS_PER_POLLED_RECORD;
        }
        int woken = 0;
        for (Watch watch : polled) {
            woken += watch.wakeIfPosted();
        }
        return woken;
    }
}
