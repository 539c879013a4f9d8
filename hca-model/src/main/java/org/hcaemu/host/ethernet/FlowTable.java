package org.hcaemu.host.ethernet;

import org.hcaemu.host.Checks;
import org.hcaemu.prm.steering.CreateFlowTableIn;
import org.hcaemu.prm.steering.CreateFlowTableOut;
import org.hcaemu.prm.steering.DestroyFlowTableIn;
import org.hcaemu.prm.steering.FlowMissAction;
import org.hcaemu.prm.steering.FlowTableChange;
import org.hcaemu.prm.steering.ModifyFlowTableIn;
import org.hcaemu.prm.steering.SetFlowTableRootIn;
import org.jspecify.annotations.Nullable;

/** A flow table. Its groups are tried in the order of their making, and the first entry that matches decides. */
public final class FlowTable extends NicObject {
    private static final int LOG_SIZE = 22;

    final int type;
    private final int level;
    private int used;
    private boolean ownsEntries;

    FlowTable(Nic nic, int type, int level) {
        super(nic, NicObject.Kind.FLOW_TABLE);
        this.type = type;
        this.level = level;
        CreateFlowTableIn in = new CreateFlowTableIn().allocate().opcode(CreateFlowTableIn.OPCODE);
        in.tableType(type).flowTableContext().level(level).logSize(LOG_SIZE);
        opened(nic.run(in, new CreateFlowTableOut()).tableId());
    }

    /** Makes this the first table that frames meet. */
    public FlowTable makeRoot() {
        SetFlowTableRootIn in = new SetFlowTableRootIn().allocate().opcode(SetFlowTableRootIn.OPCODE);
        nic.run(in.tableType(type).tableId(numberIn(nic)));
        return this;
    }

    /** Frames that match no entry go to a table of a higher level; with null, a received one is dropped. */
    public FlowTable onMiss(@Nullable FlowTable next) {
        ModifyFlowTableIn in = new ModifyFlowTableIn().allocate().opcode(ModifyFlowTableIn.OPCODE);
        in.tableType(type).tableId(numberIn(nic)).modifyFieldSelect(FlowTableChange.MISS_TABLE_ID);
        if (next != null) {
            in.flowTableContext().tableMissAction(FlowMissAction.FWD).tableMissId(next.numberIn(nic));
        }
        nic.run(in);
        return this;
    }

    /** Makes room for entries that compare the same bits as {@code fields}, whose values do not matter. */
    public FlowGroup createGroup(FlowMatch fields, int entries) {
        Checks.within("a group's entries", entries, 1, (1 << LOG_SIZE) - used);
        FlowGroup group = new FlowGroup(this, fields, used, entries);
        used += entries;
        return group;
    }

    /** Adds an entry in a group of its own, which goes when the entry does. */
    public FlowEntry add(FlowMatch match, FlowActions actions) {
        FlowGroup group = createGroup(match, 1);
        try {
            return group.add(match, actions).closingItsGroup();
        } catch (RuntimeException e) {
            group.close();
            throw e;
        }
    }

    /** Nobody else holds its entries and groups, so they go with it. */
    FlowTable owningItsEntries() {
        ownsEntries = true;
        return this;
    }

    @Override
    int closingOrder() {
        return level;
    }

    @Override
    void destroy() {
        if (ownsEntries) {
            nic.closeAll(object -> (object instanceof FlowEntry entry ? entry.group : object) instanceof FlowGroup group
                    && group.table == this);
        }
        nic.run(new DestroyFlowTableIn()
                .allocate()
                .opcode(DestroyFlowTableIn.OPCODE)
                .tableType(type)
                .tableId(number()));
    }
}
