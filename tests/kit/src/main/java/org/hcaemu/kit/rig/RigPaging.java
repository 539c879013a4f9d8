package org.hcaemu.kit.rig;

import java.util.Arrays;
import java.util.List;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreateMkeyOut;
import org.hcaemu.prm.mkey.Klm;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.mkey.PageFaultResumeIn;
import org.hcaemu.prm.mkey.PageFaultSubtype;
import org.hcaemu.prm.mkey.PageFaultType;
import org.hcaemu.prm.wqe.UmrCheck;

/** An operating system's part in on-demand paging: an EQ for faults, a QP for UMRs, and the resume. */
public final class RigPaging {
    public final RigEq faults;

    private final Rig rig;
    private final RigQp umr;

    public RigPaging(Rig rig) {
        this.rig = rig;
        faults = new RigEq(rig, 1L << EventType.PAGE_FAULT, context -> {});
        umr = rig.looped(context -> {});
    }

    /** Runs CREATE_MKEY with a list of MTTs whose rights count, and returns the key. */
    public static int createKey(Rig rig, MkeyContext context, byte[] mtts) {
        int octwords = (mtts.length + Klm.SIZE - 1) / Klm.SIZE;
        CreateMkeyIn in = new CreateMkeyIn().allocate().pgAccess(true).translationsOctwordActualSize(octwords);
        in.memoryKeyMkeyEntry().copy(context);
        return RigRegion.keyOf(
                rig.firmware
                        .run(in, Arrays.copyOf(mtts, octwords * Klm.SIZE), new CreateMkeyOut())
                        .mkeyIndex(),
                context.mkey7_0());
    }

    /** The command that ends the fault of an event. */
    public static PageFaultResumeIn resumeOf(Eqe fault) {
        boolean ofWqe = fault.eventSubType() == PageFaultSubtype.WQE;
        return new PageFaultResumeIn()
                .allocate()
                .pageFaultType(fault.wqeFault().type())
                .wqNumber(fault.wqeFault().wqNumber())
                .faultToken(
                        ofWqe
                                ? Wrapping.to24(fault.wqeFault().token())
                                : fault.rdmaFault().token());
    }

    /** A region in pages of 4 KiB, which are all absent. */
    public RigRegion region() {
        RigRegion region = new RigRegion(rig, RigRegion.USUAL_BYTES, 0, rig.any.from(0, 255) * Long.BYTES);
        region.key = createKey(
                rig,
                region.context.umrEn(true).translationsOctwordSize(RawWqe.BLOCK / Klm.SIZE),
                new byte[RawWqe.BLOCK]);
        return region;
    }

    /** Makes the first so many pages of a region present, and the others absent. */
    public void map(RigRegion region, int pages, boolean writable) {
        byte[] mtts = Arrays.copyOf(Arrays.copyOf(region.area.mtts(writable), pages * Mtt.SIZE), RawWqe.BLOCK);
        umr.succeeds(RawWqe.umr(
                region.key, 0, new MkeyContext().allocate(), mtts, control -> control.translationOffsetEn(true)
                        .checkFree(UmrCheck.MUST_BE_IN_USE)));
    }

    public void mapAll(RigRegion region) {
        map(region, region.area.pages.length, true);
    }

    /** Takes the one event that must have come, of this {@link PageFaultType}. */
    public Eqe expectFault(int type) {
        List<Eqe> events = faults.drain();
        Expect.same("the count of page faults", 1, events.size());
        Eqe fault = events.get(0);
        Expect.same(
                "the fault's type",
                PageFaultType.nameOf(type),
                PageFaultType.nameOf(fault.wqeFault().type()));
        Expect.same(
                "the fault's sub-type",
                type < PageFaultType.REMOTE_READ ? PageFaultSubtype.WQE : PageFaultSubtype.RDMA,
                fault.eventSubType());
        return fault;
    }

    /** The same, for the WQE with this counter on a QP or an SRQ. */
    public Eqe expectFault(int type, int queue, int counter) {
        Eqe fault = expectFault(type);
        Expect.same("the fault's wq_number", queue, fault.wqeFault().wqNumber());
        Expect.same("the fault's wqe_index", counter, fault.wqeFault().wqeIndex());
        return fault;
    }

    public void resume(Eqe fault, boolean error) {
        rig.firmware.run(resumeOf(fault).error(error));
        rig.settle();
    }
}
