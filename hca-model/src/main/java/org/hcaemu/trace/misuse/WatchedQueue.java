package org.hcaemu.trace.misuse;

import java.util.List;
import org.hcaemu.bus.RingMap;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.trace.Event.Part;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.QueueKind;
import org.jspecify.annotations.Nullable;

/**
 * A ring under watch. Some mistakes derail it: driver and device no longer agree on what it holds. All that follows is
 * a consequence, so from then on only that one rule is reported for it.
 */
abstract class WatchedQueue {
    final Witness witness;
    final QueueKind kind;
    final int number;
    final RingMap ring;
    final long doorbellRecord;

    private @Nullable Rule derailedBy;

    WatchedQueue(Witness witness, QueueCreated created) {
        this.witness = witness;
        kind = created.kind();
        number = created.number();
        ring = created.ring();
        doorbellRecord = created.doorbellRecord();
    }

    /** Reports what nothing will put right any more. A second call adds nothing. */
    void reportPending() {}

    /** The queue is destroyed or reset. */
    void onReleased() {}

    final void report(Rule rule, String seen, List<Part> parts) {
        if (derailedBy == null || derailedBy == rule) {
            witness.report(rule, kind.label(number), seen, parts);
        }
    }

    final void derail(Rule rule, String seen, List<Part> parts) {
        report(rule, seen, parts);
        if (derailedBy == null) {
            derailedBy = rule;
        }
    }

    /** Shares the fate of the other ring of its QP. */
    final void derailWith(WatchedQueue other) {
        derailedBy = other.derailedBy;
    }

    final boolean isDerailed() {
        return derailedBy != null;
    }

    /** Reads the doorbell record of a work queue. Null if it is not mapped. */
    final @Nullable QpDoorbellRecord readWorkRecord() {
        return witness.read(doorbellRecord, QpDoorbellRecord.SIZE)
                ? new QpDoorbellRecord().wrap(witness.scratch, 0)
                : null;
    }

    /** The doorbell record of a work queue as it is now, for a finding. */
    final List<Part> workRecordEvidence() {
        return readWorkRecord() == null ? List.of() : witness.evidence(QpDoorbellRecord.layout());
    }
}
