package org.hcaemu.device.queue;

import java.util.ArrayDeque;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.engine.Awkwardness;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Task;
import org.hcaemu.prm.cq.Cqe128;

/** Under {@link Awkwardness#BURSTY_CQES}, the CQEs that are made but not yet written, in order. */
final class HeldCompletions extends Task {
    private static final int MAX_BURST = 32;
    private static final int MAX_DELAY_NANOS = 100_000;

    private record Held(CompletionRing cq, DirectBuffer entry, boolean forceEvent) {}

    private final Engine engine;
    private final CompletionQueues shared;
    private final ArrayDeque<Held> held = new ArrayDeque<>();

    HeldCompletions(Engine engine, CompletionQueues shared) {
        this.engine = engine;
        this.shared = shared;
    }

    void hold(CompletionRing cq, boolean forceEvent) {
        held.add(new Held(cq, new UnsafeBuffer(shared.entry.byteArray().clone()), forceEvent));
        if (held.size() == MAX_BURST) {
            release();
        } else if (!hasAlarm()) {
            engine.scheduler().setAlarm(this, 1 + engine.awkward().choose(MAX_DELAY_NANOS));
        }
    }

    void release() {
        engine.scheduler().cancelAlarm(this);
        for (Held next = held.poll(); next != null; next = held.poll()) {
            shared.entry.putBytes(0, next.entry(), 0, Cqe128.SIZE);
            next.cq().write(1, next.forceEvent());
        }
    }

    @Override
    protected void run() {
        release();
    }
}
