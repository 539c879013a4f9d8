package org.hcaemu.cli.scenario.steps;

import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CompletionSource;
import org.hcaemu.host.verbs.LiteContext;

/** A CQ, and who polls it: its creator, or a lite context. */
final class CqEnd {
    final CompletionQueue cq;
    private CompletionSource source;

    CqEnd(CompletionQueue cq) {
        this.cq = cq;
        source = cq;
    }

    CompletionSource source() {
        return source;
    }

    /** The CQ, for what only its creator can do, and only while it polls. */
    CompletionQueue own() {
        if (source != cq) {
            throw new StepFailure(cq + " has been handed over to a lite context, which can only poll it");
        }
        return cq;
    }

    CompletionSource handTo(LiteContext lite) {
        if (source == cq) {
            cq.updateConsumerCounter();
            source = lite.attach(cq.geometry());
        }
        return source;
    }

    void takeBack() {
        source = cq;
        cq.completionRing().resume();
    }
}
