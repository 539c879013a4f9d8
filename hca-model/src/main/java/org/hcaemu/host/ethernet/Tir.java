package org.hcaemu.host.ethernet;

import java.util.List;
import org.hcaemu.host.Checks;
import org.hcaemu.host.CommandException;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.ethernet.CreateRqtIn;
import org.hcaemu.prm.ethernet.CreateRqtOut;
import org.hcaemu.prm.ethernet.CreateTirIn;
import org.hcaemu.prm.ethernet.CreateTirOut;
import org.hcaemu.prm.ethernet.DestroyRqtIn;
import org.hcaemu.prm.ethernet.DestroyTirIn;
import org.hcaemu.prm.ethernet.ModifyRqtIn;
import org.hcaemu.prm.ethernet.RqNum;
import org.hcaemu.prm.ethernet.RqtContext;
import org.hcaemu.prm.ethernet.TirContext;
import org.hcaemu.prm.ethernet.TirDispatch;

/** Where flow entries forward to: one RQ, or an indirection table of them, which the TIR owns. */
public final class Tir extends NicObject {
    private static final int NO_TABLE = -1;

    private final int table;

    Tir(Nic nic, TirOptions options) {
        super(nic, NicObject.Kind.TIR);
        CreateTirIn in = new CreateTirIn().allocate().opcode(CreateTirIn.OPCODE);
        TirContext context = in.ctx().copy(options.context).transportDomain(nic.domainNumber(options.domain));
        if (context.dispType() == TirDispatch.DIRECT) {
            table = NO_TABLE;
            context.inlineRqn(options.queues.get(0).numberIn(nic));
        } else {
            CreateRqtIn create = withEntries(new CreateRqtIn(), options.queues).opcode(CreateRqtIn.OPCODE);
            list(create.rqtContext().rqtMaxSize(largestTable()), options.queues);
            table = nic.run(create, new CreateRqtOut()).rqtn();
            context.indirectTable(table);
        }
        try {
            opened(nic.run(in, new CreateTirOut()).tirn());
        } catch (CommandException e) {
            destroyTable();
            throw e;
        }
    }

    /** Replaces the RQs of a TIR that spreads frames. */
    public void spreadOver(List<RawReceiveQueue> queues) {
        requireOpen();
        if (table == NO_TABLE) {
            throw new IllegalStateException(this + " delivers to one RQ");
        }
        ModifyRqtIn in = withEntries(new ModifyRqtIn(), queues)
                .opcode(ModifyRqtIn.OPCODE)
                .rqtn(table);
        in.bitmask().rqnList(true);
        list(in.ctx(), queues);
        nic.run(in);
    }

    private int largestTable() {
        return 1 << nic.driver().capabilities().logMaxRqtSize();
    }

    private int sizeFor(List<RawReceiveQueue> queues) {
        return 1 << Ring.logOf(Checks.within("the number of RQs", queues.size(), 1, largestTable()));
    }

    private <T extends Flyweight<T>> T withEntries(T input, List<RawReceiveQueue> queues) {
        return CommandChannel.withTail(input, sizeFor(queues) * RqNum.SIZE);
    }

    private void list(RqtContext context, List<RawReceiveQueue> queues) {
        context.rqtActualSize(sizeFor(queues));
        for (int i = 0; i < context.rqtActualSize(); i++) {
            context.rqNum(i).rqNum(queues.get(i % queues.size()).numberIn(nic));
        }
    }

    @Override
    void destroy() {
        nic.run(new DestroyTirIn().allocate().opcode(DestroyTirIn.OPCODE).tirn(number()));
        destroyTable();
    }

    private void destroyTable() {
        if (table != NO_TABLE) {
            nic.run(new DestroyRqtIn().allocate().opcode(DestroyRqtIn.OPCODE).rqtn(table));
        }
    }
}
