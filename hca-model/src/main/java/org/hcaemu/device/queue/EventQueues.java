package org.hcaemu.device.queue;

import java.util.Arrays;
import org.hcaemu.bus.Interrupts;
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
import org.hcaemu.prm.eq.CreateEqIn;
import org.hcaemu.prm.eq.CreateEqOut;
import org.hcaemu.prm.eq.DestroyEqIn;
import org.hcaemu.prm.eq.EqContext;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventQueueType;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.eq.FirmwareEvent;
import org.hcaemu.prm.eq.GenEqeIn;
import org.hcaemu.prm.eq.PortChange;
import org.hcaemu.prm.eq.QueryEqIn;
import org.hcaemu.prm.eq.QueryEqOut;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.QueueDestroyed;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Topic;

/** The table of EQs and its commands. An asynchronous event goes to each EQ whose mask has its type. */
public final class EventQueues {
    private static final int FIRST_NUMBER = 0x10;
    private static final int LOG_STRIDE = 6;

    public final PageFaults pageFaults;

    final ObjectTable<EventQueue> table;

    private final Engine engine;
    private final Interrupts interrupts;
    private final Placements placements;
    private final Uars uars;
    private final Eqe eqe = new Eqe().allocate();
    private EventQueue[] all = {};

    public EventQueues(
            Engine engine,
            Interrupts interrupts,
            Inventory inventory,
            CommandTable commands,
            Placements placements,
            Uars uars) {
        this.engine = engine;
        this.interrupts = interrupts;
        this.placements = placements;
        this.uars = uars;
        table = inventory.table("EQ", FIRST_NUMBER, 1 << Limits.LOG_EQS);
        commands.add(CreateEqIn.OPCODE, this::create);
        commands.add(DestroyEqIn.OPCODE, this::destroy);
        commands.add(QueryEqIn.OPCODE, this::query);
        commands.add(GenEqeIn.OPCODE, this::generate);
        pageFaults = new PageFaults(engine.trace(), this, commands);
    }

    public boolean anyTakes(int eventType) {
        for (EventQueue eq : all) {
            if (eq.takes(eventType)) {
                return true;
            }
        }
        return false;
    }

    public void commandsCompleted(int slots) {
        begin(EventType.CMD).command().commandCompletionVector(slots);
        deliver();
    }

    /** An event of a QP, SQ, RQ or SRQ; the queue's type is an {@link EventQueueType}. */
    public void queueEvent(int eventType, int queueType, int number) {
        begin(eventType).queue().type(queueType).qpnRqnSqn(number);
        deliver();
    }

    /** An event that only a DC target has. */
    public void dctEvent(int eventType, int number) {
        begin(eventType).dct().dctNumber(number);
        deliver();
    }

    /** An event with a {@link PortChange} as its sub-type. */
    public void portChanged(int change) {
        begin(EventType.PORT_CHANGE).eventSubType(change).port().portNum(1);
        deliver();
    }

    /** An event with a {@link FirmwareEvent} as its sub-type. Only that of a reset has a step. */
    public void firmwareEvent(int eventType, int subType, int step) {
        begin(eventType).eventSubType(subType).reset().syncRstState(step);
        deliver();
    }

    void cqFailed(int cqn, int syndrome) {
        begin(EventType.CQ_ERROR).cqError().cqn(cqn).syndrome(syndrome);
        deliver();
    }

    void completion(EventQueue eq, int cqn) {
        begin(EventType.COMP).completion().cqNumber(cqn);
        eq.write(eqe);
    }

    Eqe begin(int eventType) {
        return eqe.clear().eventType(eventType);
    }

    void deliver() {
        for (EventQueue eq : all) {
            if (eq.takes(eqe.eventType())) {
                eq.write(eqe);
            }
        }
    }

    private void create(Command command) {
        CreateEqIn in = command.input(new CreateEqIn());
        CreateEqOut out = command.output(new CreateEqOut());
        EqContext context = in.eqContextEntry();
        CommandFailure.requireRange("log_eq_size", context.logEqSize(), 0, Limits.LOG_EQ_SIZE);
        CommandFailure.requireRange("intr", context.intr(), 0, Limits.MSIX_VECTORS - 1);
        DeviceObject uar = uars.resource(command, context.uarPage());
        long bytes = (long) Eqe.SIZE << context.logEqSize();
        Placement placement =
                placements.inPages(command, CreateEqIn.PAS_OFFSET, context.logPageSize(), context.pageOffset(), bytes);
        long[] mask = new long[CreateEqIn.EVENT_BITMASK_COUNT];
        Arrays.setAll(mask, in::eventBitmask);
        RingMap ring = new RingMap(placement.pages(), context.logEqSize(), LOG_STRIDE);
        EventQueue eq =
                table.add(command, new EventQueue(engine, interrupts, context, ring, mask), placement.listBytes());
        eq.hold(uar);
        all = table.all().toArray(new EventQueue[0]);
        out.eqNumber(eq.number());
        if (engine.trace().wants(Topic.STATE)) {
            engine.trace().emit(new QueueCreated(QueueKind.EQ, eq.number(), ring, 0, false));
        }
    }

    private void destroy(Command command) {
        EventQueue eq = table.remove(command, command.input(new DestroyEqIn()).eqNumber());
        all = table.all().toArray(new EventQueue[0]);
        if (engine.trace().wants(Topic.STATE)) {
            engine.trace().emit(new QueueDestroyed(QueueKind.EQ, eq.number()));
        }
    }

    private void query(Command command) {
        EventQueue eq = table.target(command, command.input(new QueryEqIn()).eqNumber());
        QueryEqOut out = command.output(new QueryEqOut(), eq.ring.pages());
        out.eventBitmask(eq.mask[0]).eqContextEntry().copy(eq.query());
    }

    private void generate(Command command) {
        GenEqeIn in = command.input(new GenEqeIn());
        table.target(command, in.eqNumber()).write(eqe.copy(in.eqe()));
    }
}
