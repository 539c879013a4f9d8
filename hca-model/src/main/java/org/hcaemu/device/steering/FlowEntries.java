package org.hcaemu.device.steering;

import java.util.ArrayList;
import java.util.stream.IntStream;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.steering.AllocFlowCounterIn;
import org.hcaemu.prm.steering.AllocFlowCounterOut;
import org.hcaemu.prm.steering.DeallocFlowCounterIn;
import org.hcaemu.prm.steering.DeleteFteIn;
import org.hcaemu.prm.steering.FlowAction;
import org.hcaemu.prm.steering.FlowContext;
import org.hcaemu.prm.steering.FlowCounterList;
import org.hcaemu.prm.steering.FlowDestination;
import org.hcaemu.prm.steering.FlowDestinationType;
import org.hcaemu.prm.steering.FlowEntryChange;
import org.hcaemu.prm.steering.FlowTableType;
import org.hcaemu.prm.steering.MatchParameters;
import org.hcaemu.prm.steering.QueryFlowCounterIn;
import org.hcaemu.prm.steering.QueryFlowCounterOut;
import org.hcaemu.prm.steering.QueryFteIn;
import org.hcaemu.prm.steering.QueryFteOut;
import org.hcaemu.prm.steering.SetFteIn;
import org.hcaemu.prm.steering.TrafficCounter;

/** The commands for flow entries and their counters. */
final class FlowEntries<D extends DeviceObject> {
    static final int LOG_DESTINATIONS = 6;
    static final int LOG_COUNTERS_PER_ENTRY = 3;
    static final int COUNTERS = (1 << 24) - 2;
    static final int LOG_COUNTERS_PER_QUERY = 15;

    private static final int MODIFY = 1;
    private static final int ALL_CHANGES = (2 << FlowEntryChange.FLOW_COUNTERS) - 1;
    private static final int FATES = FlowAction.ALLOW | FlowAction.DROP | FlowAction.FWD_DEST;

    private final FlowTables<D> tables;
    private final ObjectTable<D> tirs;
    private final ObjectTable<SteeringEntry<D>> entries;
    private final ObjectTable<SteeringCounter> counters;

    FlowEntries(Inventory inventory, CommandTable commands, FlowTables<D> tables, ObjectTable<D> tirs) {
        this.tables = tables;
        this.tirs = tirs;
        entries = inventory.table("flow entry", 1, Limits.numbers(1, FlowTables.LOG_TABLE_SIZE));
        counters = inventory.table("flow counter", 1, COUNTERS);
        commands.add(SetFteIn.OPCODE, this::set);
        commands.add(QueryFteIn.OPCODE, this::query);
        commands.add(DeleteFteIn.OPCODE, this::delete);
        commands.add(AllocFlowCounterIn.OPCODE, this::allocateCounter);
        commands.add(QueryFlowCounterIn.OPCODE, this::queryCounters);
        commands.add(
                DeallocFlowCounterIn.OPCODE,
                c -> counters.remove(c, c.input(new DeallocFlowCounterIn()).flowCounterId()));
    }

    /** A change makes a new entry and swaps it in, so that a refused one changes nothing. */
    private void set(Command command) {
        SetFteIn in = command.input(new SetFteIn());
        if (command.opMod() > MODIFY) {
            throw CommandFailure.badOpMod(command.opMod());
        }
        SteeringTable<D> table = tables.table(command, in.tableType(), in.tableId());
        SteeringEntry<D> old = command.opMod() == MODIFY ? existing(table, in.flowIndex()) : null;
        SteeringEntry<D> entry = old == null ? fresh(command, table, in) : copyOf(old);
        change(command, entry, in.flowContext(), old == null ? ALL_CHANGES : in.modifyEnableMask());
        requireSoundAction(entry);
        entries.add(command, entry, (long) Long.BYTES * (entry.key.words.length + entry.tirs.size()));
        entry.hold(entry.group);
        entry.hold(entry.nextTable);
        entry.tirs.forEach(entry::hold);
        entry.counters.forEach(entry::hold);
        if (old != null) {
            remove(command, old);
        }
        entry.group.add(entry);
    }

    private SteeringEntry<D> existing(SteeringTable<D> table, long index) {
        SteeringEntry<D> entry = table.entries.get((int) index);
        if (entry == null) {
            throw CommandFailure.of(
                    CommandStatus.BAD_RES_STATE_ERR, "flow table 0x%x has no entry %d", table.number(), index);
        }
        return entry;
    }

    private SteeringEntry<D> fresh(Command command, SteeringTable<D> table, SetFteIn in) {
        SteeringGroup<D> group = tables.group(command, table, in.flowContext().groupId());
        CommandFailure.requireRange("flow_index", in.flowIndex(), group.start, group.end);
        int index = (int) in.flowIndex();
        if (table.entries.containsKey(index)) {
            throw CommandFailure.of(
                    CommandStatus.BAD_RES_STATE_ERR, "flow table 0x%x already has entry %d", table.number(), index);
        }
        MatchParameters value = in.flowContext().matchValue();
        group.mask.requireCovers(value);
        return new SteeringEntry<>(group, index, group.mask.apply(value, group.mask.newKey()));
    }

    private SteeringEntry<D> copyOf(SteeringEntry<D> old) {
        SteeringEntry<D> entry = new SteeringEntry<>(old.group, old.index, old.key);
        entry.action = old.action;
        entry.flowTag = old.flowTag;
        entry.tirs = old.tirs;
        entry.nextTable = old.nextTable;
        entry.counters = old.counters;
        return entry;
    }

