package org.hcaemu.device.queue;

import java.nio.ByteOrder;
import java.util.Arrays;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.engine.Awkwardness;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.qp.AllocQCounterIn;
import org.hcaemu.prm.qp.AllocQCounterOut;
import org.hcaemu.prm.qp.DeallocQCounterIn;
import org.hcaemu.prm.qp.QueryQCounterIn;
import org.hcaemu.prm.qp.QueryQCounterOut;

/** The Q counter sets and their commands. Set 0 always exists. A queue does not keep its set from being freed. */
public final class CounterSets {
    private final ObjectTable<QCounterSet> table;
    private final QCounterSet defaultSet = new QCounterSet();

    public CounterSets(Inventory inventory, CommandTable commands, Awkwardness awkward) {
        // No driver allocates this set, so it may have counted anything.
        for (Field counter : QueryQCounterOut.layout().fields()) {
            if (counter.bitOffset() >= QueryQCounterOut.RX_WRITE_REQUESTS_OFFSET * Byte.SIZE) {
                defaultSet.counters[counter.bitOffset() / Integer.SIZE] = (int) awkward.startOf(Integer.SIZE, 2);
            }
        }
        table = inventory.table("Q counter set", 1, Limits.Q_COUNTER_SETS);
        commands.add(AllocQCounterIn.OPCODE, this::allocate);
        commands.add(
                DeallocQCounterIn.OPCODE,
                c -> table.remove(c, c.input(new DeallocQCounterIn()).counterSetId()));
        commands.add(QueryQCounterIn.OPCODE, this::query);
    }

    /** The set that a command names for a queue. */
    public QCounterSet resource(Command command, int number) {
        return number == 0 ? defaultSet : table.resource(command, number);
    }

    private void allocate(Command command) {
        command.output(new AllocQCounterOut())
                .counterSetId(table.add(command, new QCounterSet()).number());
    }

    private void query(Command command) {
        QueryQCounterIn in = command.input(new QueryQCounterIn());
        QCounterSet set = in.counterSetId() == 0 ? defaultSet : table.target(command, in.counterSetId());
        MutableDirectBuffer out = command.output(new QueryQCounterOut()).mutableBuffer();
        for (int i = 0; i < set.counters.length; i++) {
            out.putInt(i * Integer.BYTES, set.counters[i], ByteOrder.BIG_ENDIAN);
        }
        if (in.clearField()) {
            Arrays.fill(set.counters, 0);
        }
    }
}
