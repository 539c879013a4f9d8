package org.hcaemu.device.steering;

import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.steering.CreateFlowGroupIn;
import org.hcaemu.prm.steering.CreateFlowGroupOut;
import org.hcaemu.prm.steering.CreateFlowTableIn;
import org.hcaemu.prm.steering.CreateFlowTableOut;
import org.hcaemu.prm.steering.DestroyFlowGroupIn;
import org.hcaemu.prm.steering.DestroyFlowTableIn;
import org.hcaemu.prm.steering.FlowMissAction;
import org.hcaemu.prm.steering.FlowTableChange;
import org.hcaemu.prm.steering.FlowTableContext;
import org.hcaemu.prm.steering.FlowTableType;
import org.hcaemu.prm.steering.MatchParameters;
import org.hcaemu.prm.steering.ModifyFlowTableIn;
import org.hcaemu.prm.steering.QueryFlowGroupIn;
import org.hcaemu.prm.steering.QueryFlowGroupOut;
import org.hcaemu.prm.steering.QueryFlowTableIn;
import org.hcaemu.prm.steering.QueryFlowTableOut;
import org.hcaemu.prm.steering.SetFlowTableRootIn;
import org.jspecify.annotations.Nullable;

/** The commands for flow tables and their groups. */
final class FlowTables<D extends DeviceObject> {
    static final int LOG_TABLES = 16;
    static final int LOG_TABLE_SIZE = 24;

    /** Each group of each table on a frame's way costs a look-up. */
    private static final int GROUPS_PER_TABLE = 1024;

    private static final int DISCONNECT = 1;

    final ObjectTable<SteeringTable<D>> tables;
    final ObjectTable<SteeringGroup<D>> groups;
    private @Nullable SteeringTable<D> receiveRoot;
    private @Nullable SteeringTable<D> transmitRoot;

    FlowTables(Inventory inventory, CommandTable commands) {
        tables = inventory.table("flow table", 1, 1 << LOG_TABLES);
        groups = inventory.table("flow group", 1, Limits.numbers(1, LOG_TABLE_SIZE));
        commands.add(CreateFlowTableIn.OPCODE, this::create);
        commands.add(ModifyFlowTableIn.OPCODE, this::modify);
        commands.add(QueryFlowTableIn.OPCODE, this::query);
        commands.add(DestroyFlowTableIn.OPCODE, this::destroy);
        commands.add(SetFlowTableRootIn.OPCODE, this::setRoot);
        commands.add(CreateFlowGroupIn.OPCODE, this::createGroup);
        commands.add(QueryFlowGroupIn.OPCODE, this::queryGroup);
        commands.add(DestroyFlowGroupIn.OPCODE, this::destroyGroup);
    }

    @Nullable
    SteeringTable<D> root(int type) {
        return type == FlowTableType.NIC_RX ? receiveRoot : transmitRoot;
    }

    /** The table that a command is about. */
    SteeringTable<D> table(Command command, int type, int id) {
        SteeringTable<D> table = tables.target(command, id);
        if (table.type != type) {
            throw CommandFailure.badParameter("flow table 0x%x has table_type %d, not %d", id, table.type, type);
        }
        return table;
    }

    SteeringGroup<D> group(Command command, SteeringTable<D> table, int id) {
        SteeringGroup<D> group = groups.target(command, id);
        if (group.table != table) {
            throw CommandFailure.badParameter("flow group 0x%x is not in flow table 0x%x", id, table.number());
        }
        return group;
    }

    private void create(Command command) {
        CreateFlowTableIn in = command.input(new CreateFlowTableIn());
        CreateFlowTableOut out = command.output(new CreateFlowTableOut());
        FlowTableContext context = in.flowTableContext();
        if (command.opMod() != 0) {
            throw CommandFailure.badOpMod(command.opMod());
        }
        CommandFailure.requireRange("table_type", in.tableType(), FlowTableType.NIC_RX, FlowTableType.NIC_TX);
        CommandFailure.requireRange("log_size", context.logSize(), 0, LOG_TABLE_SIZE);
        SteeringTable<D> table = new SteeringTable<>(in.tableType(), context.level(), context.logSize());
        SteeringTable<D> onMiss = missTable(command, table, context);
        out.tableId(tables.add(command, table).number());
        table.missTo(onMiss);
    }

