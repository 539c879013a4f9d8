package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.stream.Stream;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.host.verbs.LiteContext;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.WorkQueues;
import org.hcaemu.prm.qp.QpState;

/** A QP and its CQs while a lite context posts and polls in their creator's place. */
record HandOver(LiteContext lite, WorkQueues queues, List<CqEnd> cqs) {
    /** Attaches to a QP, given its send CQ and its receive CQ. */
    static HandOver of(RdmaDevice device, QueuePair qp, List<CqEnd> cqs) {
        boolean idle = qp.sendRoom() == qp.sendRing().ring().size()
                && (!qp.hasReceiveRing() || qp.receiveRoom() == qp.receiveRing().capacity());
        if (!idle || qp.state() != QpState.RTS) {
            throw new StepFailure(qp + " can be handed over only in RTS, and with nothing outstanding");
        }
        for (CqEnd end : cqs) {
            if (Stream.concat(end.own().sendingQps().stream(), end.own().receivingQps().stream())
                    .anyMatch(number -> number != qp.number())) {
                throw new StepFailure(end.cq + " can't be handed over with " + qp + ", as other QPs use it");
            }
        }
        LiteContext lite = device.openLiteContext();
        return new HandOver(
                lite,
                lite.attach(qp.geometry(), cqs.get(0).handTo(lite), cqs.get(1).handTo(lite)),
                cqs);
    }

    void end() {
        cqs.forEach(cq -> cq.source().updateConsumerCounter());
        lite.close();
        cqs.forEach(CqEnd::takeBack);
    }
}
