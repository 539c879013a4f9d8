package org.hcaemu.trace.misuse;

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
    private final WatchedCq cq;
    private final CqeWritten error;
    private final long position;
    private final int consumerThen;
    private int posted;
    private long postedSince;

    /** Call it when the CQ has counted the CQE. {@code posted} is the send counter before the CQE can be seen. */
    UnpolledError(WatchedQueue queue, WatchedCq cq, CqeWritten error, int posted) {
        this.queue = queue;
        this.cq = cq;
        this.error = error;
        this.posted = posted;
        position = cq.produced();
        consumerThen = cq.consumer();
    }

    void onPosted(int counter) {
        if (Wrapping.compare16(counter, posted) > 0) {
            postedSince += Wrapping.to16(counter - posted);
            posted = counter;
        }
    }

    /** A collapsed CQ's reader counts only the CQEs that it happens to see. */
    void reportPending() {
        if (postedSince > 0 && (cq.isCollapsed() ? cq.consumer() == consumerThen : cq.hasUnpolled(position))) {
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
