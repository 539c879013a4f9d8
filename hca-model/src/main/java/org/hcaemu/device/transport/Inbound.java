package org.hcaemu.device.transport;

import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.port.PacketReceiver;
import org.hcaemu.subnet.Mads;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Finds the endpoint of each packet, and hands it on. */
final class Inbound implements PacketReceiver {
    private final Trace trace;
    private final ObjectTable<Qp> qps;
    private final ObjectTable<Dct> dcts;
    private final MulticastGroups groups;
    private final Services services;

    Inbound(Trace trace, ObjectTable<Qp> qps, ObjectTable<Dct> dcts, MulticastGroups groups, Services services) {
        this.dcts = dcts;
        this.trace = trace;
        this.qps = qps;
        this.groups = groups;
        this.services = services;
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
        Endpoint endpoint = find(packet);
        if (endpoint == null) {
            refuse(trace, packet, Reason.NO_SUCH_QP, packet.destinationQp, 0);
        } else {
            endpoint.receive(packet, looped);
        }
    }

    private @Nullable Endpoint find(Packet packet) {
        return switch (packet.destinationQp) {
            case Mads.SUBNET_QP -> services.subnet.endpoint();
            case Mads.GENERAL_QP -> services.general.endpoint();
            case MulticastGroups.QPN -> groups.find(packet.route);
            default -> {
                Qp qp = qps.find(packet.destinationQp);
                yield qp != null ? qp : dcts.find(packet.destinationQp);
            }
        };
    }
}
