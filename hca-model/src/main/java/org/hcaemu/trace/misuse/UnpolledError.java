package org.hcaemu.trace.misuse;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.trace.CqeWritten;

/**
 * The first error CQE of a send queue's QP. A driver may well post before it comes to that CQE, so posting is a mistake
 * only if it never does.
 */
final class UnpolledError {
    private final WatchedQueue queue;
    private final CqeWritten error;

    /** The first error on each of the QP's CQs. A driver that polls any of them knows. */
    private final List<Mark> marks = new ArrayList<>(2);

    private int posted;
    private long postedSince;

    private record Mark(WatchedCq cq, long position, int consumerThen) {
        /** A collapsed CQ's reader counts only the CQEs that it happens to see. */
        boolean isUnpolled() {
            return cq.isCollapsed() ? cq.consumer() == consumerThen : cq.hasUnpolled(position);
        }
    }

    /** {@code posted} is the send counter before the CQE can be seen. */
    UnpolledError(WatchedQueue queue, CqeWritten error, int posted) {
        this.queue = queue;
        this.error = error;
        this.posted = posted;
    }

    /** Call it for each error CQE of the QP, the first too, when its CQ has counted it. */
    void onError(WatchedCq cq) {
        if (marks.stream().noneMatch(mark -> mark.cq().equals(cq))) {
            marks.add(new Mark(cq, cq.produced(), cq.consumer()));
        }
    }

    void onPosted(int counter) {
        if (Wrapping.compare16(counter, posted) > 0) {
            postedSince += Wrapping.to16(counter - posted);
            posted = counter;
        }
    }

    void reportPending() {
        if (postedSince > 0 && marks.stream().allMatch(Mark::isUnpolled)) {
            WatchedCq cq = marks.get(0).cq();
            Cqe cqe = error.cqe();
            String seen = postedSince + " WQEBB(s) were posted after its "
                    + (cqe.opcode() == CqeOpcode.REQ_ERR ? "WQE " : "receive WQE ") + cqe.wqeCounter()
                    + " had completed with " + CqeSyndrome.nameOf(WatchedCq.syndromeOf(cqe)) + ", and that CQE on "
                    + cq.kind.label(cq.number) + " was never polled, so they were only flushed";
            queue.report(Rule.POST_AFTER_ERROR, seen, error.parts());
            postedSince = 0;
        }
    }
}
