package org.hcaemu.host.ethernet;

import java.util.BitSet;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.prm.steering.CreateFlowGroupIn;
import org.hcaemu.prm.steering.CreateFlowGroupOut;
import org.hcaemu.prm.steering.DestroyFlowGroupIn;
import org.hcaemu.prm.steering.MatchCriteria;
import org.hcaemu.prm.steering.MatchParameters;

/** Entries that compare the same bits. Finding a frame's entry costs the same however many there are. */
public final class FlowGroup extends NicObject {
    final FlowTable table;
    final int start;
    final BitSet taken = new BitSet();

    private final MatchParameters mask = new MatchParameters().allocate();
    private final int size;

    FlowGroup(FlowTable table, FlowMatch fields, int start, int size) {
        super(table.nic, NicObject.Kind.FLOW_GROUP);
        this.table = table;
        this.start = start;
        this.size = size;
        CreateFlowGroupIn in = new CreateFlowGroupIn().allocate().opcode(CreateFlowGroupIn.OPCODE);
        in.tableType(table.type)
                .tableId(table.numberIn(nic))
                .startFlowIndex(start)
                .endFlowIndex(start + size - 1L)
                .matchCriteriaEnable(1 << MatchCriteria.OUTER_HEADERS | 1 << MatchCriteria.MISC_PARAMETERS)
                .matchCriteria()
                .copy(mask.copy(fields.mask));
        opened(nic.run(in, new CreateFlowGroupOut()).groupId());
    }

    /**
     * Adds an entry at the group's first free place.
     *
     * @throws ExhaustedException if there is none
     */
    public FlowEntry add(FlowMatch match, FlowActions actions) {
        requireOpen();
        if (!match.mask.buffer().equals(mask.buffer())) {
            throw new IllegalArgumentException("the entry compares other bits than " + this);
        }
        int place = taken.nextClearBit(0);
        if (place == size) {
            throw new ExhaustedException(
                    ExhaustedException.Resource.FLOW_GROUP, size, this + " is full: it has " + size + " entries");
        }
        FlowEntry entry = new FlowEntry(this, start + place, match, actions);
        taken.set(place);
        return entry;
    }

    @Override
    void destroy() {
        DestroyFlowGroupIn in = new DestroyFlowGroupIn().allocate().opcode(DestroyFlowGroupIn.OPCODE);
        nic.run(in.tableType(table.type).tableId(table.number()).groupId(number()));
    }
}
