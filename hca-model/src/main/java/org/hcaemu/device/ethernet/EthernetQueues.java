package org.hcaemu.device.ethernet;

import java.util.stream.Stream;
import org.hcaemu.bus.RingMap;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.Placement;
import org.hcaemu.device.port.VportCounters;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.Queues;
import org.hcaemu.device.queue.ReceivePool;
import org.hcaemu.device.queue.ReceiveRing;
import org.hcaemu.device.queue.SharedReceiveQueues;
import org.hcaemu.prm.ethernet.CreateRqIn;
import org.hcaemu.prm.ethernet.CreateRqOut;
import org.hcaemu.prm.ethernet.CreateSqIn;
import org.hcaemu.prm.ethernet.CreateSqOut;
import org.hcaemu.prm.ethernet.DestroyRqIn;
import org.hcaemu.prm.ethernet.DestroySqIn;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.ethernet.ModifyRqIn;
import org.hcaemu.prm.ethernet.ModifySqIn;
import org.hcaemu.prm.ethernet.QueryRqIn;
import org.hcaemu.prm.ethernet.QueryRqOut;
import org.hcaemu.prm.ethernet.QuerySqIn;
import org.hcaemu.prm.ethernet.QuerySqOut;
import org.hcaemu.prm.ethernet.RqChange;
import org.hcaemu.prm.ethernet.RqContext;
import org.hcaemu.prm.ethernet.RqMemoryType;
import org.hcaemu.prm.ethernet.SqContext;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.prm.wqe.WorkQueue;
import org.hcaemu.prm.wqe.WqType;
import org.hcaemu.trace.QueueKind;

/** The commands for SQs and RQs. */
final class EthernetQueues {
    private static final int LOG_WQEBB = 6;
    private static final int RQ_CHANGES = RqChange.VSD | RqChange.SCATTER_FCS | RqChange.RQ_COUNTER_SET_ID;

    /** What a queue holds beside its ring's pages: its flyweights, and the CQEs of a compressed run. */
    private static final int RQ_BYTES = 2048;

    private final Engine engine;
    private final Domains domains;
    private final Queues queues;
    private final ObjectTable<Sq> sqs;
    private final ObjectTable<Rq> rqs;
    private final ObjectTable<Tis> tises;
    private final Transmitter transmitter;
    private final VportCounters counters;

    EthernetQueues(
            Engine engine,
            Domains domains,
            Queues queues,
            ObjectTable<Sq> sqs,
            ObjectTable<Rq> rqs,
            ObjectTable<Tis> tises,
            Transmitter transmitter,
            VportCounters counters) {
        this.engine = engine;
        this.domains = domains;
        this.queues = queues;
        this.sqs = sqs;
        this.rqs = rqs;
        this.tises = tises;
        this.transmitter = transmitter;
        this.counters = counters;
    }

    void addTo(CommandTable commands) {
        commands.add(CreateSqIn.OPCODE, this::createSq);
        commands.add(ModifySqIn.OPCODE, this::modifySq);
        commands.add(QuerySqIn.OPCODE, this::querySq);
        commands.add(
                DestroySqIn.OPCODE,
                c -> sqs.remove(c, c.input(new DestroySqIn()).sqn()).close());
        commands.add(CreateRqIn.OPCODE, this::createRq);
        commands.add(ModifyRqIn.OPCODE, this::modifyRq);
        commands.add(QueryRqIn.OPCODE, this::queryRq);
        commands.add(
                DestroyRqIn.OPCODE,
                c -> rqs.remove(c, c.input(new DestroyRqIn()).rqn()).close());
    }

    private void createSq(Command command) {
        SqContext given = command.input(new CreateSqIn()).ctx();
        CreateSqOut out = command.output(new CreateSqOut());
        WorkQueue wq = given.wq();
        requireSound(given);
        CompletionRing cq = queues.cqs().resource(command, given.cqn());
        Tis tis = given.tisLstSz() == 0 ? null : tises.resource(command, given.tisNum0());
        DeviceObject pd = domains.pds().resource(command, wq.pd());
        DeviceObject uar = queues.uars().resource(command, wq.uarPage());
        Placement ring = queues.placements().ringOf(command, wq);
        Placement record = queues.placements().doorbellRecordOf(command, wq);
        int domain = tis == null ? Receiver.FROM_OUTSIDE : tis.context.transportDomain();
        Sq sq = sqs.add(command, new Sq(engine, queues, transmitter, given, cq, domain), ring.listBytes());
        Stream.of(cq, tis, pd, uar, ring.umem(), record.umem()).forEach(sq::hold);
        // Bit 2 of the address is ignored: OpenBSD gives that of the send counter itself.
        long recordAddress = record.address() & -QpDoorbellRecord.SIZE;
        sq.place(queues.uars(), new RingMap(ring.pages(), wq.logWqSz(), LOG_WQEBB), recordAddress);
        out.sqn(sq.number());
    }

