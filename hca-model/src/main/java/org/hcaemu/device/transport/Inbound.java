package org.hcaemu.device.transport;

import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.port.RoceReceiver;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Finds the endpoint of each RoCE packet, and hands it on. */
final class Inbound implements RoceReceiver {
    /** The only partition, with full membership. */
    static final int DEFAULT_PKEY = 0xffff;

    private static final int FULL_MEMBER = 0x8000;

    private final Trace trace;
    private final ObjectTable<Qp> qps;
    private final ObjectTable<Dct> dcts;
    private final MulticastGroups groups;
    private final GsiService gsi;

    Inbound(Trace trace, ObjectTable<Qp> qps, ObjectTable<Dct> dcts, MulticastGroups groups, GsiService gsi) {
        this.dcts = dcts;
        this.trace = trace;
        this.qps = qps;
        this.groups = groups;
        this.gsi = gsi;
    }

    /** Tells the trace of a packet that is dropped or NAKed. */
    static void refuse(Trace trace, Packet refused, Reason reason, long seen, long expected) {
        if (trace.wants(Topic.FAULT)) {
            trace.emit(new PacketRefused(refused.destinationQp, refused.opcode, refused.psn, reason, seen, expected));
        }
    }

    @Override
    public void receive(Packet packet, boolean looped) {
        if (packet.opcode == Opcodes.CNP) {
            return;
        }
        if ((packet.pkey | FULL_MEMBER) != DEFAULT_PKEY) {
            refuse(trace, packet, Reason.WRONG_PKEY, packet.pkey, DEFAULT_PKEY);
            return;
        }
        Endpoint endpoint = find(packet);
        if (endpoint == null) {
            refuse(trace, packet, Reason.NO_SUCH_QP, packet.destinationQp, 0);
        } else {
            endpoint.receive(packet, looped);
        }
    }

    private @Nullable Endpoint find(Packet packet) {
        return switch (packet.destinationQp) {
            case GsiService.NUMBER_ON_WIRE -> gsi.endpoint();
            case MulticastGroups.QPN -> groups.find(packet.route);
            default -> {
                Qp qp = qps.find(packet.destinationQp);
                yield qp != null ? qp : dcts.find(packet.destinationQp);
            }
        };
    }
}
