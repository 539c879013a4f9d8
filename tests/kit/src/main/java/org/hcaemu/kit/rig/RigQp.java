package org.hcaemu.kit.rig;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.CreateQpOut;
import org.hcaemu.prm.qp.DestroyQpIn;
import org.hcaemu.prm.qp.Init2rtrQpIn;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.Qp2errIn;
import org.hcaemu.prm.qp.Qp2rstIn;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpOptionalParameter;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.QpTransition;
import org.hcaemu.prm.qp.QueryQpIn;
import org.hcaemu.prm.qp.QueryQpOut;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.qp.Rst2initQpIn;
import org.hcaemu.prm.qp.Rtr2rtsQpIn;
import org.hcaemu.prm.qp.Rts2rtsQpIn;
import org.hcaemu.prm.qp.Rts2sqdQpIn;
import org.hcaemu.prm.qp.ServiceType;

/** A QP, as a driver has it. It has one context, which each transition sends. Its timeout is off by default. */
public final class RigQp {
    public static final int QKEY = 0x1122_3344;

    private static final int LOG_UNIT = 4;
    private static final int LOG_MTU_BASE = 7;
    private static final int MIGRATED = 3;
    private static final int RIGHTS = QpOptionalParameter.RRE | QpOptionalParameter.RWE | QpOptionalParameter.RAE;

    public final QpContext context = new QpContext().allocate();
    public final int number;
    public final RigCq cq;
    public final RigSendQueue sq;
    public final RigReceiveQueue rq;

    /** The QP of this device that it is connected to. */
    public RigQp partner = this;

    private final Rig rig;

    /** What CREATE_QP was given and gave, and where the rings and the doorbell record lie. */
    record Created(QpContext context, int number, PagedArea area, long doorbellRecord) {}

    public RigQp(Rig rig, RigCq cq, Consumer<QpContext> change) {
        this(rig, cq, create(rig, cq, change));
    }

    RigQp(Rig rig, RigCq cq, Created created) {
        this.rig = rig;
        this.cq = cq;
        number = created.number;
        context.copy(created.context);
        sq = new RigSendQueue(
                rig,
                number,
                context.uarPage(),
                created.area.from(receiveBytes(context)),
                1 << context.logSqSize(),
                created.doorbellRecord);
        rq = new RigReceiveQueue(
                rig,
                created.area,
                context.logRqSize(),
                context.logRqStride() + LOG_UNIT,
                created.doorbellRecord,
                false);
    }

    private static Created create(Rig rig, RigCq cq, Consumer<QpContext> change) {
        CreateQpIn in = new CreateQpIn().allocate();
        QpContext context = defaults(rig, cq, in.qpc());
        change.accept(context);
        PagedArea area = rig.ring(receiveBytes(context) + (context.noSq() ? 0 : RawWqe.BLOCK << context.logSqSize()));
        context.logPageSize(area.logPage).pageOffset(area.pageOffset());
        return new Created(
                context,
                rig.firmware.run(in, area.pageList(), new CreateQpOut()).qpn(),
                area,
                context.dbrAddr());
    }

    private static int receiveBytes(QpContext context) {
        int bytes = 1 << (context.logRqSize() + context.logRqStride() + LOG_UNIT);
        return context.rqType() == ReceiveQueueType.REGULAR ? Math.max(RawWqe.BLOCK, bytes) : 0;
    }

    /** Fills in the context of an RC QP with all rights. */
    public static QpContext defaults(Rig rig, RigCq cq, QpContext context) {
        GeneralCapabilities general = rig.general;
        context.st(ServiceType.RC)
                .pmState(MIGRATED)
                .fre(true)
                .pd(rig.pd)
                .uarPage(rig.uar)
                .cqnSnd(cq.number)
                .cqnRcv(cq.number)
                .dbrAddr(rig.doorbellRecord())
                .counterSetId(rig.counters.number)
                .userIndex(Wrapping.to24(-1))
                .logSqSize(6)
                .logRqSize(5)
                .logRqStride(2)
                .qKey(QKEY)
                .mtu(rig.any.from(PathMtu.BYTES_256, PathMtu.BYTES_4096))
                .logMsgMax(general.logMaxMsg())
                .nextSendPsn(rig.any.psn())
                .nextRcvPsn(rig.any.psn())
                .logAckReqFreq(8)
                .retryCount(7)
                .minRnrNak(12)
                .logSraMax(Math.min(general.logMaxRaReqQp(), general.logMaxRaResQp()))
                .logRraMax(general.logMaxRaResQp())
                .rre(true)
                .rwe(true)
                .rae(general.atomic())
                .atomicMode(general.atomic() ? AtomicMode.IB_SPEC : 0)
                .primaryAddressPath()
                .vhcaPortNum(1)
                .hopLimit(64)
                .udpSport(0xc000);
        return context;
    }

    public int mtu() {
        return 1 << (LOG_MTU_BASE + context.mtu());
    }

    /** The packets of a message. */
    public int packets(int bytes) {
        return Math.max(1, (bytes + mtu() - 1) / mtu());
    }

