package org.hcaemu.device.port;

import org.agrona.concurrent.NanoClock;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Line;
import org.hcaemu.device.engine.Scheduler;
import org.hcaemu.device.engine.Task;

/**
 * Decides who sends next. While the link has room, anyone may. While it has none, senders stand in line, and each then
 * has a turn in which it sends until the link is busy again: on a link with a rate, one packet. Bare acknowledgements
 * go first, as timers are running for them.
 */
final class Egress extends Task {
    private static final int TURNS_PER_STEP = 16;

    private final Scheduler scheduler;
    private final NanoClock clock;
    private final Line acknowledgers = new Line();
    private final Line senders = new Line();
    private boolean busy;

    Egress(Engine engine) {
        scheduler = engine.scheduler();
        clock = engine.clock();
    }

    boolean hasRoom() {
        return !busy;
    }

    boolean hasLine() {
        return !acknowledgers.isEmpty() || !senders.isEmpty();
    }

    /** Has a task, which found no room, run when it is its turn. */
    void await(Task sender, boolean acknowledges) {
        (acknowledges ? acknowledgers : senders).join(sender);
    }

    /** A frame has been sent, and the cable takes the next at this time. */
    void busyUntil(long time) {
        if (time != 0 && time > clock.nanoTime()) {
            busy = true;
            scheduler.setAlarm(this, time - clock.nanoTime());
        }
    }

    /** The other end asks for silence, in place of what it asked for before. */
    void pause(long nanos) {
        busy = true;
        scheduler.setAlarm(this, nanos);
    }

    /** The link has lost what it was sending. */
    void interrupt() {
        if (busy) {
            scheduler.cancelAlarm(this);
            scheduler.wake(this);
        }
    }

    /** The function's tasks are gone. */
    void clear() {
        busy = false;
        acknowledgers.clear();
        senders.clear();
    }

    @Override
    protected void run() {
        if (hasAlarm()) {
            return;
        }
        busy = false;
        for (int turns = 0; !busy; turns++) {
            if (turns == TURNS_PER_STEP) {
                busy = true;
                scheduler.wake(this);
                return;
            }
            Task next = acknowledgers.next();
            next = next == null ? senders.next() : next;
            if (next == null) {
                return;
            }
            scheduler.runNow(next);
        }
    }
}
