package org.hcaemu.kit.storm;

import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigBlocks;
import org.hcaemu.kit.rig.RigPaging;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSignatureKey;
import org.hcaemu.prm.mkey.Bsf;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.mkey.QuerySpecialContextsOut;
import org.hcaemu.prm.mkey.SetPsvSegment;
import org.hcaemu.prm.wqe.MkeyMaskBit;
import org.hcaemu.prm.wqe.WqeOpcode;

/** The keys that hostile WQEs and packets name: good ones, ones that loop, and the largest that fields allow. */
final class KeyStorm {
    private static final int KEPT = 12;
    private static final long MAX_DWORD = 0xffff_ffffL;

    final RigRegion region;
    private final RigSignatureKey signed;
    private final Rig rig;
    private final Mangler mangler;
    private final boolean fenced;
    private final List<Integer> keys = new ArrayList<>();

    KeyStorm(Rig rig, Mangler mangler, boolean fenced) {
        this.rig = rig;
        this.mangler = mangler;
        this.fenced = fenced;
        region = rig.region();
        QuerySpecialContextsOut special = rig.specialKeys();
        List.of(special.nullMkey(), special.resdLkey(), special.dumpFillMkey(), special.terminateScatterListMkey())
                .forEach(mangler::learn);
        mangler.learn(region.address);
        mangler.learn(region.physical(0));
        add(region.key);
        signed = new RigSignatureKey(rig);
        List.of(signed.key, signed.memoryPsv, signed.wirePsv).forEach(mangler::learn);
    }

    /** Some bytes of the region, by its own key or by another. */
    Extent extent(int length) {
        Extent extent = region.any(length);
        if (mangler.oneIn(10)) {
            return extent.as(signed.key, mangler.oneIn(2) ? 0 : extent.offset());
        }
        return mangler.oneIn(5) ? extent.as(mangler.oneOf(keys), extent.address()) : extent;
    }

    void create() {
        region.register(context -> {});
        MkeyContext context = context()
                .umrEn(true)
                .accessMode1_0(mangler.random.nextInt(
                        fenced ? MkeyAccessMode.KLMS : MkeyAccessMode.PA, MkeyAccessMode.KSM + 1));
        boolean paged = context.accessMode1_0() == MkeyAccessMode.MTT;
        context.free(mangler.oneIn(3))
                .translationsOctwordSize(
                        mangler.oneOf(List.of(8L, 8L, 1L << rig.general.logMaxKlmListSize(), paged ? MAX_DWORD : 8)));
        add(RigRegion.createKey(rig, context, paged ? region.mtts() : klms()));
    }

    /** A key of the region that lacks some rights to some pages. */
    void createPaged() {
        add(RigPaging.createKey(rig, region.context, someMtts()));
    }

    private byte[] someMtts() {
        byte[] list = region.mtts();
        for (int at = 0; at < list.length; at += Mtt.SIZE) {
            new Mtt().wrap(new UnsafeBuffer(list), at).rdEn(!mangler.oneIn(3)).wrEn(!mangler.oneIn(3));
        }
        return list;
    }

    /** A UMR, whose list may name the key that it changes. */
    RawWqe umr() {
        if (mangler.oneIn(3)) {
            return signature();
        }
        byte[] list = fenced || mangler.oneIn(2) ? klms() : someMtts();
        long mask = mangler.oneIn(2)
                ? mangler.random.nextLong()
                : MkeyMaskBit.FREE | MkeyMaskBit.LEN | MkeyMaskBit.PAGE_SIZE | MkeyMaskBit.START_ADDR;
        if (mangler.oneIn(3)) {
            return RawWqe.umr(mangler.oneOf(keys), mask, context(), new byte[0], control -> control.inline(false)
                            .translationOffsetEn(true)
                            .xltOctowords((int) mangler.near(4, Short.SIZE) & -4)
                            .xltOffset47_16((int) mangler.near(0, 9)))
                    .data(extent(64));
        }
        return RawWqe.umr(
                mangler.oneOf(keys),
                mask,
                context(),
                list,
                control -> mangler.spoil(control, mangler.random.nextInt(2)));
    }

    /** A SET_PSV, or a format over pieces that may name the signature key itself. Its fields are nearly all wrong. */
    private RawWqe signature() {
        if (mangler.oneIn(5)) {
            SetPsvSegment segment = new SetPsvSegment().allocate().psvNum(signed.wirePsv);
            mangler.spoil(segment, mangler.random.nextInt(2));
            return new RawWqe(WqeOpcode.SET_PSV).add(segment);
        }
        Bsf format = signed.format(blocks(), blocks());
        mangler.spoil(format, mangler.oneIn(3) ? 1 : 0);
        signed.errorsSeen = mangler.random.nextInt(2);
        return signed.umr(
                List.of(extent(RigRegion.LONGEST), extent(mangler.random.nextInt(RigRegion.USUAL_BYTES))), format);
    }

    private RigBlocks blocks() {
        return mangler.oneIn(3)
                ? RigBlocks.NONE
                : RigBlocks.any(rig, mangler.oneOf(List.of(512, 512, 520, 4048, 4096, 4160)));
    }

    private MkeyContext context() {
        MkeyContext context =
                new MkeyContext().allocate().copy(region.context).enRinval(true).length64(mangler.oneIn(4));
        mangler.spoil(context, mangler.random.nextInt(3));
        return context.pd(rig.pd);
    }

    /** Keys are numbered in turn, so the one after the newest is often the key that is being made. */
    private byte[] klms() {
        List<Extent> pieces = new ArrayList<>();
        for (int i = mangler.random.nextInt(1, 5); i > 0; i--) {
            int next = RigRegion.keyOf(Wrapping.to24(RigRegion.indexOf(region.key) + 1), region.context.mkey7_0());
            Extent piece = extent(mangler.random.nextInt(RigRegion.USUAL_BYTES));
            pieces.add(mangler.oneIn(4) ? piece.as(next, region.address) : piece);
        }
        return mangler.scribble(Extent.klms(pieces), 0, mangler.random.nextInt(2));
    }

    void add(int key) {
        mangler.learn(key);
        mangler.learn(RigRegion.indexOf(key));
        keys.add(key);
        if (keys.size() > KEPT) {
            keys.remove(0);
        }
    }
}
