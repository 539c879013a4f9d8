package org.hcaemu.device.transport;

import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeL3Type;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/** Receives on a UD QP. Each message is scattered after 40 bytes that hold its network header. */
final class Datagrams {
    private Datagrams() {}

    static void receive(Qp qp, Receiver receiver, Packet packet) {
        Transport transport = qp.transport;
        if (packet.qkey != qp.context.qKey()) {
            transport.port.countQkeyViolation();
            transport.refuse(
                    packet,
                    Reason.WRONG_QKEY,
                    Integer.toUnsignedLong(packet.qkey),
                    Integer.toUnsignedLong(qp.context.qKey()));
            return;
        }
        if (!receiver.acquire()) {
            qp.counters.count(QueryQCounterOut.OUT_OF_BUFFER_OFFSET);
            transport.refuse(packet, Reason.NO_RECEIVE_WQE, 0, 0);
            return;
        }
        WqeError error = scatter(transport, receiver, packet);
        if (error == null) {
            describe(receiver.begin(packet, true, Grh.SIZE + packet.payload.capacity()), qp, packet);
            receiver.complete();
            return;
        }
        receiver.completeInError(error);
        // Anyone can send a long datagram, so that fails the WQE and not the QP.
        if (!error.equals(WqeError.TOO_SHORT)) {
            qp.fail(error.flush(), "a receive WQE failed with " + error);
        }
    }

    private static @Nullable WqeError scatter(Transport transport, Receiver receiver, Packet packet) {
        int length = packet.payload.capacity();
        if (!receiver.isReadable()) {
            return WqeError.UNREADABLE;
        }
        if (Grh.SIZE + length > receiver.room()) {
            transport.refuse(packet, Reason.RECEIVE_TOO_SHORT, Grh.SIZE + length, receiver.room());
            return WqeError.TOO_SHORT;
        }
        transport.codec.writeGrh(packet, transport.small, 0);
        WqeError error = receiver.write(0, transport.small, 0, Grh.SIZE);
        return error != null ? error : receiver.write(Grh.SIZE, packet.payload, 0, length);
    }

    private static void describe(Cqe cqe, Qp qp, Packet packet) {
        Route route = packet.route;
        cqe.rqpn(packet.sourceQp)
                .grh(1)
                .rocePacketType(
                        switch (route.network) {
                            case GRH -> CqeL3Type.NONE;
                            case IPV4 -> CqeL3Type.IPV4;
                            case IPV6 -> CqeL3Type.IPV6;
                        });
        if (route.vlanTag != Route.UNTAGGED) {
            cqe.cv(true).vlanInfo(route.vlanTag);
        }
        if (qp.service == ServiceType.QP1) {
            cqe.pkey(packet.pkey);
        }
    }
}
