package org.hcaemu.device.transport;

import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.port.RoceReceiver;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/** Finds the QP of each RoCE packet, makes the checks that drop one silently, and hands it on. */
final class Inbound implements RoceReceiver {
    /** The only partition, with full membership. */
    static final int DEFAULT_PKEY = 0xffff;

    private static final int FULL_MEMBER = 0x8000;

    /** The QP that takes packets for QP 1. */
    @Nullable
    Qp gsi;

    private final Transport transport;
    private final ObjectTable<Qp> qps;
    private final MulticastGroups groups;

    Inbound(Transport transport, ObjectTable<Qp> qps, MulticastGroups groups) {
        this.transport = transport;
        this.qps = qps;
        this.groups = groups;
    }

    @Override
    public void receive(Packet packet, boolean looped) {
        if (packet.opcode == Opcodes.CNP) {
            return;
        }
        if ((packet.pkey | FULL_MEMBER) != DEFAULT_PKEY) {
            transport.refuse(packet, Reason.WRONG_PKEY, packet.pkey, DEFAULT_PKEY);
        } else if (packet.destinationQp == MulticastGroups.QPN) {
            for (Qp member : groups.membersOf(packet.route)) {
                if (!(looped && member.context.blockLbMc() && packet.sourceQp == member.number())) {
                    deliver(member, packet);
                }
            }
        } else {
            unicast(packet, looped);
        }
    }

    private void unicast(Packet packet, boolean looped) {
        Qp qp = packet.destinationQp == Qp.GSI ? gsi : qps.find(packet.destinationQp);
        if (qp == null) {
            transport.refuse(packet, Reason.NO_SUCH_QP, packet.destinationQp, 0);
        } else if (isFor(qp, packet.route) || (looped && qp.forcesLoopback)) {
            deliver(qp, packet);
        } else if (qp.wire != BthTransport.UD && qp.state < QpState.RTR) {
            transport.refuse(packet, Reason.QP_NOT_READY, qp.state, QpState.RTR);
        } else {
            boolean local = transport.port.addresses().isLocal(packet.route);
            transport.refuse(packet, local ? Reason.WRONG_PEER : Reason.WRONG_ADDRESS, 0, 0);
        }
    }

    /** A connection hears its peer alone, and a datagram QP anyone who addresses the port. */
    private boolean isFor(Qp qp, Route route) {
        if (qp.wire == BthTransport.UD) {
            return transport.port.addresses().isLocal(route);
        }
        Route back = qp.route;
        return route.sourceGidLow == back.destinationGidLow
                && route.sourceGidHigh == back.destinationGidHigh
                && route.destinationGidLow == back.sourceGidLow
                && route.destinationGidHigh == back.sourceGidHigh;
    }

    private void deliver(Qp qp, Packet packet) {
        int wire = Opcodes.transport(packet.opcode);
        Responder responder = qp.responder();
        Requester requester = qp.requester();
        if (responder == null || qp.state == QpState.INIT || qp.state == QpState.ERR) {
            transport.refuse(packet, Reason.QP_NOT_READY, qp.state, QpState.RTR);
        } else if (qp.service == ServiceType.REG_UMR
                || qp.wire != (wire == BthTransport.VENDOR ? BthTransport.RC : wire)) {
            transport.refuse(packet, Reason.WRONG_TRANSPORT, wire, qp.wire);
        } else if (Opcodes.isRequest(packet.opcode)) {
            responder.receive(packet);
        } else if (requester != null) {
            requester.completer.receive(packet);
        }
    }
}
