package org.hcaemu.device.queue;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.RingMap;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.Placement;
import org.hcaemu.device.memory.Placements;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CqModifyField;
import org.hcaemu.prm.cq.CqPeriodMode;
import org.hcaemu.prm.cq.CqResizeField;
import org.hcaemu.prm.cq.CqStatus;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.Cqe128;
import org.hcaemu.prm.cq.CqeSize;
import org.hcaemu.prm.cq.CreateCqIn;
import org.hcaemu.prm.cq.CreateCqOut;
import org.hcaemu.prm.cq.DestroyCqIn;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.cq.ModifyCqIn;
import org.hcaemu.prm.cq.ModifyCqOpMod;
import org.hcaemu.prm.cq.QueryCqIn;
import org.hcaemu.prm.cq.QueryCqOut;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.QueueDestroyed;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Topic;

/** The table of CQs, its commands, and the one entry in which all CQEs are put together. */
public final class CompletionQueues {
    private static final int FIRST_NUMBER = 0x400;
    private static final int SYNDROME_MISSING = 0x1d7771;
    private static final int SYNDROME_IN_USE = 0x1870ad;
    private static final int LOG_CQE = 6;
    private static final int UNUSED_MINI_CQE_FORMAT = 2;
    private static final int RESIZABLE =
            CqResizeField.LOG_CQ_SIZE | CqResizeField.PAGE_OFFSET | CqResizeField.LOG_PAGE_SIZE;
    private static final int MODIFIABLE = CqModifyField.CQ_PERIOD
            | CqModifyField.CQ_MAX_COUNT
            | CqModifyField.OI
            | CqModifyField.C_EQN
            | CqModifyField.CQ_PERIOD_MODE;

    final UnsafeBuffer entry = new UnsafeBuffer(new byte[Cqe128.SIZE]);
    final Cqe cqe = new Cqe().wrap(entry, Cqe128.CQE_OFFSET);
    final ErrorCqe error = new ErrorCqe().wrap(entry, Cqe128.CQE_OFFSET);

    final EventQueues eqs;
    final HeldCompletions held;
    final ObjectTable<CompletionRing> table;

    private final Engine engine;
    private final Inventory inventory;
    private final Placements placements;
    private final Uars uars;

    public CompletionQueues(
            Engine engine,
            Inventory inventory,
            CommandTable commands,
            Placements placements,
            Uars uars,
            EventQueues eqs) {
        this.engine = engine;
        this.inventory = inventory;
        this.placements = placements;
        this.uars = uars;
        this.eqs = eqs;
        held = new HeldCompletions(engine, this);
        table = inventory.table("CQ", FIRST_NUMBER, Limits.numbers(FIRST_NUMBER, Limits.LOG_CQS));
        table.syndromes(SYNDROME_MISSING, SYNDROME_IN_USE);
        commands.add(CreateCqIn.OPCODE, this::create);
        commands.add(DestroyCqIn.OPCODE, this::destroy);
        commands.add(QueryCqIn.OPCODE, this::query);
        commands.add(ModifyCqIn.OPCODE, this::modify);
    }

    /** The CQ that a command names for a new queue. */
    public CompletionRing resource(Command command, int cqn) {
        return table.resource(command, cqn);
    }

    /** Writes any CQEs that are held back: drivers rely on a command coming after all earlier completions. */
    public void settle() {
        held.release();
    }

    private void create(Command command) {
        CreateCqIn in = command.input(new CreateCqIn());
        CreateCqOut out = command.output(new CreateCqOut());
        CqContext context = in.cqContext();
        CommandFailure.requireRange("cqe_sz", context.cqeSz(), CqeSize.BYTES_64, CqeSize.BYTES_128_PADDED);
        CommandFailure.requireRange("cq_period_mode", context.cqPeriodMode(), 0, CqPeriodMode.START_FROM_CQE);
        CommandFailure.refuseIf(context.miniCqeResFormat() == UNUSED_MINI_CQE_FORMAT, "mini_cqe_res_format 2");
        CommandFailure.refuseIf(
                context.cqeCompEn() && context.cqeSz() != CqeSize.BYTES_64, "compression of 128-byte CQEs");
        CommandFailure.refuseIf(context.cqeCompEn() && context.cc(), "compression on a collapsed CQ");
        DeviceObject uar = uars.resource(command, context.uarPage());
        EventQueue eq = eqs.table.resource(command, context.cEqnOrApuElement());
        int logStride = logStride(context);
        Placement buffer = place(command, context, in.cqUmemValid(), in.cqUmemId(), in.cqUmemOffset());
        Placement record =
                placements.doorbellRecord(command, context.dbrAddr(), context.dbrUmemValid(), context.dbrUmemId());
        RingMap ring = new RingMap(buffer.pages(), context.logCqSize(), logStride);
        CompletionRing cq = new CompletionRing(engine, this, context, ring, record.address(), eq);
        table.add(command, cq, buffer.listBytes());
        cq.hold(uar);
        cq.hold(eq);
        cq.keep(buffer.umem());
        cq.hold(record.umem());
        out.cqn(cq.number());
        announce(cq, false);
    }

