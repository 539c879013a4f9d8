package org.hcaemu.host.ethernet;

import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.prm.steering.AllocFlowCounterIn;
import org.hcaemu.prm.steering.AllocFlowCounterOut;
import org.hcaemu.prm.steering.DeallocFlowCounterIn;
import org.hcaemu.prm.steering.QueryFlowCounterIn;
import org.hcaemu.prm.steering.QueryFlowCounterOut;
import org.hcaemu.prm.steering.TrafficCounter;

/** Counts the frames that match the entries that name it. */
public final class FlowCounter extends NicObject {
    FlowCounter(Nic nic) {
        super(nic, NicObject.Kind.FLOW_COUNTER);
        AllocFlowCounterIn in = new AllocFlowCounterIn().allocate().opcode(AllocFlowCounterIn.OPCODE);
        opened(nic.run(in, new AllocFlowCounterOut()).flowCounterId());
    }

    /** The frames and their bytes, FCS included. */
    public TrafficCounter query() {
        QueryFlowCounterIn in = new QueryFlowCounterIn().allocate().opcode(QueryFlowCounterIn.OPCODE);
        QueryFlowCounterOut out = CommandChannel.withTail(new QueryFlowCounterOut(), TrafficCounter.SIZE);
        return nic.run(in.flowCounterId(numberIn(nic)), out).flowStatistics(0);
    }

    @Override
    void destroy() {
        nic.run(new DeallocFlowCounterIn()
                .allocate()
                .opcode(DeallocFlowCounterIn.OPCODE)
                .flowCounterId(number()));
    }
}
