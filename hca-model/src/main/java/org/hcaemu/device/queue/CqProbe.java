package org.hcaemu.device.queue;

import java.util.List;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CqStatus;

/** A CQ as it is seen, and broken, from outside the bus. */
public final class CqProbe {
    private final CompletionQueues cqs;
    private final CompletionRing cq;

    private CqProbe(CompletionQueues cqs, CompletionRing cq) {
        this.cqs = cqs;
        this.cq = cq;
    }

    /** One for each CQ, by number. */
    public static List<CqProbe> of(CompletionQueues cqs) {
        return cqs.table.all().stream().map(cq -> new CqProbe(cqs, cq)).toList();
    }

    public int number() {
        return cq.number();
    }

    /** What QUERY_CQ would show. */
    public CqContext context() {
        return cq.query();
    }

    public int entries() {
        return cq.ring.entries();
    }

    /** Fails it as if its ring could not be written. */
    public void fail() {
        cqs.settle();
        cq.enterError(CqStatus.CQ_WRITE_FAIL);
    }
}
