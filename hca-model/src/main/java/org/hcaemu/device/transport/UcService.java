package org.hcaemu.device.transport;

import org.hcaemu.device.port.Routing;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** The unreliable connection: SENDs and WRITEs, which nothing acknowledges. */
final class UcService extends Service {
    private final RemoteAccess access;

    UcService(Routing routing, RemoteAccess access) {
        super(ServiceType.UC, BthTransport.UC, false, routing);
        this.access = access;
    }

    @Override
    boolean runs(Operation operation) {
        return !operation.fetches && operation != Operation.SEND_INVALIDATE;
    }

    @Override
    Responder newResponder(Qp qp, @Nullable Inlet inlet) {
        return new Target(qp, inlet, access);
    }

    /** Drops a message that is broken or refused, and goes on from the start of a later one, with the same WQE. */
    private static final class Target extends ConnectedResponder {
        Target(Qp qp, @Nullable Inlet inlet, RemoteAccess access) {
            super(qp, inlet, access);
        }

        @Override
        boolean resynchronise(Packet packet) {
            noteGap(packet);
            message.abandon();
            return Opcodes.startsMessage(packet.opcode);
        }

        @Override
        Outcome serve(Packet packet) {
            return serveData(packet, qp.keyUser());
        }

        @Override
        void onRefused(Packet packet, Outcome outcome) {
            if (outcome == Outcome.WQE_FAILED) {
                delivery.failQp();
            } else {
                message.abandon();
            }
        }
    }
}
