package org.hcaemu.device.transport;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.engine.Awkwardness;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.port.Vport;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/**
 * Unreliable datagrams. Each WQE has its destination in an address vector, and each message is one packet, which is
 * scattered after 40 bytes that hold its network header.
 */
class UdService extends Service {
    /** A Q_Key with this bit asks for the QP's own. */
    private static final int CONTROLLED_QKEY = 1 << 31;

    /** As the first byte of a header, this passes for IPv6. */
    private static final byte GARBLE = 0x6b;

    private final Vport vport;

    private final KeyedMemory memory;
    private final AddressVector vector = new AddressVector();
    /** Of the datagram that is being sent. */
    private final Route route = new Route();
    /** Of the datagram that is being received. */
    private final UnsafeBuffer networkHeader = new UnsafeBuffer(new byte[Grh.SIZE]);

    private final PacketCodec codec = new PacketCodec();

    UdService(int type, Vport vport, KeyedMemory memory) {
        super(type, BthTransport.UD, false, vport.routing());
        this.vport = vport;
        this.memory = memory;
    }

    /** The number by which its peers know a QP. */
    int numberOnWire(Qp qp) {
        return qp.number();
    }

    boolean checksQkey() {
        return true;
    }

    /** Adds to a receive's CQE what it says of the datagram. */
    void describeDatagram(Cqe cqe, Packet packet) {
        cqe.rqpn(packet.sourceQp);
    }

    @Override
    final boolean isConnected() {
        return false;
    }

    @Override
    final void checkSizes(QpContext wanted) {
        checkSizes(wanted, 0);
    }

    @Override
    final boolean runs(Operation operation) {
        return operation.kind == Operation.Kind.LOCAL
                || operation == Operation.SEND
                || operation == Operation.SEND_IMMEDIATE;
    }

    @Override
    final int segmentBytes() {
        return AddressVector.SIZE;
    }

    @Override
    final long longestMessage(Qp qp) {
        return Math.min(super.longestMessage(qp), Math.min(qp.path.mtu(), vport.activeMtu()));
    }

    @Override
    final String lengthLimit() {
        return "the smaller of the QP's MTU and the port's active MTU";
    }

    @Override
    final @Nullable String address(Packet packet, Qp qp, SendWqe wqe) {
        vector.wrap(wqe.buffer, ControlSegment.SIZE);
        packet.route = route;
        packet.destinationQp = vector.dqpDctNumber();
        packet.sourceQp = numberOnWire(qp);
        packet.qkey = (vector.qkey() & CONTROLLED_QKEY) != 0 ? qp.context.qKey() : vector.qkey();
        return routing.fill(route, vector, qp.number());
    }

    /** It hears anyone who addresses the port. */
    @Override
    final boolean hears(Qp qp, Packet packet) {
        return qp.accepts(packet, routing.checkDestination(packet.route));
    }

    @Override
    final Responder newResponder(Qp qp, @Nullable Inlet inlet) {
        return new Target(qp, inlet);
    }

    private final class Target extends Responder {
        Target(Qp qp, @Nullable Inlet inlet) {
            super(qp, inlet, memory);
        }

        @Override
        void receive(Packet packet) {
            int qkey = qp.context.qKey();
            if (packet.qkey != qkey && checksQkey()) {
                routing.countQkeyViolation();
                qp.refuse(packet, Reason.WRONG_QKEY, Integer.toUnsignedLong(packet.qkey), Integer.toUnsignedLong(qkey));
            } else if (delivery.begin(packet)) {
                deliver(packet, Grh.SIZE + packet.payload.capacity());
            }
        }

        /** A datagram that is too long is dropped, and the next one gets its WQE. */
        private void deliver(Packet packet, int length) {
            if (delivery.isTooShort(packet, length)) {
                return;
            }
            codec.writeGrh(packet, networkHeader, 0);
            if (qp.engine.awkward().is(Awkwardness.GARBLED_GRH)) {
                networkHeader.setMemory(0, Grh.SIZE - packet.route.network.headerLength, GARBLE);
            }
            if (delivery.scatter(networkHeader) && delivery.scatter(packet.payload)) {
                describeDatagram(delivery.beginCqe(packet, true, length), packet);
                delivery.complete();
            } else {
                delivery.failQp();
            }
        }
    }
}
