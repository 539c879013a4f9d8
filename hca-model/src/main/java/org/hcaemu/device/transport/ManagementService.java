package org.hcaemu.device.transport;

import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.port.Vport;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.subnet.Mads;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** The port's one QP0 or QP1: datagrams that others send to that number, whatever number the QP has here. */
final class ManagementService extends UdService {
    private final int numberOnWire;
    private @Nullable Qp only;

    ManagementService(int type, Vport vport, KeyedMemory memory) {
        super(type, vport, memory);
        numberOnWire = type == ServiceType.QP0 ? Mads.SUBNET_QP : Mads.GENERAL_QP;
    }

    @Nullable
    Endpoint endpoint() {
        return only;
    }

    @Override
    void checkCreation() {
        if (only != null) {
            throw CommandFailure.of(CommandStatus.RES_BUSY, "the port already has its QP%d", numberOnWire);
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
        return numberOnWire;
    }

    /** QP1 is in all of the port's partitions, and QP0 is above them. */
    @Override
    boolean sharesPartition(Qp qp, Packet packet) {
        return type == ServiceType.QP0 || routing.partitions().admits(packet.pkey);
    }

    @Override
    boolean checksQkey() {
        return type != ServiceType.QP0;
    }

    @Override
    void describeDatagram(Cqe cqe, Packet packet) {
        super.describeDatagram(cqe, packet);
        cqe.pkey(packet.pkey);
    }
}
