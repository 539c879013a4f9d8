package org.hcaemu.device.transport;

import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.port.Routing;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.device.queue.ReceivePool;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.device.queue.SharedReceiveQueues;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.XrcSegment;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * The extended reliable connection. Each request names an SRQ of the target's XRC domain, which gives it its receive
 * WQE, its CQ and the PD of its keys.
 */
final class XrcService extends Service {
    private final Outbound outbound;
    private final RemoteAccess access;
    private final SharedReceiveQueues srqs;
    private final XrcSegment segment = new XrcSegment();

    XrcService(Routing routing, Outbound outbound, RemoteAccess access, SharedReceiveQueues srqs) {
        super(ServiceType.XRC, BthTransport.XRC, true, routing);
        this.outbound = outbound;
        this.access = access;
        this.srqs = srqs;
    }

    @Override
    boolean receives(QpContext context) {
        return false;
    }

    @Override
    boolean hasXrcDomain(QpContext context) {
        return context.noSq();
    }

    @Override
    boolean runs(Operation operation) {
        return !operation.isMasked();
    }

    @Override
    int segmentBytes() {
        return XrcSegment.SIZE;
    }

    @Override
    @Nullable
    String address(Packet packet, Qp qp, SendWqe wqe) {
        packet.xrcSrq = segment.wrap(wqe.buffer, ControlSegment.SIZE).xrcSrqn();
        return null;
    }

    @Override
    Responder newResponder(Qp qp, @Nullable Inlet inlet) {
        return new Target(qp);
    }

    private final class Target extends ReliableResponder {
        Target(Qp qp) {
            super(qp, null, outbound, access);
        }

        /** No QP keeps the SRQ from being destroyed in mid-message, and its CQ knows no QP to tell of a failure. */
        @Override
        Outcome select(Packet packet) {
            Inlet inlet = Opcodes.startsMessage(packet.opcode) ? inletOf(packet) : delivery.inlet();
            if (inlet == null || !inlet.source().isOpen()) {
                qp.refuse(packet, Reason.NO_SUCH_SRQ, packet.xrcSrq, qp.context.xrcd());
                return Outcome.INVALID_REQUEST;
            }
            delivery.turnTo(inlet);
            return inlet.cq().hasFailed() ? Outcome.CQ_FAILED : Outcome.DONE;
        }

        @Override
        KeyUser keyUser(Packet packet, boolean duplicate) {
            Inlet inlet = duplicate ? inletOf(packet) : delivery.inlet();
            return inlet == null ? qp.keyUser() : inlet.source().keyUser();
        }

        private @Nullable Inlet inletOf(Packet packet) {
            ReceivePool pool = srqs.find(packet.xrcSrq);
            ReceivePool.Xrc xrc = pool == null ? null : pool.xrc();
            return xrc != null && xrc.domain() == qp.context.xrcd() ? xrc.inlet() : null;
        }
    }
}
