package org.hcaemu.device;

import java.util.List;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.queue.CqProbe;
import org.hcaemu.device.transport.DctProbe;
import org.hcaemu.device.transport.QpProbe;
import org.hcaemu.prm.cq.CqArmState;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CqStatus;
import org.hcaemu.prm.qp.DctState;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.ServiceType;

/**
 * What an adapter is doing at one moment, including what a card would never tell. Constants go by their names in the
 * layouts. Releases may add components.
 *
 * @param health HEALTHY, or the syndrome with which the firmware has died
 * @param faults the adapter's faults that are in force, in words
 * @param subnet on InfiniBand, the port's state and LID in words, and else empty
 */
public record AdapterStatus(
        String health, List<Qp> qps, List<Dct> dcts, List<Cq> cqs, List<String> faults, String subnet) {
    /**
     * One QP.
     *
     * @param wqesInFlight the send WQEs that are started and not completed
     * @param wqebbsOutstanding the WQEBBs that are announced and not completed, started or not
     * @param receivesPosted the WQEs that wait in its own receive queue
     * @param waitsFor what must happen before its send queue goes on; empty if that has no work
     */
    public record Qp(
            int qpn,
            String type,
            String state,
            int remoteQpn,
            int nextSendPsn,
            int lastAckedPsn,
            int nextReceivePsn,
            int wqesInFlight,
            int wqebbsOutstanding,
            int receivesPosted,
            String waitsFor) {}

    /** One DC target, with the number of initiators that are connected to it. */
    public record Dct(int dctn, String state, int connections) {}

    /**
     * One CQ.
     *
     * @param consumerCounter what the doorbell record says
     * @param arming "no", "any" or "solicited": the completions that would raise an event
     */
    public record Cq(int cqn, String status, int entries, int producerCounter, int consumerCounter, String arming) {}

    static Qp of(QpProbe qp) {
        QpContext context = qp.context();
        return new Qp(
                qp.number(),
                ServiceType.nameOf(context.st()),
                QpState.nameOf(context.state()),
                context.remoteQpn(),
                context.nextSendPsn(),
                context.lastAckedPsn(),
                context.nextRcvPsn(),
                qp.wqesInFlight(),
                Wrapping.to16(context.swSqWqebbCounter() - context.hwSqWqebbCounter()),
                Wrapping.to16(context.swRqCounter() - context.hwRqCounter()),
                qp.waitsFor());
    }

    static Dct of(DctProbe dct) {
        return new Dct(dct.number(), DctState.nameOf(dct.state()), dct.connections());
    }

    static Cq of(CqProbe cq) {
        CqContext context = cq.context();
        String arming =
                switch (context.st()) {
                    case CqArmState.NOTIFICATION_REQUEST_ARMED -> "any";
                    case CqArmState.SOLICITED_NOTIFICATION_REQUEST_ARMED -> "solicited";
                    default -> "no";
                };
        return new Cq(
                cq.number(),
                CqStatus.nameOf(context.status()),
                cq.entries(),
                context.producerCounter(),
                context.consumerCounter(),
                arming);
    }
}
