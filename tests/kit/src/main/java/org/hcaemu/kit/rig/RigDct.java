package org.hcaemu.kit.rig;

import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.qp.ArmDctIn;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.qp.CreateDctIn;
import org.hcaemu.prm.qp.CreateDctOut;
import org.hcaemu.prm.qp.DctContext;
import org.hcaemu.prm.qp.DestroyDctIn;
import org.hcaemu.prm.qp.DrainDctIn;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QueryDctIn;
import org.hcaemu.prm.qp.QueryDctOut;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wqe.AddressVector;

/** A DC target with all rights, on an SRQ and a CQ of its own, and the initiators that fit it. */
public final class RigDct {
    /** The access key, unless a rule sets another. */
    public static final long KEY = 0x0123_4567_89ab_cdefL;

    public final DctContext context = new DctContext().allocate();
    public final int number;
    public final RigSrq srq;
    public final RigCq cq;

    private final Rig rig;

    public RigDct(Rig rig, RigSrq srq, RigCq cq, Consumer<DctContext> change) {
        this.rig = rig;
        this.srq = srq;
        this.cq = cq;
        context.pd(rig.pd)
                .cqn(cq.number)
                .srqnXrqn(srq.number)
                .counterSetId(rig.counters.number)
                .userIndex(Wrapping.to24(-1))
                .dcAccessKey(KEY)
                .port(1)
                .myAddrIndex(rig.port.index)
                .hopLimit(64)
                .mtu(PathMtu.BYTES_1024)
                .minRnrNak(12)
                .rre(true)
                .rwe(true)
                .rae(rig.general.atomic())
                .atomicMode(rig.general.atomic() ? AtomicMode.IB_SPEC : 0);
        change.accept(context);
        CreateDctIn in = new CreateDctIn().allocate();
        in.dctContextEntry().copy(context);
        number = rig.firmware.run(in, new CreateDctOut()).dctn();
    }

    public RigDct(Rig rig, Consumer<DctContext> change) {
        this(rig, RigSrq.rmp(rig, context -> {}), rig.cq(), change);
    }

    /** A DC initiator of this device that is ready to send. */
    public static RigQp initiator(Rig rig, Consumer<QpContext> change) {
        return rig.qp(context -> change.accept(context.st(ServiceType.DCI)
                        .rqType(ReceiveQueueType.ZERO_SIZE)
                        .mtu(PathMtu.BYTES_1024)
                        .rre(false)
                        .rwe(false)
                        .rae(false)
                        .atomicMode(0)))
                .toRts();
    }

    /** The way here from this device, with the right key. */
    public AddressVector vector() {
        return rig.port.vector(false, number, 0).dcKey(context.dcAccessKey());
    }

    /** Starts a WQE for this target. */
    public RawWqe wqe(int opcode) {
        return new RawWqe(opcode).add(vector());
    }

    /** Takes the CQE of a SEND, which must have filled the WQE with this index. */
    public void receives(int index, int length) {
        Cqe cqe = cq.next(CqeOpcode.RESP_SEND);
        Expect.same("the CQE's qpn", number, cqe.qpn());
        Expect.same("the CQE's wqe_counter", index, cqe.wqeCounter());
        Expect.same("the CQE's byte_cnt", length, cqe.byteCnt());
        srq.rq.release(index);
    }

    public DctContext query() {
        return rig.firmware
                .run(new QueryDctIn().allocate().dctn(number), new QueryDctOut())
                .dctContextEntry();
    }

    public void arm() {
        rig.firmware.run(new ArmDctIn().allocate().dctNumber(number));
    }

    public void drain() {
        rig.firmware.run(new DrainDctIn().allocate().dctn(number));
    }

    public void destroy() {
        rig.firmware.run(new DestroyDctIn().allocate().dctn(number));
    }

    /** Takes the events that have come, and gives the targets that those of a type name. */
    public List<Integer> events(int type) {
        rig.settle();
        return rig.events.drain().stream()
                .filter(eqe -> eqe.eventType() == type)
                .map(eqe -> eqe.dct().dctNumber())
                .toList();
    }
}
