package org.hcaemu.kit.rig;

import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CreateCqIn;
import org.hcaemu.prm.cq.CreateCqOut;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreateMkeyOut;
import org.hcaemu.prm.mkey.CreateUmemIn;
import org.hcaemu.prm.mkey.CreateUmemOut;
import org.hcaemu.prm.mkey.DestroyUmemIn;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.CreateQpOut;
import org.hcaemu.prm.qp.QpContext;

/** Memory that is registered for DEVX objects to lie in. */
public final class RigUmem {
    /** The bytes that the queues of {@link #looped} need. */
    public static final int QUEUE_MEMORY = 32 << 10;

    private static final int QUARTER = QUEUE_MEMORY / 4;

    public final int number;
    public final PagedArea area;
    private final Rig rig;

    /** One with room for the queues of {@link #looped}. */
    public RigUmem(Rig rig) {
        this(rig, rig.ring(QUEUE_MEMORY));
    }

    public RigUmem(Rig rig, PagedArea area) {
        this(rig, area, true);
    }

    public RigUmem(Rig rig, PagedArea area, boolean writable) {
        this.rig = rig;
        this.area = area;
        CreateUmemIn in = new CreateUmemIn().allocate();
        in.umem().logPageSize(area.logPage).pageOffset(area.start).numOfMtt(area.pages.length);
        number = rig.firmware.run(in, area.mtts(writable), new CreateUmemOut()).umemId();
    }

    public long length() {
        return (long) area.pages.length * area.pageSize() - area.start;
    }

    /** Makes a key with all rights, whose first address stands for an offset of the UMEM. */
    public int key(long address, long offset, long length) {
        CreateMkeyIn in = new CreateMkeyIn()
                .allocate()
                .mkeyUmemValid(true)
                .mkeyUmemId(number)
                .mkeyUmemOffset(offset);
        MkeyContext context = RigRegion.allRights(rig, in.memoryKeyMkeyEntry())
                .accessMode1_0(MkeyAccessMode.MTT)
                .startAddr(address)
                .len(length);
        return RigRegion.keyOf(rig.firmware.run(in, new CreateMkeyOut()).mkeyIndex(), context.mkey7_0());
    }

    /** Makes a QP that is connected to itself. Its rings, its CQ's and their doorbell records all lie here. */
    public RigQp looped() {
        int records = rig.any.from(0, 64) * 64;
        CreateCqIn cqIn =
                new CreateCqIn().allocate().cqUmemValid(true).cqUmemId(number).cqUmemOffset(QUARTER);
        CqContext cqContext = cqIn.cqContext()
                .logCqSize(3)
                .uarPage(rig.uar)
                .cEqnOrApuElement(rig.completions.number)
                .dbrUmemValid(true)
                .dbrUmemId(number)
                .dbrAddr(records);
        int cqn = rig.firmware.run(cqIn, new CreateCqOut()).cqn();
        return looped(new RigCq(rig, cqn, cqContext.dbrAddr(area.address(records)), area.from(QUARTER)), records);
    }

    /** As {@link #looped}, on a CQ that lies elsewhere. */
    public RigQp loopedTo(RigCq cq) {
        return looped(cq, 0);
    }

    private RigQp looped(RigCq cq, int records) {

        CreateQpIn qpIn =
                new CreateQpIn().allocate().wqUmemValid(true).wqUmemId(number).wqUmemOffset(2L * QUARTER);
        QpContext qpContext = RigQp.defaults(rig, cq, qpIn.qpc())
                .dbrUmemValid(true)
                .dbrUmemId(number)
                .dbrAddr(records + 64L);
        int qpn = rig.firmware.run(qpIn, new CreateQpOut()).qpn();
        RigQp qp = new RigQp(
                rig, cq, new RigQp.Created(qpContext, qpn, area.from(2 * QUARTER), area.address(records + 64)));
        return qp.aimAt(qp).toRts();
    }

    public void destroy() {
        rig.firmware.run(new DestroyUmemIn().allocate().umemId(number));
    }
}