    private void change(Command command, SteeringEntry<D> entry, FlowContext context, int changes) {
        int destinations = context.destinationListSize();
        int counterCount = context.flowCounterListSize();
        CommandFailure.requireRange("modify_enable_mask", changes, 0, ALL_CHANGES);
        CommandFailure.requireRange("destination_list_size", destinations, 0, 1 << LOG_DESTINATIONS);
        CommandFailure.requireRange("flow_counter_list_size", counterCount, 0, 1 << LOG_COUNTERS_PER_ENTRY);
        // The input may end after the first dword of its last destination, which holds the type and the number.
        int length = SetFteIn.SIZE + (destinations + counterCount) * FlowDestination.SIZE;
        command.requireInput(length - Integer.BYTES);
        command.extendedInput(length);
        if ((changes >> FlowEntryChange.ACTION & 1) != 0) {
            entry.action = context.action();
        }
        if ((changes >> FlowEntryChange.FLOW_TAG & 1) != 0) {
            entry.flowTag = context.flowTag();
        }
        if ((changes >> FlowEntryChange.DESTINATION_LIST & 1) != 0) {
            entry.tirs = new ArrayList<>(destinations);
            entry.nextTable = null;
            for (int i = 0; i < destinations; i++) {
                addDestination(command, entry, context.destination(i));
            }
        }
        if ((changes >> FlowEntryChange.FLOW_COUNTERS & 1) != 0) {
            entry.counters = IntStream.range(destinations, destinations + counterCount)
                    .mapToObj(i ->
                            counters.resource(command, counterAt(context, i).flowCounterId()))
                    .toList();
        }
    }

    private static FlowCounterList counterAt(FlowContext context, int place) {
        return new FlowCounterList()
                .wrap(context.buffer(), context.destination(place).offset());
    }

    private void addDestination(Command command, SteeringEntry<D> entry, FlowDestination destination) {
        SteeringTable<D> table = entry.group.table;
        if (destination.destinationType() == FlowDestinationType.FLOW_TABLE) {
            CommandFailure.refuseIf(entry.nextTable != null, "forwarding to two tables");
            entry.nextTable = table.requireLeadsTo(tables.tables.resource(command, destination.destinationId()));
        } else if (destination.destinationType() == FlowDestinationType.TIR && table.type == FlowTableType.NIC_RX) {
            entry.tirs.add(tirs.resource(command, destination.destinationId()));
        } else {
            throw CommandFailure.badParameter(
                    "destination_type %d is not supported in this table", destination.destinationType());
        }
    }

    private static void requireSoundAction(SteeringEntry<?> entry) {
        if ((entry.action & ~(FATES | FlowAction.COUNT)) != 0 || Integer.bitCount(entry.action & FATES) != 1) {
            throw CommandFailure.badParameter(
                    "action 0x%x is not one of ALLOW, DROP and FWD_DEST, with or without COUNT", entry.action);
        }
        if (entry.does(FlowAction.FWD_DEST) && entry.tirs.isEmpty() && entry.nextTable == null) {
            throw CommandFailure.badParameter("the action FWD_DEST has no destination");
        }
        if (entry.does(FlowAction.COUNT) && entry.counters.isEmpty()) {
            throw CommandFailure.badParameter("the action COUNT has no counter");
        }
    }

    private void query(Command command) {
        QueryFteIn in = command.input(new QueryFteIn());
        SteeringEntry<D> entry = existing(tables.table(command, in.tableType(), in.tableId()), in.flowIndex());
        int listBytes = (entry.tirs.size() + 1 + entry.counters.size()) * FlowDestination.SIZE;
        FlowContext context = command.output(new QueryFteOut(), listBytes).flowContext();
        context.groupId(entry.group.number()).flowTag(entry.flowTag).action(entry.action);
        entry.group.mask.expand(entry.key, context.matchValue());
        int place = 0;
        for (D tir : entry.tirs) {
            context.destination(place++)
                    .destinationType(FlowDestinationType.TIR)
                    .destinationId(tir.number());
        }
        if (entry.nextTable != null) {
            context.destination(place++)
                    .destinationType(FlowDestinationType.FLOW_TABLE)
                    .destinationId(entry.nextTable.number());
        }
        context.destinationListSize(place).flowCounterListSize(entry.counters.size());
        for (SteeringCounter counter : entry.counters) {
            counterAt(context, place++).flowCounterId(counter.number());
        }
    }

    private void delete(Command command) {
        DeleteFteIn in = command.input(new DeleteFteIn());
        remove(command, existing(tables.table(command, in.tableType(), in.tableId()), in.flowIndex()));
    }

    private void remove(Command command, SteeringEntry<D> entry) {
        entry.group.remove(entries.remove(command, entry.number()));
    }

    private void allocateCounter(Command command) {

        command.output(new AllocFlowCounterOut())
                .flowCounterId(counters.add(command, new SteeringCounter()).number());
    }

    /** Linux reads ranges with holes in them, and a hole reads as zero. */
    private void queryCounters(Command command) {
        QueryFlowCounterIn in = command.input(new QueryFlowCounterIn());
        CommandFailure.requireRange("num_of_counters", in.numOfCounters(), 0, 1 << LOG_COUNTERS_PER_QUERY);
        int count = Math.max(1, in.numOfCounters());
        QueryFlowCounterOut out = command.output(new QueryFlowCounterOut(), count * TrafficCounter.SIZE);
        for (int i = 0; i < count; i++) {
            SteeringCounter counter = in.numOfCounters() == 0
                    ? counters.target(command, in.flowCounterId())
                    : counters.find(in.flowCounterId() + i);
            if (counter != null) {
                out.flowStatistics(i).packets(counter.packets).octets(counter.octets);
                if (in.clearField()) {
                    counter.packets = 0;
                    counter.octets = 0;
                }
            }
        }
    }
}
