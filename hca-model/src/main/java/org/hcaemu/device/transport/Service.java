package org.hcaemu.device.transport;

import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.port.Routing;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.subnet.Partitions;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/**
 * A service type: all that differs between the kinds of QP. The methods here say what most kinds do: they are
 * connected to one peer, name nothing in their WQEs but the operation, and receive from a queue of their own.
 */
abstract class Service {
    /** The {@link ServiceType}. */
    final int type;
    /** The high bits of its opcodes, a {@link BthTransport}. */
    final int wire;
    /** Its requests are acknowledged, and sent again if they are not. */
    final boolean reliable;

    final Routing routing;
    private final Partitions partitions;

    Service(int type, int wire, boolean reliable, Routing routing) {
        this.type = type;
        this.wire = wire;
        this.reliable = reliable;
        this.routing = routing;
        partitions = routing.partitions();
    }

    /** Refuses a CREATE_QP that this service can't take. */
    void checkCreation() {}

    void onCreated(Qp qp) {}

    void onDestroyed(Qp qp) {}

    /** Whether its QPs have a protection domain. */
    boolean hasDomain() {
        return true;
    }

    /** Whether a QP with this context completes receive WQEs of its own ring or SRQ, on its own CQ. */
    boolean receives(QpContext context) {
        return context.rqType() != ReceiveQueueType.ZERO_SIZE;
    }

    /** Whether a QP with this context names an XRC domain. */
    boolean hasXrcDomain(QpContext context) {
        return false;
    }

    /** Whether the address path of its context says where its packets go. */
    boolean isConnected() {
        return true;
    }

    /** Refuses an INIT2RTR_QP whose sizes this service can't take. */
    void checkSizes(QpContext wanted) {
        checkSizes(wanted, PathMtu.BYTES_256);
    }

    static void checkSizes(QpContext wanted, int leastMtu) {
        CommandFailure.requireRange("mtu", wanted.mtu(), leastMtu, PathMtu.BYTES_4096);
        CommandFailure.requireRange("log_msg_max", wanted.logMsgMax(), 0, Limits.LOG_MESSAGE);
    }

    abstract boolean runs(Operation operation);

    /** The bytes of its own segment, which follows a WQE's control segment. */
    int segmentBytes() {
        return 0;
    }

    long longestMessage(Qp qp) {
        return 1L << qp.context.logMsgMax();
    }

    /** What sets the {@link #longestMessage}, for the trace. */
    String lengthLimit() {
        return "the QP";
    }

    /** Puts in a request's packet what its own segment says. Returns why that can't be done, or null. */
    @Nullable
    String address(Packet packet, Qp qp, SendWqe wqe) {
        return null;
    }

    /** Whether a QP takes a packet that is sent to its number from these addresses. If not, the trace is told. */
    boolean hears(Qp qp, Packet packet) {
        Route own = qp.path.route();
        if (own.isAnsweredBy(packet.route) && own.sharesNetworkWith(packet.route)) {
            return true;
        }
        if (qp.state < QpState.RTR) {
            qp.refuse(packet, Reason.QP_NOT_READY, qp.state, QpState.RTR);
            return false;
        }
        return qp.accepts(packet, routing.explain(own, packet.route));
    }

    /** Whether a packet's P_Key lets it reach a QP. */
    boolean sharesPartition(Qp qp, Packet packet) {
        return Partitions.match(partitions.get(qp.path.pkeyIndex()), packet.pkey);
    }

    /** Drops a packet that does not {@link #sharesPartition}. */
    final void refuseStranger(Qp qp, Packet packet) {
        routing.countPkeyViolation();
        int own = partitions.get(qp.path.pkeyIndex());
        Reason differing = own == packet.pkey ? Reason.LIMITED_PKEYS : Reason.WRONG_PKEY;
        qp.refuse(packet, own == 0 || packet.pkey == 0 ? Reason.EMPTY_PKEY : differing, packet.pkey, own);
    }

    /** Whether its QPs may receive from an XRQ. */
    boolean matchesTags() {
        return false;
    }

    /** Whether it knows the packets of a {@link BthTransport}. */
    boolean speaks(int transport) {
        return transport == wire;
    }

    /** Whether its QPs may have streams, and a handshake. */
    boolean hasStreams() {
        return false;
    }

    /** What connects a requester to the target of each WQE, where that is not done once for all. */
    @Nullable
    Dialer newDialer(Qp qp, SendWindow window, Requester requester) {
        return null;
    }

    /** The receiving side of a QP that leaves its reset state. */
    abstract Responder newResponder(Qp qp, @Nullable Inlet inlet);
}
