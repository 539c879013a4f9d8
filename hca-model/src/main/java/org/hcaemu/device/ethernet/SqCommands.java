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
import org.hcaemu.device.memory.Placements;
import org.hcaemu.device.queue.CompletionQueues;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.device.queue.SendRings;
import org.hcaemu.device.queue.Uars;
import org.hcaemu.prm.ethernet.CreateSqIn;
import org.hcaemu.prm.ethernet.CreateSqOut;
import org.hcaemu.prm.ethernet.DestroySqIn;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.ethernet.ModifySqIn;
import org.hcaemu.prm.ethernet.QuerySqIn;
import org.hcaemu.prm.ethernet.QuerySqOut;
import org.hcaemu.prm.ethernet.SqChange;
import org.hcaemu.prm.ethernet.SqContext;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.prm.wqe.WorkQueue;
import org.hcaemu.prm.wqe.WqType;

/** The commands for SQs. */
final class SqCommands {
    private static final int LOG_WQEBB = 6;

    private final Engine engine;
    private final EventQueues eqs;
    private final ObjectTable<Sq> sqs;
    private final ObjectTable<Tis> tises;
    private final Domains domains;
    private final Placements placements;
    private final Uars uars;
    private final CompletionQueues cqs;
    private final SendRings rings;
    private final Transmitter transmitter;
    private final RateLimits rates;

    SqCommands(
            Engine engine,
            EventQueues eqs,
            ObjectTable<Sq> sqs,
            ObjectTable<Tis> tises,
            Domains domains,
            Placements placements,
            Uars uars,
            CompletionQueues cqs,
            SendRings rings,
            Transmitter transmitter,
            RateLimits rates) {
        this.engine = engine;
        this.eqs = eqs;
        this.sqs = sqs;
        this.tises = tises;
        this.domains = domains;
        this.placements = placements;
        this.uars = uars;
        this.cqs = cqs;
        this.rings = rings;
        this.transmitter = transmitter;
        this.rates = rates;
    }

    void addTo(CommandTable commands) {
        commands.add(CreateSqIn.OPCODE, this::createSq);
        commands.add(ModifySqIn.OPCODE, this::modifySq);
        commands.add(QuerySqIn.OPCODE, this::querySq);
        commands.add(
                DestroySqIn.OPCODE,
                c -> sqs.remove(c, c.input(new DestroySqIn()).sqn()).close());
    }

    private void createSq(Command command) {
        SqContext given = command.input(new CreateSqIn()).ctx();
        CreateSqOut out = command.output(new CreateSqOut());
        WorkQueue wq = given.wq();
        requireSound(given);
        rates.requireUsable(command, given.packetPacingRateLimitIndex());
        CompletionRing cq = cqs.resource(command, given.cqn());
        Tis tis = given.tisLstSz() == 0 ? null : tises.resource(command, given.tisNum0());
        DeviceObject pd = domains.pds().resource(command, wq.pd());
        DeviceObject uar = uars.resource(command, wq.uarPage());
        Placement ring = placements.ringOf(command, wq);
        Placement record = placements.doorbellRecordOf(command, wq);
        int domain = tis == null ? Receiver.FROM_OUTSIDE : tis.context.transportDomain();
        Sq sq = sqs.add(command, new Sq(engine, eqs, transmitter, given, cq, domain, rates), ring.listBytes());
        Stream.of(cq, tis, pd, uar, ring.umem(), record.umem()).forEach(sq::hold);
        // Bit 2 of the address is ignored: OpenBSD gives that of the send counter itself.
        long recordAddress = record.address() & -QpDoorbellRecord.SIZE;
        sq.place(rings, new RingMap(ring.pages(), wq.logWqSz(), LOG_WQEBB), recordAddress);
        out.sqn(sq.number());
    }

    private static void requireSound(SqContext given) {
        WorkQueue wq = given.wq();
        EthernetQueue.requireNew(given.state(), given.tsFormat());
        CommandFailure.requireRange("min_wqe_inline_mode", given.minWqeInlineMode(), 0, InlineMode.TCP_UDP);
        CommandFailure.requireRange("tis_lst_sz", given.tisLstSz(), 0, 1);
        CommandFailure.requireRange("wq_type", wq.wqType(), WqType.CYCLIC, WqType.CYCLIC);
        CommandFailure.requireRange("log_wq_stride", wq.logWqStride(), LOG_WQEBB, LOG_WQEBB);
        CommandFailure.requireRange("log_wq_sz", wq.logWqSz(), 0, Limits.LOG_WQ_SIZE);
    }

    private void modifySq(Command command) {
        ModifySqIn in = command.input(new ModifySqIn());
        Sq sq = sqs.target(command, in.sqn());
        sq.requireTransition(in.sqState(), in.ctx().state());
        CommandFailure.refuseIf((in.modifyBitmask() & ~SqChange.RATE_LIMIT) != 0, "this modify_bitmask");
        if (in.modifyBitmask() != 0) {
            CommandFailure.refuseIf(in.ctx().state() != EthernetQueueState.RDY, "a new rate in a state other than RDY");
            rates.requireUsable(command, in.ctx().packetPacingRateLimitIndex());
            sq.pace(in.ctx().packetPacingRateLimitIndex());
        }
        sq.moveTo(in.ctx().state(), "");
    }

    private void querySq(Command command) {
        Sq sq = sqs.target(command, command.input(new QuerySqIn()).sqn());
        command.output(new QuerySqOut()).sqContext().copy(sq.query());
    }
}
