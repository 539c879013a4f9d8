package org.hcaemu.device.port;

import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.prm.register.LinkProtocol;
import org.hcaemu.prm.register.Pmtu;
import org.hcaemu.prm.register.Ptys;
import org.hcaemu.prm.register.Pvlc;
import org.hcaemu.prm.register.RegisterId;
import org.hcaemu.prm.wire.PortState;
import org.hcaemu.subnet.ManagedPort;

/** PMTU, PTYS and PVLC of an InfiniBand port. They only show what the link and its manager have settled. */
final class InfinibandRegisters {
    private static final int LARGEST_MTU = 4096;
    private static final int FOUR_LANES = 1 << 2;
    private static final int LANE_OF_25_GBPS = 1 << 5;
    private static final int RATE = 1000;

    private InfinibandRegisters() {}

    static void addTo(Registers registers, Vport vport, ManagedPort port) {
        registers.addReadOnly(RegisterId.PMTU, Pmtu::new, register -> {
            Registers.requirePort(register.localPort());
            register.maxMtu(LARGEST_MTU).adminMtu(LARGEST_MTU).operMtu(vport.activeMtu());
        });
        registers.addReadOnly(RegisterId.PTYS, Ptys::new, register -> {
            Registers.requirePort(register.localPort());
            CommandFailure.refuseIf(
                    register.protoMask() != LinkProtocol.INFINIBAND, "a proto_mask other than InfiniBand's");
            register.clear()
                    .localPort(Port.NUMBER)
                    .protoMask(LinkProtocol.INFINIBAND)
                    .dataRateOper(port.state() == PortState.DOWN ? 0 : RATE)
                    .ibLinkWidthCapability(FOUR_LANES)
                    .ibLinkWidthAdmin(FOUR_LANES)
                    .ibLinkWidthOper(FOUR_LANES)
                    .ibProtoCapability(LANE_OF_25_GBPS)
                    .ibProtoAdmin(LANE_OF_25_GBPS)
                    .ibProtoOper(LANE_OF_25_GBPS);
        });
        registers.addReadOnly(RegisterId.PVLC, Pvlc::new, register -> {
            Registers.requirePort(register.localPort());
            register.vlHwCap(port.info.vlCap()).vlAdmin(port.info.vlCap()).vlOperational(port.info.operationalVls());
        });
    }
}