    private @Nullable SteeringTable<D> missTable(Command command, SteeringTable<D> table, FlowTableContext context) {
        int action = context.tableMissAction();
        CommandFailure.requireRange("table_miss_action", action, FlowMissAction.DEF, FlowMissAction.FWD);
        return action == FlowMissAction.DEF
                ? null
                : table.requireLeadsTo(tables.resource(command, context.tableMissId()));
    }

    private void modify(Command command) {
        ModifyFlowTableIn in = command.input(new ModifyFlowTableIn());
        CommandFailure.requireRange("modify_field_select", in.modifyFieldSelect(), 0, FlowTableChange.MISS_TABLE_ID);
        SteeringTable<D> table = table(command, in.tableType(), in.tableId());
        if (in.modifyFieldSelect() != 0) {
            table.missTo(missTable(command, table, in.flowTableContext()));
        }
    }

    private void query(Command command) {
        QueryFlowTableIn in = command.input(new QueryFlowTableIn());
        SteeringTable<D> table = table(command, in.tableType(), in.tableId());
        FlowTableContext context = command.output(new QueryFlowTableOut()).flowTableContext();
        context.level(table.level).logSize(table.logSize);
        if (table.onMiss != null) {
            context.tableMissAction(FlowMissAction.FWD).tableMissId(table.onMiss.number());
        }
    }

    /** Linux destroys its last root without disconnecting it first. */
    private void destroy(Command command) {
        DestroyFlowTableIn in = command.input(new DestroyFlowTableIn());
        SteeringTable<D> table = table(command, in.tableType(), in.tableId());
        tables.remove(command, table.number()).missTo(null);
        if (root(table.type) == table) {
            root(table.type, null);
        }
    }

    private void setRoot(Command command) {
        SetFlowTableRootIn in = command.input(new SetFlowTableRootIn());
        if (command.opMod() > DISCONNECT) {
            throw CommandFailure.badOpMod(command.opMod());
        }
        CommandFailure.requireRange("table_type", in.tableType(), FlowTableType.NIC_RX, FlowTableType.NIC_TX);
        root(in.tableType(), command.opMod() == DISCONNECT ? null : table(command, in.tableType(), in.tableId()));
    }

    private void root(int type, @Nullable SteeringTable<D> table) {
        if (type == FlowTableType.NIC_RX) {
            receiveRoot = table;
        } else {
            transmitRoot = table;
        }
    }

    private void createGroup(Command command) {
        CreateFlowGroupIn in = command.input(new CreateFlowGroupIn());
        CreateFlowGroupOut out = command.output(new CreateFlowGroupOut());
        SteeringTable<D> table = table(command, in.tableType(), in.tableId());
        long last = (1L << table.logSize) - 1;
        CommandFailure.requireRange("start_flow_index", in.startFlowIndex(), 0, last);
        CommandFailure.requireRange("end_flow_index", in.endFlowIndex(), in.startFlowIndex(), last);
        if (table.groups.size() == GROUPS_PER_TABLE) {
            throw CommandFailure.of(CommandStatus.LIM_ERR, "a flow table has at most %d groups", GROUPS_PER_TABLE);
        }
        MatchMask mask = new MatchMask(in.matchCriteria(), in.matchCriteriaEnable());
        SteeringGroup<D> group = new SteeringGroup<>(table, (int) in.startFlowIndex(), (int) in.endFlowIndex(), mask);
        int place = 0;
        for (SteeringGroup<D> other : table.groups) {
            if (other.end < group.start) {
                place++;
            } else if (other.start <= group.end) {
                throw CommandFailure.badParameter(
                        "flow group 0x%x already has the indexes %d to %d", other.number(), other.start, other.end);
            }
        }
        out.groupId(groups.add(command, group, MatchParameters.SIZE).number());
        group.hold(table);
        table.groups.add(place, group);
    }

    private void queryGroup(Command command) {
        QueryFlowGroupIn in = command.input(new QueryFlowGroupIn());
        SteeringGroup<D> group = group(command, table(command, in.tableType(), in.tableId()), in.groupId());
        command.output(new QueryFlowGroupOut())
                .startFlowIndex(group.start)
                .endFlowIndex(group.end)
                .matchCriteriaEnable(group.mask.enabled)
                .matchCriteria()
                .copy(group.mask.criteria);
    }

    private void destroyGroup(Command command) {
        DestroyFlowGroupIn in = command.input(new DestroyFlowGroupIn());
        SteeringGroup<D> group = group(command, table(command, in.tableType(), in.tableId()), in.groupId());
        group.table.groups.remove(groups.remove(command, group.number()));
    }
}
