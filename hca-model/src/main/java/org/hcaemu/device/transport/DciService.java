package org.hcaemu.device.transport;

import org.hcaemu.device.port.Routing;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** The initiator of dynamic connections. Each WQE names its target in an address vector, and it receives nothing. */
final class DciService extends Service {
    /** A function that is reset goes on with later numbers than before, unless it connects faster than this. */
    private static final int LOG_NANOS_PER_CONNECTION = 8;

    final Outbound outbound;

    private final RemoteAccess access;
    private int lastConnection;

    DciService(Routing routing, Outbound outbound, RemoteAccess access, long now) {
        super(ServiceType.DCI, BthTransport.DC, true, routing);

        this.outbound = outbound;
        this.access = access;
        lastConnection = (int) (now >>> LOG_NANOS_PER_CONNECTION);
    }

    /** A number by which a target tells a new connection from an old one of the same QP. */
    int nextConnection() {
        return ++lastConnection;
    }

    @Override
    boolean hasStreams() {
        return true;
    }

    @Override
    boolean receives(QpContext context) {
        return false;
    }

    @Override
    boolean isConnected() {
        return false;
    }

    @Override
    boolean runs(Operation operation) {
        return true;
    }

    @Override
    int segmentBytes() {
        return AddressVector.SIZE;
    }

    @Override
    boolean hears(Qp qp, Packet packet) {
        boolean answers = !Opcodes.isRequest(packet.opcode)
                && packet.connection == qp.path.connection()
                && qp.path.route().isAnsweredBy(packet.route);
        if (!answers) {
            qp.refuse(packet, Reason.NO_CONNECTION, Integer.toUnsignedLong(packet.connection), 0);
        }
        return answers;
    }

    @Override
    Dialer newDialer(Qp qp, SendWindow window, Requester requester) {
        return new Dialer(this, qp, window, requester);
    }

    @Override
    Responder newResponder(Qp qp, @Nullable Inlet inlet) {
        return new ReliableResponder(qp, null, outbound, access);
    }
}
