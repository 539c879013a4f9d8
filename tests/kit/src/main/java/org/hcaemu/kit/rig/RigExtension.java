package org.hcaemu.kit.rig;

import org.hcaemu.prm.qp.Init2initQpIn;
import org.hcaemu.prm.qp.Init2initQpOut;
import org.hcaemu.prm.qp.Init2rtrQpIn;
import org.hcaemu.prm.qp.QpContextExtension;
import org.hcaemu.prm.qp.QpExtensionParameter;
import org.hcaemu.prm.qp.Rtr2rtsQpIn;
import org.hcaemu.prm.qp.Rts2rtsQpIn;
import org.hcaemu.prm.wqe.MmoMetadataSegment;
import org.hcaemu.prm.wqe.MmoOperation;
import org.hcaemu.prm.wqe.WqeOpcode;

/** The transitions that {@code opt_param_mask_95_32} selects, as libmlx5 sends them, and the WQE that one enables. */
public final class RigExtension {
    private static final int STATUS_BYTES = 64;

    private RigExtension() {}

    /** Takes a QP from reset to RTS, connected to itself, with copies enabled. */
    public static RigQp copying(Rig rig, RigQp qp) {
        rig.port.carry(qp.mtu());
        qp.aimAt(qp).toInit();
        rig.firmware.run(
                new Init2initQpIn()
                        .allocate()
                        .qpn(qp.number)
                        .qpcExt(true)
                        .optParamMask95_32(QpExtensionParameter.INIT2INIT_MMO),
                Flyweights.bytes(new QpContextExtension().allocate().mmo(true)),
                new Init2initQpOut());
        return qp.modify(new Init2rtrQpIn(), 0).modify(new Rtr2rtsQpIn(), 0);
    }

    /** The status buffer of a copy, which the device may write. */
    public static Extent status(Rig rig) {
        return new RigRegion(rig, STATUS_BYTES, 0, 0).register(context -> {}).at(0, STATUS_BYTES);
    }

    public static MmoMetadataSegment metadata(Extent status) {
        return new MmoMetadataSegment().allocate().localKey(status.key()).localAddress(status.address());
    }

    public static RawWqe copy(Extent from, Extent to, Extent status) {
        return new RawWqe(WqeOpcode.MMO)
                .with(control -> control.opmod(MmoOperation.DMA))
                .add(metadata(status))
                .data(from)
                .data(to);
    }

    public static void setUdpPort(Rig rig, RigQp qp, int port) {
        Rts2rtsQpIn in = new Rts2rtsQpIn().allocate().qpn(qp.number).optParamMask95_32(QpExtensionParameter.UDP_SPORT);
        in.qpc().primaryAddressPath().udpSport(port);
        rig.firmware.run(in);
    }
}
