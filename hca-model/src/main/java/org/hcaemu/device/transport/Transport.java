package org.hcaemu.device.transport;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.device.command.Capabilities;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Scheduler;
import org.hcaemu.device.memory.Umr;
import org.hcaemu.device.port.Port;
import org.hcaemu.device.queue.Queues;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.RoceCodec;
import org.hcaemu.wire.Route;

/** What all QPs of a function use. The scratch objects are safe to share, as no task runs inside another. */
public final class Transport {
    private static final int MAX_MTU = 4096;
    private static final int PACKETS_PER_STEP = 64;

    final Engine engine;
    final Scheduler scheduler;
    final Trace trace;
    final Queues queues;
    final Umr umr;
    final Port port;
    final Capabilities capabilities;
    final Routing routing;

    /** The packet that is being sent, and room for a payload that is not contiguous. */
    final Packet packet = new Packet();

    final UnsafeBuffer payload = new UnsafeBuffer(new byte[MAX_MTU]);

    /** The WQE that a requester is sending. */
    final Request sending;

    /** The WQE that a completer is scattering a response to. */
    final Request completing;

    /** An atomic's operand or result, or a datagram's network header. */
    final UnsafeBuffer small = new UnsafeBuffer(new byte[Grh.SIZE]);

    final Route datagramRoute = new Route();
    final RoceCodec codec = new RoceCodec();

    public Transport(Engine engine, Queues queues, Umr umr, Port port, Capabilities capabilities) {
        this.engine = engine;
        this.queues = queues;
        this.umr = umr;
        this.port = port;
        this.capabilities = capabilities;
        scheduler = engine.scheduler();
        trace = engine.trace();
        routing = new Routing(port);
        sending = new Request(new SendWqe(queues.memory()));
        completing = new Request(new SendWqe(queues.memory()));
        packet.pkey = Inbound.DEFAULT_PKEY;
        packet.migrated = true;
    }

    /** How many packets a task may send before it lets the others run. */
    int budget() {
        return engine.awkward().is(AwkwardMode.INTERLEAVED_QPS) ? 1 : PACKETS_PER_STEP;
    }

    /** Starts the packet for a connected QP's peer, with no flags. */
    Packet packetFor(Qp qp, int opcode, int psn) {
        if (packet.route != qp.route) {
            packet.route = qp.route;
        }
        packet.opcode = opcode;
        packet.destinationQp = qp.remoteQpn;
        packet.psn = psn;
        packet.solicited = false;
        packet.ackRequest = false;
        return packet;
    }

    void transmit(Qp qp) {
        packet.ipId = Wrapping.to16(packet.ipId + 1);
        port.transmit(packet, qp.forcesLoopback);
    }

    /** Tells the trace of a packet that is dropped or NAKed. */
    void refuse(Packet refused, PacketRefused.Reason reason, long seen, long expected) {
        if (trace.wants(Topic.FAULT)) {
            trace.emit(new PacketRefused(refused.destinationQp, refused.opcode, refused.psn, reason, seen, expected));
        }
    }
}