    private static int logStride(CqContext context) {
        return context.cqeSz() == CqeSize.BYTES_64 ? LOG_CQE : LOG_CQE + 1;
    }

    /** CREATE_CQ and MODIFY_CQ have their page lists in the same place. */
    private Placement place(Command command, CqContext context, boolean inUmem, int umemId, long umemOffset) {
        CommandFailure.requireRange("log_cq_size", context.logCqSize(), 0, Limits.LOG_CQ_SIZE);
        long bytes = 1L << (context.logCqSize() + logStride(context));
        return inUmem
                ? placements.inUmem(command, umemId, umemOffset, bytes)
                : placements.inPages(
                        command, CreateCqIn.PAS_OFFSET, context.logPageSize(), context.pageOffset(), bytes);
    }

    private void announce(CompletionRing cq, boolean resized) {
        if (engine.trace().wants(Topic.STATE)) {
            engine.trace().emit(new QueueCreated(QueueKind.CQ, cq.number(), cq.ring, cq.doorbellRecord(), resized));
        }
    }

    private void destroy(Command command) {
        CompletionRing cq =
                table.remove(command, command.input(new DestroyCqIn()).cqn());
        cq.stop();
        if (engine.trace().wants(Topic.STATE)) {
            engine.trace().emit(new QueueDestroyed(QueueKind.CQ, cq.number()));
        }
    }

    private void query(Command command) {
        CompletionRing cq = table.target(command, command.input(new QueryCqIn()).cqn());
        command.output(new QueryCqOut(), cq.ring.pages()).cqContext().copy(cq.query());
    }

    private void modify(Command command) {
        ModifyCqIn in = command.input(new ModifyCqIn());
        CompletionRing cq = table.target(command, in.cqn());
        switch (command.opMod()) {
            case ModifyCqOpMod.MODIFY_CQ ->
                change(command, cq, in.modifyFieldSelectResizeFieldSelect(), in.cqContext());
            case ModifyCqOpMod.RESIZE_CQ -> resize(command, cq, in);
            default -> throw CommandFailure.badOpMod(command.opMod());
        }
    }

    private void change(Command command, CompletionRing cq, int fields, CqContext wanted) {
        CommandFailure.refuseIf((fields & ~MODIFIABLE) != 0, "a bit of modify_field_select");
        CommandFailure.requireRange("cq_period_mode", wanted.cqPeriodMode(), 0, CqPeriodMode.START_FROM_CQE);
        if ((fields & CqModifyField.C_EQN) != 0) {
            EventQueue eq = eqs.table.resource(command, wanted.cEqnOrApuElement());
            cq.holdInstead(cq.eq, eq);
            cq.eq = eq;
            cq.context.cEqnOrApuElement(eq.number());
        }
        if ((fields & CqModifyField.CQ_PERIOD) != 0) {
            cq.context.cqPeriod(wanted.cqPeriod());
        }
        if ((fields & CqModifyField.CQ_MAX_COUNT) != 0) {
            cq.context.cqMaxCount(wanted.cqMaxCount());
        }
        if ((fields & CqModifyField.OI) != 0) {
            cq.context.oi(wanted.oi());
        }
        if ((fields & CqModifyField.CQ_PERIOD_MODE) != 0) {
            cq.context.cqPeriodMode(wanted.cqPeriodMode());
        }
    }

    private void resize(Command command, CompletionRing cq, ModifyCqIn in) {
        int fields = in.modifyFieldSelectResizeFieldSelect();
        CqContext wanted = in.cqContext();
        CqContext resized = new CqContext().allocate().copy(cq.context);
        resized.logCqSize(((fields & CqResizeField.LOG_CQ_SIZE) != 0 ? wanted : resized).logCqSize())
                .pageOffset(((fields & CqResizeField.PAGE_OFFSET) != 0 ? wanted : resized).pageOffset())
                .logPageSize(((fields & CqResizeField.LOG_PAGE_SIZE) != 0 ? wanted : resized).logPageSize());
        CommandFailure.refuseIf((fields & ~RESIZABLE) != 0, "a bit of resize_field_select");
        CommandFailure.refuseIf(resized.cc(), "resizing a collapsed CQ");
        if (resized.status() != CqStatus.OK) {
            throw CommandFailure.of(CommandStatus.BAD_RES_STATE_ERR, "CQ 0x%x has failed", cq.number());
        }
        Placement buffer = place(command, resized, in.cqUmemValid(), in.cqUmemId(), in.cqUmemOffset());
        int entries = Math.min(cq.ring.entries(), 1 << resized.logCqSize());
        if (!resized.oi() && cq.unread() >= entries) {
            throw CommandFailure.of(
                    CommandStatus.BAD_SIZE_OUTS_CQES_ERR,
                    "%d unread CQEs and the resize CQE do not fit in %d entries",
                    cq.unread(),
                    entries);
        }
        long growth = Math.max(0, buffer.listBytes() - (long) cq.ring.pages().pageCount() * Long.BYTES);
        inventory.requireRoom(growth);
        inventory.charge(cq, growth);
        cq.keep(buffer.umem());
        cq.context.copy(resized);
        cq.resize(new RingMap(buffer.pages(), resized.logCqSize(), logStride(resized)));
        announce(cq, true);
    }
}
