package org.hcaemu.host.verbs;

import org.hcaemu.bus.Wrapping;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.PageFaultRaised;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Retransmitting;

/**
 * The WQEs of a send queue that no polled completion has covered, and why they don't complete.
 *
 * @param messages those that take a receive at the peer
 */
record SendBacklog(WorkQueues qp, int wqes, int signalled, int messages) {
    static SendBacklog of(WorkQueues qp) {
        SqProducer ring = qp.sendRing();
        qp.focusOn(ring.tail());
        ControlSegment control = new ControlSegment().allocate();
        int wqes = 0;
        int signalled = 0;
        int messages = 0;
        int outstanding = Wrapping.to16(ring.head() - ring.tail());
        for (int at = 0; at < outstanding; at += Math.max(1, SqProducer.wqebbsFor(control.ds() * SqProducer.SEGMENT))) {
            ring.ring().read(ring.tail() + at, control.mutableBuffer(), 0, ControlSegment.SIZE);
            wqes++;
            signalled += control.ce() >= CompletionMode.ALWAYS ? 1 : 0;
            messages += takesReceive(control.opcode()) ? 1 : 0;
        }
        return new SendBacklog(qp, wqes, signalled, messages);
    }

    private static boolean takesReceive(int opcode) {
        return opcode == WqeOpcode.SEND
                || opcode == WqeOpcode.SEND_IMM
                || opcode == WqeOpcode.SEND_INVAL
                || opcode == WqeOpcode.RDMA_WRITE_IMM;
    }

    /** Why the sender gets no completion, as the predicate of a sentence about its QP. */
    String describe() {
        String obstacle = obstacle();
        if (!obstacle.isEmpty()) {
            return obstacle;
        }
        if (signalled == 0) {
            return outstanding() + ", and " + (wqes == 1 ? "it is unsignalled" : "all are unsignalled")
                    + ": only a WQE whose ce asks for a CQE gets one";
        }
        return outstanding() + inFlight();
    }

    /** Why its peer gets no message. */
    String describeToReceiver() {
        if (wqes == 0) {
            return "has nothing outstanding";
        }
        String obstacle = obstacle();
        if (!obstacle.isEmpty()) {
            return obstacle;
        }
        return messages == 0
                ? "has posted only WQEs that take no receive, such as a WRITE without an immediate value"
                : outstanding() + inFlight();
    }

    private String outstanding() {
        return "has " + Stall.count(wqes, "WQE") + " outstanding";
    }

    private String inFlight() {
        return qp.scope.neighbour.isAlone() || qp.peer == null ? "" : ": " + FailureCauses.silence(qp);
    }

    /** What is known to hold the queue up, or empty. */
    private String obstacle() {
        SqProducer ring = qp.sendRing();
        Incidents.OfQp incidents = qp.scope.neighbour.incidents().current(qp.number());
        if (!incidents.failure.isEmpty()) {
            return "has failed (" + incidents.failure + ")" + (ring.hasUnannounced() ? ", and lacks a doorbell" : "");
        }
        PageFaultRaised fault = qp.scope.neighbour.incidents().latest(qp.number()).pageFault;
        if (fault != null && fault.kind() == QueueKind.SEND) {
            return fault.explanation();
        }
        if (incidents.retry != null && incidents.retry.cause() == Retransmitting.Cause.RECEIVER_NOT_READY) {
            String peer = FailureCauses.peerRefusal(qp);
            return "waits for a receive, and keeps retrying" + (peer.isEmpty() ? "" : ": " + peer);
        }
        if (incidents.retry != null) {
            return "sends its packets again" + inFlight();
        }
        return unstarted(ring, incidents);
    }

    private String unstarted(SqProducer ring, Incidents.OfQp incidents) {
        if (incidents.strayDoorbell != null) {
            return outstanding() + ", and a " + incidents.strayDoorbell.summary();
        }
        if (ring.hasUnannounced()) {
            return outstanding() + ", and no doorbell was rung for the last";
        }
        if (ring.record().load(new QpDoorbellRecord().allocate()).sendCounter() != ring.head()) {
            return outstanding() + ", which its doorbell record does not count";
        }
        if (ring.room() < 0) {
            return "has overrun its send ring of " + ring.ring().size() + " WQEBBs";
        }
        return qp.knownState == QpState.RTS || qp.knownState == QpState.ERR
                ? ""
                : outstanding() + ", and starts none in state " + QpState.nameOf(qp.knownState);
    }
}
