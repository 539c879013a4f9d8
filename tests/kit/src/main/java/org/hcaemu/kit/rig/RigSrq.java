package org.hcaemu.kit.rig;

import java.util.function.Consumer;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.wqe.ArmXrcSrqIn;
import org.hcaemu.prm.wqe.CreateRmpIn;
import org.hcaemu.prm.wqe.CreateRmpOut;
import org.hcaemu.prm.wqe.CreateXrcSrqIn;
import org.hcaemu.prm.wqe.CreateXrcSrqOut;
import org.hcaemu.prm.wqe.DestroyRmpIn;
import org.hcaemu.prm.wqe.DestroyXrcSrqIn;
import org.hcaemu.prm.wqe.ModifyRmpIn;
import org.hcaemu.prm.wqe.QueryRmpIn;
import org.hcaemu.prm.wqe.QueryRmpOut;
import org.hcaemu.prm.wqe.QueryXrcSrqIn;
import org.hcaemu.prm.wqe.QueryXrcSrqOut;
import org.hcaemu.prm.wqe.RmpContext;
import org.hcaemu.prm.wqe.RmpState;
import org.hcaemu.prm.wqe.WqType;
import org.hcaemu.prm.wqe.XrcSrqContext;

/** A shared receive queue of 16 linked WQEs with three pieces each: an RMP, or an XRC SRQ. */
public final class RigSrq {
    private static final int LOG_ENTRIES = 4;
    private static final int LOG_STRIDE = 6;
    private static final int LOG_UNIT = 4;

    public final int number;
    public final RigReceiveQueue rq;
    private final Rig rig;
    private final boolean xrc;

    private RigSrq(Rig rig, int number, PagedArea area, long record, boolean xrc) {
        this.rig = rig;
        this.number = number;
        this.xrc = xrc;
        rq = new RigReceiveQueue(rig, area, LOG_ENTRIES, LOG_STRIDE, record, true);
    }

    public static RigSrq rmp(Rig rig, Consumer<RmpContext> change) {
        PagedArea area = rig.area(1 << (LOG_ENTRIES + LOG_STRIDE), rig.any.from(0, 1), 0);
        CreateRmpIn in = new CreateRmpIn().allocate();
        in.ctx()
                .state(RmpState.RDY)
                .wq()
                .wqType(WqType.LINKED_LIST)
                .pd(rig.pd)
                .logWqSz(LOG_ENTRIES)
                .logWqStride(LOG_STRIDE)
                .logWqPgSz(area.logPage)
                .dbrAddr(rig.doorbellRecord());
        change.accept(in.ctx());
        return new RigSrq(
                rig,
                rig.firmware.run(in, area.pageList(), new CreateRmpOut()).rmpn(),
                area,
                in.ctx().wq().dbrAddr(),
                false);
    }

    public static RigSrq xrc(Rig rig, int xrcd, RigCq cq, Consumer<XrcSrqContext> change) {
        PagedArea area = rig.ring(1 << (LOG_ENTRIES + LOG_STRIDE));
        CreateXrcSrqIn in = new CreateXrcSrqIn().allocate();
        XrcSrqContext context = in.xrcSrqContextEntry()
                .xrcd(xrcd)
                .cqn(cq.number)
                .pd(rig.pd)
                .logXrcSrqSize(LOG_ENTRIES)
                .logRqStride(LOG_STRIDE - LOG_UNIT)
                .logPageSize(area.logPage)
                .pageOffset(area.pageOffset())
                .dbrAddr(rig.doorbellRecord());
        change.accept(context);
        return new RigSrq(
                rig,
                rig.firmware.run(in, area.pageList(), new CreateXrcSrqOut()).xrcSrqn(),
                area,
                context.dbrAddr(),
                true);
    }

    /** Makes a QP receive from here. */
    public void serve(QpContext context) {
        context.rqType(ReceiveQueueType.SRQ).srqnRmpnXrqn(number);
    }

    /** Asks for an event when fewer WQEs than this are left. */
    public void arm(int limit) {
        if (xrc) {
            rig.firmware.run(
                    new ArmXrcSrqIn().allocate().opMod(1).xrcSrqn(number).lwm(limit));
        } else {
            ModifyRmpIn in = new ModifyRmpIn()
                    .allocate()
                    .rmpn(number)
                    .rmpState(RmpState.RDY)
                    .modifyLwm(true);
            in.ctx().state(RmpState.RDY).wq().lwm(limit);
            rig.firmware.run(in);
        }
    }

    public int limit() {
        return xrc ? queryXrc().lwm() : queryRmp().wq().lwm();
    }

    public RmpContext queryRmp() {
        return rig.firmware
                .run(new QueryRmpIn().allocate().rmpn(number), new QueryRmpOut())
                .rmpContext();
    }

    public XrcSrqContext queryXrc() {
        return rig.firmware
                .run(new QueryXrcSrqIn().allocate().xrcSrqn(number), new QueryXrcSrqOut())
                .xrcSrqContextEntry();
    }

    public void destroy() {
        rig.firmware.run(
                xrc
                        ? new DestroyXrcSrqIn().allocate().xrcSrqn(number)
                        : new DestroyRmpIn().allocate().rmpn(number));
    }
}
