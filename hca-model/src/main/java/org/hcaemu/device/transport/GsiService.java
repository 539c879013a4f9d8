package org.hcaemu.device.transport;

import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.port.Vport;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** The port's one general services QP: datagrams that others send to QP 1, whatever number it has here. */
final class GsiService extends UdService {
    static final int NUMBER_ON_WIRE = 1;

    private @Nullable Qp only;

    GsiService(Vport vport, Routing routing, KeyedMemory memory) {
        super(ServiceType.QP1, vport, routing, memory);
    }

    @Nullable
    Endpoint endpoint() {
        return only;
    }

    @Override
    void checkCreation() {
        if (only != null) {
            throw CommandFailure.of(CommandStatus.RES_BUSY, "the port already has its QP1");
        }
    }

    @Override
    void onCreated(Qp qp) {
        only = qp;
    }

    @Override
    void onDestroyed(Qp qp) {
        only = null;
    }

    @Override
    int numberOnWire(Qp qp) {
        return NUMBER_ON_WIRE;
    }

    @Override
    void describeDatagram(Cqe cqe, Packet packet) {
        super.describeDatagram(cqe, packet);
        cqe.pkey(packet.pkey);
    }
}
