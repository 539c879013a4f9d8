package org.hcaemu.host.ethernet;

import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.prm.steering.DeleteFteIn;
import org.hcaemu.prm.steering.FlowAction;
import org.hcaemu.prm.steering.FlowContext;
import org.hcaemu.prm.steering.FlowCounterList;
import org.hcaemu.prm.steering.FlowDestination;
import org.hcaemu.prm.steering.FlowDestinationType;
import org.hcaemu.prm.steering.FlowEntryChange;
import org.hcaemu.prm.steering.SetFteIn;

/** An entry of a flow table. Its number is its index there. */
public final class FlowEntry extends NicObject {
    private static final int MODIFY = 1;
    private static final int ALL_CHANGES = (2 << FlowEntryChange.FLOW_COUNTERS) - 1;

    final FlowGroup group;
    private boolean closesGroup;

    FlowEntry(FlowGroup group, int index, FlowMatch match, FlowActions actions) {
        super(group.nic, NicObject.Kind.FLOW_ENTRY);
        this.group = group;
        SetFteIn in = command(group, index, actions);
        in.flowContext().matchValue().copy(match.value);
        nic.run(in);
        opened(index);
    }

    /** Changes what the entry does, in one step. */
    public void change(FlowActions actions) {
        nic.run(command(group, numberIn(nic), actions).opMod(MODIFY).modifyEnableMask(ALL_CHANGES));
    }

    FlowEntry closingItsGroup() {
        closesGroup = true;
        return this;
    }

    private static SetFteIn command(FlowGroup group, int index, FlowActions actions) {
        int listed = actions.destinations.size() + actions.counters.size();
        SetFteIn in = CommandChannel.withTail(new SetFteIn(), listed * FlowDestination.SIZE)
                .opcode(SetFteIn.OPCODE);
        FlowContext context = in.tableType(group.table.type)
                .tableId(group.table.number())
                .flowIndex(index)
                .flowContext()
                .groupId(group.number())
                .flowTag(actions.tag)
                .action(actions.fate | (actions.counters.isEmpty() ? 0 : FlowAction.COUNT))
                .destinationListSize(actions.destinations.size())
                .flowCounterListSize(actions.counters.size());
        int place = 0;
        for (NicObject destination : actions.destinations) {
            context.destination(place++)
                    .destinationType(
                            destination instanceof Tir ? FlowDestinationType.TIR : FlowDestinationType.FLOW_TABLE)
                    .destinationId(destination.numberIn(group.nic));
        }
        for (FlowCounter counter : actions.counters) {
            new FlowCounterList()
                    .wrap(in.buffer(), context.destination(place++).offset())
                    .flowCounterId(counter.numberIn(group.nic));
        }
        return in;
    }

    @Override
    void destroy() {
        DeleteFteIn in = new DeleteFteIn().allocate().opcode(DeleteFteIn.OPCODE);
        nic.run(in.tableType(group.table.type).tableId(group.table.number()).flowIndex(number()));
        group.taken.clear(number() - group.start);
        if (closesGroup) {
            group.close();
        }
    }
}
