package org.hcaemu.trace.misuse;

import java.util.concurrent.TimeUnit;
import org.agrona.collections.Int2IntHashMap;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.trace.CqArmed;
import org.hcaemu.trace.EqeWritten;
import org.jspecify.annotations.Nullable;

/**
 * The rules about a CQ's requests for events. Under a guest the kernel acknowledges an event at once, and a process
 * counts it into {@code cmd_sn} only when it asks for it. A stale request is then no mistake until it leaves the
 * process waiting.
 */
final class CqArming {
    private static final int SEQUENCE_MASK = 3;

    /** A guest that leaves a completion alone for so long is stuck, and not just about to poll or to exit. */
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(2);

    private final WatchedCq cq;
    private final Witness witness;
    private @Nullable EqeWritten lastEvent;
    private @Nullable CqArmed lastArm;
    private long lastArmTime;
    private boolean lastArmWasStale;

    /** The sequence number of the last request that took effect, and then one more for each event. */
    private int sequence;

    /** The CQEs that had been written at the last request, if it had not consumed them all, and else 0. */
    private long producedAtArm;

    /** The CQEs up to the last one that is no flush, and when that came. */
    private long producedWork;

    private long workTime;

    CqArming(WatchedCq cq) {
        this.cq = cq;
        witness = cq.witness;
    }

    void onEvent(EqeWritten written) {
        lastEvent = written;
        sequence++;
    }

    /** A CQE that is no flush has made this many. */
    void onWork(long produced) {
        if (lastArmWasStale) {
            producedWork = produced;
            workTime = witness.clock.nanoTime();
        }
    }

    void onArmed(CqArmed armed, long produced, Int2IntHashMap eqConsumers) {
        boolean acknowledged =
                lastEvent != null && Wrapping.compare24(eqConsumers.get(lastEvent.eqn()), lastEvent.counter()) > 0;
        lastArmWasStale = armed.stale() && acknowledged;
        if (lastArmWasStale && !witness.concurrent) {
            reportStale(armed, "");
        } else if (acknowledged && !witness.concurrent && isTwoStepsOld(armed)) {
            String seen = "armed with cmd_sn " + armed.sequence() + ", which is two events old: it is now "
                    + (sequence & SEQUENCE_MASK);
            cq.report(Rule.CQ_ARM_STALE, seen, cq.recordEvidence());
        } else if (!armed.stale()) {
            sequence = armed.sequence();
        }
        producedAtArm = Wrapping.compare24(armed.producer(), armed.consumer()) > 0 ? produced : 0;
        producedWork = 0;
        lastArm = armed;
        lastArmTime = witness.clock.nanoTime();
    }

    /** Some drivers count their requests and not their events, and so run ahead. */
    private boolean isTwoStepsOld(CqArmed armed) {
        return lastArm != null
                && ((sequence - armed.sequence()) & SEQUENCE_MASK) == 2
                && ((armed.sequence() - lastArm.sequence()) & SEQUENCE_MASK) != 1;
    }

    private void reportStale(CqArmed armed, String effect) {
        String seen = "armed with cmd_sn " + armed.sequence()
                + ", whose event has been raised and acknowledged, so no further event will come" + effect;
        cq.report(Rule.CQ_ARM_STALE, seen, cq.recordEvidence());
    }

    void reportPending() {
        if (lastArm == null || cq.isCollapsed()) {
            return;
        }
        if (witness.concurrent && isLeft(producedWork, workTime)) {
            reportStale(lastArm, "; a completion has since waited in vain");
        } else if (isLeft(producedAtArm, lastArmTime)) {
            String seen = "armed with cq_ci " + lastArm.consumer() + " when the producer counter was "
                    + lastArm.producer() + ", and what had arrived since the last poll was never polled";
            cq.report(Rule.CQ_NOT_POLLED, seen, cq.recordEvidence());
        } else {
            return;
        }
        producedWork = 0;
        producedAtArm = 0;
    }

    private boolean isLeft(long produced, long since) {
        return produced > 0
                && (!witness.concurrent || witness.clock.nanoTime() - since >= PATIENCE)
                && cq.hasUnpolled(produced);
    }
}
