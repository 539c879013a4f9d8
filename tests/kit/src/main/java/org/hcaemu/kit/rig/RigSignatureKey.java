package org.hcaemu.kit.rig;

import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.prm.mkey.Bsf;
import org.hcaemu.prm.mkey.BsfSize;
import org.hcaemu.prm.mkey.CreatePsvIn;
import org.hcaemu.prm.mkey.CreatePsvOut;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.wqe.MkeyMaskBit;
import org.hcaemu.prm.wqe.WqeOpcode;

/** A signature key and its two PSVs, set up as libmlx5 does. */
public final class RigSignatureKey {
    private static final int OCTWORDS = Bsf.SIZE / RawWqe.UNIT;
    private static final long MASK = MkeyMaskBit.LR
            | MkeyMaskBit.LW
            | MkeyMaskBit.RR
            | MkeyMaskBit.RW
            | MkeyMaskBit.LEN
            | MkeyMaskBit.FREE
            | MkeyMaskBit.BSF_EN
            | MkeyMaskBit.EN_SIGERR;

    public final int key;
    public final int memoryPsv;
    public final int wirePsv;

    /** The CQEs of errors that the next UMR owns up to. */
    public int errorsSeen;

    private final Rig rig;

    public RigSignatureKey(Rig rig) {
        this.rig = rig;
        CreatePsvOut psvs =
                rig.firmware.run(new CreatePsvIn().allocate().numPsv(2).pd(rig.pd), new CreatePsvOut());
        memoryPsv = psvs.psv0Index();
        wirePsv = psvs.psv1Index();
        MkeyContext context = new MkeyContext()
                .allocate()
                .free(true)
                .umrEn(true)
                .lr(true)
                .qpn(RigRegion.ANY_QP)
                .pd(rig.pd)
                .accessMode1_0(MkeyAccessMode.KLMS)
                .translationsOctwordSize(OCTWORDS)
                .bsfEn(true)
                .bsfOctwordSize(OCTWORDS);
        key = RigRegion.createKey(rig, context, new byte[0]);
    }

    /** A format that checks every byte, and copies none. */
    public Bsf format(RigBlocks memory, RigBlocks wire) {
        Bsf bsf = new Bsf()
                .allocate()
                .bsfSize(BsfSize.WITH_INLINE)
                .checkByteMask(0xff)
                .rawDataSize(0xffff_ffffL)
                .memBsSelector(memory.selector());
        memory.describe(bsf.mem(), bsf.mInl(), memoryPsv);
        wire.describe(bsf.wire(), bsf.wInl(), wirePsv);
        boolean alike = memory.sum() == wire.sum() || (memory.isDif() && wire.isDif());
        return alike && memory.size() == wire.size() && memory.size() > 0
                ? bsf.sbs(true)
                : bsf.wireBsSelector(wire.selector());
    }

    /** The UMR that puts the key over up to four pieces. */
    public RawWqe umr(List<Extent> pieces, Bsf bsf) {
        MkeyContext context = RigRegion.allRights(rig, new MkeyContext().allocate())
                .len(pieces.stream().mapToLong(Extent::length).sum())
                .bsfEn(true)
                .expectedSigerrCount((errorsSeen + 1) % 2);
        return RawWqe.umr(key, MASK, context, Extent.klms(pieces), control -> control.bsfOctowords(OCTWORDS))
                .add(bsf);
    }

    /** Runs the UMR, with any change to its format, and a SET_PSV for each domain. */
    public void configure(RigQp qp, List<Extent> pieces, RigBlocks memory, RigBlocks wire, Consumer<Bsf> change) {
        Bsf bsf = format(memory, wire);
        change.accept(bsf);
        qp.succeeds(umr(pieces, bsf));
        qp.succeeds(new RawWqe(WqeOpcode.SET_PSV).add(memory.seed(memoryPsv)));
        qp.succeeds(new RawWqe(WqeOpcode.SET_PSV).add(wire.seed(wirePsv)));
    }

    /** The key's first bytes on the wire, for a WQE to name. */
    public Extent first(RigRegion region, int wireBytes) {
        return region.at(0, wireBytes).as(key, 0);
    }
}