    /** Fills in the context for a connection to a QP of this device. */
    public RigQp aimAt(RigQp other) {
        partner = other;
        rig.port.aim(
                context.remoteQpn(other.number)
                        .nextRcvPsn(other.context.nextSendPsn())
                        .primaryAddressPath(),
                false);
        return this;
    }

    /** Runs a transition, such as a {@link Rts2rtsQpIn}, with a mask of {@link QpOptionalParameter}. */
    public RigQp modify(Flyweight<?> transition, int optional) {
        Flyweight<?> in = transition.allocate();
        new QpTransition()
                .wrap(in.buffer(), 0)
                .qpn(number)
                .optParamMask(optional)
                .qpc()
                .copy(context);
        rig.firmware.run(in);
        return this;
    }

    public RigQp toInit() {
        return modify(new Rst2initQpIn(), 0);
    }

    public RigQp toRtr() {
        int rights =
                switch (context.st()) {
                    case ServiceType.RC, ServiceType.XRC -> RIGHTS;
                    case ServiceType.UC -> QpOptionalParameter.RWE;
                    default -> 0;
                };
        rig.port.carry(context.mtu() == 0 ? 1 << (LOG_MTU_BASE + PathMtu.BYTES_4096) : mtu());
        return toInit().modify(new Init2rtrQpIn(), rights);
    }

    public RigQp toRts() {
        return toRtr().modify(new Rtr2rtsQpIn(), 0);
    }

    public void toError() {
        rig.firmware.run(new Qp2errIn().allocate().qpn(number));
    }

    /** Skips the rule on a device that lacks the command. */
    public void toSqd() {
        if (!triesSqd()) {
            throw new NotAdvertised("RTS2SQD_QP");
        }
    }

    /** False if the device lacks the command: Linux never sends it, and no capability promises it. */
    public boolean triesSqd() {
        try {
            rig.firmware.run(new Rts2sqdQpIn().allocate().qpn(number));
            return true;
        } catch (Refusal refusal) {
            if (refusal.status() != CommandStatus.BAD_OP_ERR) {
                throw refusal;
            }
            return false;
        }
    }

    /** Also starts the driver's counters again. */
    public RigQp toReset() {
        rig.firmware.run(new Qp2rstIn().allocate().qpn(number));
        sq.producer = 0;
        rq.producer = 0;
        sq.writeRecord();
        rq.writeRecord();
        return this;
    }

    public void destroy() {
        rig.firmware.run(new DestroyQpIn().allocate().qpn(number));
    }

    public QpContext query() {
        return rig.firmware
                .run(new QueryQpIn().allocate().qpn(number), new QueryQpOut())
                .qpc();
    }

    public void expectState(int state) {
        same("the QP's state", QpState.nameOf(state), QpState.nameOf(query().state()));
    }

    /** Takes the next CQE, which must be this QP's, for the WQE with this counter. */
    public Cqe next(int opcode, int counter) {
        Cqe cqe = cq.next(opcode);
        same("the CQE's qpn", number, cqe.qpn());
        same("the CQE's wqe_counter", counter, cqe.wqeCounter());
        return cqe;
    }

    public Cqe completes(int counter) {
        return next(CqeOpcode.REQ, counter);
    }

    /** Runs a signalled WQE, which must complete. */
    public Cqe succeeds(RawWqe wqe) {
        Cqe cqe = completes(sq.run(wqe));
        same("the CQE's s_wqe_opcode", wqe.control.opcode(), cqe.sWqeOpcode());
        return cqe;
    }

    /** Runs a WQE, which must fail with this syndrome. */
    public ErrorCqe fails(RawWqe wqe, int syndrome) {
        ErrorCqe cqe = fails(sq.run(wqe), syndrome);
        same("the error CQE's s_wqe_opcode", wqe.control.opcode(), cqe.sWqeOpcode());
        return cqe;
    }

    /** Runs a WQE, which must fail with one of these syndromes. */
    public void failsWithAny(RawWqe wqe, List<Integer> syndromes) {
        int seen = RigCq.asError(next(CqeOpcode.REQ_ERR, sq.run(wqe))).syndrome();
        Expect.that(
                syndromes.contains(seen),
                "the CQE's syndrome is " + CqeSyndrome.nameOf(seen) + ", expected one of "
                        + syndromes.stream().map(CqeSyndrome::nameOf).toList());
    }

    public ErrorCqe fails(int counter, int syndrome) {
        return error(next(CqeOpcode.REQ_ERR, counter), syndrome);
    }

    /** Takes the CQE of a message of this length. */
    public Cqe receives(int opcode, int counter, int length) {
        Cqe cqe = next(opcode, counter);
        same("the CQE's byte_cnt", length, cqe.byteCnt());
        return cqe;
    }

    public ErrorCqe receiveFails(int counter, int syndrome) {
        return error(next(CqeOpcode.RESP_ERR, counter), syndrome);
    }

    private static ErrorCqe error(Cqe cqe, int syndrome) {
        ErrorCqe error = RigCq.asError(cqe);
        same("the CQE's syndrome", CqeSyndrome.nameOf(syndrome), CqeSyndrome.nameOf(error.syndrome()));
        return error;
    }
}