    private static void requireSound(SqContext given) {
        WorkQueue wq = given.wq();
        requireNew(given.state(), given.hairpin(), given.tsFormat());
        CommandFailure.refuseIf(wq.cdSlave(), "cd_slave");
        CommandFailure.refuseIf(given.cdMaster(), "cd_master");
        CommandFailure.refuseIf(given.allowSwp(), "allow_swp");
        CommandFailure.refuseIf(wq.wqSignature(), "wq_signature");
        CommandFailure.refuseIf(given.qosQueueGroupId() != 0, "a scheduling group");
        CommandFailure.refuseIf(given.packetPacingRateLimitIndex() != 0, "a rate limit");
        CommandFailure.refuseIf(given.tsCqeToDestCqn() != 0, "ts_cqe_to_dest_cqn");
        CommandFailure.requireRange("min_wqe_inline_mode", given.minWqeInlineMode(), 0, InlineMode.TCP_UDP);
        CommandFailure.requireRange("tis_lst_sz", given.tisLstSz(), 0, 1);
        CommandFailure.requireRange("wq_type", wq.wqType(), WqType.CYCLIC, WqType.CYCLIC);
        CommandFailure.requireRange("log_wq_stride", wq.logWqStride(), LOG_WQEBB, LOG_WQEBB);
        CommandFailure.requireRange("log_wq_sz", wq.logWqSz(), 0, Limits.LOG_WQ_SIZE);
    }

    private static void requireNew(int state, boolean hairpin, int timestampFormat) {
        CommandFailure.refuseIf(state != EthernetQueueState.RST, "creating a queue in a state other than RST");
        CommandFailure.refuseIf(hairpin, "hairpin");
        CommandFailure.requireRange("ts_format", timestampFormat, 0, 1);
    }

    private void modifySq(Command command) {
        ModifySqIn in = command.input(new ModifySqIn());
        Sq sq = sqs.target(command, in.sqn());
        CommandFailure.refuseIf(in.modifyBitmask() != 0, "a rate limit or a scheduling group");
        sq.requireTransition(in.sqState(), in.ctx().state());
        sq.moveTo(in.ctx().state(), "");
    }

    private void querySq(Command command) {
        Sq sq = sqs.target(command, command.input(new QuerySqIn()).sqn());
        command.output(new QuerySqOut()).sqContext().copy(sq.query());
    }

    private void createRq(Command command) {
        RqContext given = command.input(new CreateRqIn()).ctx();
        CreateRqOut out = command.output(new CreateRqOut());
        requireNew(given.state(), given.hairpin(), given.tsFormat());
        CommandFailure.refuseIf(given.delayDropEn(), "delay_drop_en");
        CommandFailure.requireRange("mem_rq_type", given.memRqType(), RqMemoryType.INLINE, RqMemoryType.RMP);
        CompletionRing cq = queues.cqs().resource(command, given.cqn());
        Rq rq = new Rq(engine, queues, counters, given, cq, queues.counters().resource(command, given.counterSetId()));
        if (given.memRqType() == RqMemoryType.INLINE) {
            addWithRing(command, rq, given.wq());
        } else {
            ReceivePool pool = queues.srqs().resource(command, given.rmpn());
            CommandFailure.refuseIf(pool.xrc() != null, "an XRC SRQ in place of an RMP");
            rqs.add(command, rq, RQ_BYTES).hold(pool);
            rq.share(pool);
        }
        rq.hold(cq);
        out.rqn(rq.number());
    }

    private void addWithRing(Command command, Rq rq, WorkQueue wq) {
        CommandFailure.refuseIf(wq.cdSlave(), "cd_slave");
        CommandFailure.refuseIf(wq.wqSignature(), "wq_signature");
        CommandFailure.refuseIf(wq.lwm() != 0, "a limit event on an RQ");
        SharedReceiveQueues.checkGeometry(wq.logWqSz(), wq.logWqStride());
        ReceiveRing.Form form = SharedReceiveQueues.formOf(wq, true);
        // Linux's RQ for dropping frames names no PD. No key belongs to PD 0.
        DeviceObject pd = wq.pd() == 0 ? null : domains.pds().resource(command, wq.pd());
        Placement ring = queues.placements().ringOf(command, wq);
        Placement record = queues.placements().doorbellRecordOf(command, wq);
        rqs.add(command, rq, RQ_BYTES + ring.listBytes());
        Stream.of(pd, ring.umem(), record.umem()).forEach(rq::hold);
        RingMap map = new RingMap(ring.pages(), wq.logWqSz(), wq.logWqStride());
        rq.place(new ReceiveRing(
                engine, queues.uars(), QueueKind.ETHERNET_RECEIVE, rq.number(), map, record.address(), form));
    }

    private void modifyRq(Command command) {
        ModifyRqIn in = command.input(new ModifyRqIn());
        Rq rq = rqs.target(command, in.rqn());
        RqContext given = in.ctx();
        long changes = in.modifyBitmask();
        if ((changes & ~RQ_CHANGES) != 0) {
            throw CommandFailure.badParameter("modify_bitmask 0x%x has bits that are not supported", changes);
        }
        rq.requireTransition(in.rqState(), given.state());
        if ((changes & RqChange.RQ_COUNTER_SET_ID) != 0) {
            rq.counterSet = queues.counters().resource(command, given.counterSetId());
            rq.context.counterSetId(given.counterSetId());
        }
        if ((changes & RqChange.VSD) != 0) {
            rq.context.vsd(given.vsd());
        }
        if ((changes & RqChange.SCATTER_FCS) != 0) {
            rq.context.scatterFcs(given.scatterFcs());
        }
        rq.moveTo(given.state(), "");
    }

    private void queryRq(Command command) {
        Rq rq = rqs.target(command, command.input(new QueryRqIn()).rqn());
        command.output(new QueryRqOut()).rqContext().copy(rq.query());
    }
}
