package org.hcaemu.trace.misuse;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.trace.KeyAccess;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.trace.KeyRefused;
import org.hcaemu.trace.QueueKind;
import org.jspecify.annotations.Nullable;

/**
 * Messages that met a receive WQE whose key was gone. Linux frees the keys of a killed process while its queues still
 * receive, and that is nobody's mistake. So such a refusal is held until its error CQE is polled, and is forgotten if
 * the CQ goes first.
 */
final class OrphanedReceives {
    private static final int MOST_HELD = 64;

    private record Held(KeyRefused refused, WatchedCq cq, long produced) {}

    private final KeyRules rules;
    private final List<Held> held = new ArrayList<>();

    /** The refusal whose CQE comes next. */
    private @Nullable KeyRefused latest;

    OrphanedReceives(KeyRules rules) {
        this.rules = rules;
    }

    /** Holds a refusal, if it is of this kind. */
    boolean takes(KeyRefused refused) {
        boolean receives = refused.kind() == QueueKind.RECEIVE || refused.kind() == QueueKind.SHARED_RECEIVE;
        boolean gone = refused.fault() == KeyFault.UNKNOWN_KEY
                || refused.fault() == KeyFault.FREE
                || refused.fault() == KeyFault.STALE_VARIANT;
        if (!receives || !gone || refused.access() != KeyAccess.LOCAL_WRITE || held.size() == MOST_HELD) {
            return false;
        }
        reportLatest();
        latest = refused;
        return true;
    }

    void onReceiveError(WatchedCq cq) {
        if (latest != null) {
            held.add(new Held(latest, cq, cq.produced()));
            latest = null;
        }
    }

    void reportPolled() {
        for (int i = 0; i < held.size(); i++) {
            if (!held.get(i).cq.hasUnpolled(held.get(i).produced)) {
                rules.judge(held.remove(i--).refused);
            }
        }
    }

    void onReleased(WatchedQueue queue) {
        reportPolled();
        held.removeIf(each -> each.cq == queue);
    }

    void reportAll() {
        reportLatest();
        held.forEach(each -> rules.judge(each.refused));
        held.clear();
    }

    private void reportLatest() {
        if (latest != null) {
            rules.judge(latest);
            latest = null;
        }
    }
}
