package org.hcaemu.kit.storm;

import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigPaging;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.mkey.QuerySpecialContextsOut;
import org.hcaemu.prm.wqe.MkeyMaskBit;

/** The keys that hostile WQEs and packets name: good ones, ones that loop, and the largest that fields allow. */
final class KeyStorm {
    private static final int KEPT = 12;
    private static final long MAX_DWORD = 0xffff_ffffL;

    final RigRegion region;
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
    }

    /** Some bytes of the region, by its own key or by another. */
    Extent extent(int length) {
        Extent extent = region.any(length);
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

    private void add(int key) {
        mangler.learn(key);
        mangler.learn(RigRegion.indexOf(key));
        keys.add(key);
        if (keys.size() > KEPT) {
            keys.remove(0);
        }
    }
}
