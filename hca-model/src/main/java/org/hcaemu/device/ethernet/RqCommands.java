package org.hcaemu.device.ethernet;

import java.util.stream.Stream;
import org.hcaemu.bus.RingMap;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.memory.Placement;
import org.hcaemu.device.memory.Placements;
import org.hcaemu.device.port.VportCounters;
import org.hcaemu.device.queue.CompletionQueues;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.CounterSets;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.device.queue.ReceivePool;
import org.hcaemu.device.queue.ReceiveRing;
import org.hcaemu.device.queue.ReceiveRings;
import org.hcaemu.device.queue.SharedReceiveQueues;
import org.hcaemu.prm.ethernet.CreateRqIn;
import org.hcaemu.prm.ethernet.CreateRqOut;
import org.hcaemu.prm.ethernet.DestroyRqIn;
import org.hcaemu.prm.ethernet.ModifyRqIn;
import org.hcaemu.prm.ethernet.QueryRqIn;
import org.hcaemu.prm.ethernet.QueryRqOut;
import org.hcaemu.prm.ethernet.RqChange;
import org.hcaemu.prm.ethernet.RqContext;
import org.hcaemu.prm.ethernet.RqMemoryType;
import org.hcaemu.prm.wqe.WorkQueue;
import org.hcaemu.trace.QueueKind;

/** The commands for RQs. */
final class RqCommands {
    private static final int RQ_CHANGES = RqChange.VSD | RqChange.SCATTER_FCS | RqChange.RQ_COUNTER_SET_ID;
    /** What a queue holds beside its ring's pages: its flyweights, and the CQEs of a compressed run. */
    private static final int RQ_BYTES = 2048;

    private final Engine engine;
    private final EventQueues eqs;
    private final ObjectTable<Rq> rqs;
    private final Domains domains;
    private final Placements placements;
    private final CompletionQueues cqs;
    private final SharedReceiveQueues srqs;
    private final CounterSets counterSets;
    private final ReceiveRings rings;
    private final VportCounters counters;

    RqCommands(
            Engine engine,
            EventQueues eqs,
            ObjectTable<Rq> rqs,
            Domains domains,
            Placements placements,
            CompletionQueues cqs,
            SharedReceiveQueues srqs,
            CounterSets counterSets,
            ReceiveRings rings,
            VportCounters counters) {
        this.engine = engine;
        this.eqs = eqs;
        this.rqs = rqs;
        this.domains = domains;
        this.placements = placements;
        this.cqs = cqs;
        this.srqs = srqs;
        this.counterSets = counterSets;
        this.rings = rings;
        this.counters = counters;
    }

    void addTo(CommandTable commands) {
        commands.add(CreateRqIn.OPCODE, this::createRq);
        commands.add(ModifyRqIn.OPCODE, this::modifyRq);
        commands.add(QueryRqIn.OPCODE, this::queryRq);
        commands.add(
                DestroyRqIn.OPCODE,
                c -> rqs.remove(c, c.input(new DestroyRqIn()).rqn()).close());
    }

    private void createRq(Command command) {
        RqContext given = command.input(new CreateRqIn()).ctx();
        CreateRqOut out = command.output(new CreateRqOut());
        EthernetQueue.requireNew(given.state(), given.tsFormat());
        CommandFailure.requireRange("mem_rq_type", given.memRqType(), RqMemoryType.INLINE, RqMemoryType.RMP);
        CompletionRing cq = cqs.resource(command, given.cqn());
        Rq rq = new Rq(
                engine, eqs, rings.newWqe(), counters, given, cq, counterSets.resource(command, given.counterSetId()));
        if (given.memRqType() == RqMemoryType.INLINE) {
            addWithRing(command, rq, given.wq());
        } else {
            ReceivePool pool = srqs.resource(command, given.rmpn());
            CommandFailure.refuseIf(pool.xrc() != null, "an XRC SRQ in place of an RMP");
            rqs.add(command, rq, RQ_BYTES).hold(pool);
            rq.share(pool);
        }
        rq.hold(cq);
        out.rqn(rq.number());
    }

    private void addWithRing(Command command, Rq rq, WorkQueue wq) {
        SharedReceiveQueues.checkGeometry(wq.logWqSz(), wq.logWqStride());
        ReceiveRing.Form form = SharedReceiveQueues.formOf(wq, true);
        // Linux's RQ for dropping frames names no PD. No key belongs to PD 0.
        DeviceObject pd = wq.pd() == 0 ? null : domains.pds().resource(command, wq.pd());
        Placement ring = placements.ringOf(command, wq);
        Placement record = placements.doorbellRecordOf(command, wq);
        rqs.add(command, rq, RQ_BYTES + ring.listBytes());
        Stream.of(pd, ring.umem(), record.umem()).forEach(rq::hold);
        RingMap map = new RingMap(ring.pages(), wq.logWqSz(), wq.logWqStride());
        KeyUser owner = new KeyUser(QueueKind.ETHERNET_RECEIVE, rq.number(), wq.pd(), rq.context.rlky());
        rq.place(rings.create(owner, map, record.address(), form));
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
            rq.counterSet = counterSets.resource(command, given.counterSetId());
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
