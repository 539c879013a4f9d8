package org.hcaemu.device.queue;

import org.hcaemu.bus.RingMap;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.memory.Placement;
import org.hcaemu.device.memory.Placements;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.CommandStatus;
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
import org.hcaemu.prm.wqe.WorkQueue;
import org.hcaemu.prm.wqe.WqType;
import org.hcaemu.prm.wqe.XrcSrqContext;
import org.hcaemu.trace.QueueKind;
import org.jspecify.annotations.Nullable;

/** The commands of RMPs and XRC SRQs. Linux keeps them and XRQs in one table, so all share their numbers. */
public final class SharedReceiveQueues {
    private static final int FIRST_NUMBER = 0x20;
    private static final int LOG_UNIT = 4;
    private static final int ARM_XRC = 1;

    private final ReceiveRings rings;
    private final Domains domains;
    private final Placements placements;

    final CompletionQueues cqs;
    private final ObjectTable<ReceivePool> table;

    public SharedReceiveQueues(
            Inventory inventory,
            CommandTable commands,
            Domains domains,
            Placements placements,
            ReceiveRings rings,
            CompletionQueues cqs) {
        this.domains = domains;
        this.placements = placements;
        this.rings = rings;
        this.cqs = cqs;
        table = inventory.tableForPeers("SRQ", FIRST_NUMBER, 1 << Limits.LOG_SRQS);
        commands.add(CreateRmpIn.OPCODE, this::createRmp);
        commands.add(ModifyRmpIn.OPCODE, this::modifyRmp);
        commands.add(QueryRmpIn.OPCODE, this::queryRmp);
        commands.add(
                DestroyRmpIn.OPCODE, c -> destroy(c, c.input(new DestroyRmpIn()).rmpn(), RmpContext.class));
        commands.add(CreateXrcSrqIn.OPCODE, this::createXrc);
        commands.add(ArmXrcSrqIn.OPCODE, this::armXrc);
        commands.add(QueryXrcSrqIn.OPCODE, this::queryXrc);
        commands.add(
                DestroyXrcSrqIn.OPCODE,
                c -> destroy(c, c.input(new DestroyXrcSrqIn()).xrcSrqn(), XrcSrqContext.class));
    }

    /** The pool that a command names for a new queue. */
    public ReceivePool resource(Command command, int number) {
        return table.resource(command, number);
    }

    public @Nullable ReceivePool find(int number) {
        return table.find(number);
    }

    /** The form of the ring of a {@code wq} context. */
    public static ReceiveRing.Form formOf(WorkQueue wq, boolean basicCyclic) {
        return switch (wq.wqType()) {
            case WqType.LINKED_LIST, WqType.LINKED_LIST_STRIDING_RQ -> ReceiveRing.Form.LINKED;
            case WqType.CYCLIC -> basicCyclic ? ReceiveRing.Form.CYCLIC : ReceiveRing.Form.CYCLIC_WITH_NEXT;
            case WqType.CYCLIC_STRIDING_RQ -> ReceiveRing.Form.CYCLIC_WITH_NEXT;
            default -> throw CommandFailure.badParameter("wq_type %d is not supported", wq.wqType());
        };
    }

    /** Refuses a receive ring that is too large, or whose WQEs are. */
    public static void checkGeometry(int logSize, int logStride) {
        CommandFailure.requireRange("the log of the receive ring's size", logSize, 0, Limits.LOG_WQ_SIZE);
        CommandFailure.requireRange(
                "the log of a receive WQE's bytes", logStride, LOG_UNIT, Limits.LOG_RECEIVE_WQE_BYTES);
    }

    private void createRmp(Command command) {
        RmpContext context = command.input(new CreateRmpIn()).ctx();
        CreateRmpOut out = command.output(new CreateRmpOut());
        CommandFailure.requireRange("state", context.state(), RmpState.RDY, RmpState.RDY);
        RmpContext kept = new RmpContext().allocate().copy(context);
        out.rmpn(create(command, kept, context.wq(), context.basicCyclicRcvWqe(), false)
                .number());
    }

    /** Adds a pool whose ring is described by a {@code wq} context in a command. */
    ReceivePool create(Command command, Flyweight<?> kept, WorkQueue wq, boolean basicCyclic, boolean rlky) {
        CommandFailure.requireRange("wq_type", wq.wqType(), WqType.LINKED_LIST, WqType.CYCLIC);
        checkGeometry(wq.logWqSz(), wq.logWqStride());
        DeviceObject pd = domains.pds().resource(command, wq.pd());
        Placement buffer = placements.ringOf(command, wq);
        Placement record = placements.doorbellRecordOf(command, wq);
        ReceivePool pool = add(command, kept, buffer, record, pd);
        pool.limit = wq.lwm();
        RingMap ring = new RingMap(buffer.pages(), wq.logWqSz(), wq.logWqStride());
        open(pool, ring, record, formOf(wq, basicCyclic), pd, rlky);
        return pool;
    }

    private void createXrc(Command command) {
        CreateXrcSrqIn in = command.input(new CreateXrcSrqIn());
        CreateXrcSrqOut out = command.output(new CreateXrcSrqOut());
        XrcSrqContext context = in.xrcSrqContextEntry();
        int logStride = context.logRqStride() + LOG_UNIT;
        checkGeometry(context.logXrcSrqSize(), logStride);
        DeviceObject pd = domains.pds().resource(command, context.pd());
        DeviceObject xrcd = domains.xrcds().resource(command, context.xrcd());
        CompletionRing cq = cqs.resource(command, context.cqn());
        long bytes = 1L << (context.logXrcSrqSize() + logStride);
        Placement buffer = placements.inPages(
                command, CreateXrcSrqIn.PAS_OFFSET, context.logPageSize(), context.pageOffset(), bytes);
        Placement record = placements.doorbellRecord(command, context.dbrAddr(), false, 0);
        int userIndex = context.userIndexEqualXrcSrqn() ? UserIndex.NONE : context.userIndex();
        ReceivePool pool = add(command, new XrcSrqContext().allocate().copy(context), buffer, record, pd);
        pool.serve(xrcd.number(), cq, userIndex);
        pool.hold(xrcd);
        pool.hold(cq);
        pool.limit = context.lwm();
        RingMap ring = new RingMap(buffer.pages(), context.logXrcSrqSize(), logStride);
        open(pool, ring, record, ReceiveRing.Form.LINKED, pd, context.rlky());
        out.xrcSrqn(pool.number());
    }

    private ReceivePool add(
            Command command, Flyweight<?> context, Placement buffer, Placement record, DeviceObject pd) {

        ReceivePool pool = table.add(command, new ReceivePool(cqs.eqs, context), buffer.listBytes() + context.size());
        pool.hold(pd);
        pool.hold(buffer.umem());
        pool.hold(record.umem());
        return pool;
    }

    private void open(
            ReceivePool pool, RingMap ring, Placement record, ReceiveRing.Form form, DeviceObject pd, boolean rlky) {
        KeyUser owner = new KeyUser(QueueKind.SHARED_RECEIVE, pool.number(), pd.number(), rlky);
        pool.open(rings.create(owner, ring, record.address(), form));
    }

    /** The pool that a command is about, which must have a context of this kind. */
    ReceivePool target(Command command, int number, Class<? extends Flyweight<?>> kind) {
        ReceivePool pool = table.target(command, number);
        if (!kind.isInstance(pool.context)) {
            String found = pool.xrc() != null ? "an XRC SRQ" : pool.tags != null ? "an XRQ" : "an RMP";
            throw CommandFailure.of(CommandStatus.BAD_RES_ERR, "SRQ 0x%x is %s", number, found);
        }
        return pool;
    }

    private void modifyRmp(Command command) {
        ModifyRmpIn in = command.input(new ModifyRmpIn());
        ReceivePool pool = target(command, in.rmpn(), RmpContext.class);
        CommandFailure.requireRange("rmp_state", in.rmpState(), RmpState.RDY, RmpState.RDY);
        CommandFailure.requireRange("state", in.ctx().state(), RmpState.RDY, RmpState.RDY);
        if (in.modifyLwm()) {
            pool.limit = in.ctx().wq().lwm();
        }
    }

    private void armXrc(Command command) {
        ArmXrcSrqIn in = command.input(new ArmXrcSrqIn());
        if (command.opMod() > ARM_XRC) {
            throw CommandFailure.badOpMod(command.opMod());
        }
        target(command, in.xrcSrqn(), XrcSrqContext.class).limit = in.lwm();
    }

    private void queryRmp(Command command) {
        ReceivePool pool = target(command, command.input(new QueryRmpIn()).rmpn(), RmpContext.class);
        RmpContext context = command.output(new QueryRmpOut()).rmpContext();
        pool.describe(context.copy((RmpContext) pool.context).wq());
    }

    private void queryXrc(Command command) {
        ReceivePool pool = target(command, command.input(new QueryXrcSrqIn()).xrcSrqn(), XrcSrqContext.class);
        command.output(new QueryXrcSrqOut())
                .xrcSrqContextEntry()
                .copy(new XrcSrqContext().wrap(pool.context.buffer(), 0))
                .lwm(pool.limit)
                .wqeCnt(pool.ring().taken());
    }

    void destroy(Command command, int number, Class<? extends Flyweight<?>> kind) {
        target(command, number, kind);
        table.remove(command, number).ring().close();
    }
}
