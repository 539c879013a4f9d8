package org.hcaemu.device.transport;

import org.hcaemu.device.command.Capabilities;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Umr;
import org.hcaemu.device.queue.SendRings;
import org.hcaemu.device.queue.SendWqe;
import org.jspecify.annotations.Nullable;

/** Makes the requesters of a function, which take turns with one copy of a WQE, and their completers with another. */
final class Requesters {
    private final SendRings rings;
    private final Outbound outbound;
    private final KeyedMemory memory;
    private final LocalChanges changes;
    private final Request sending;
    private final ResponseScatter scatter;

    Requesters(SendRings rings, Outbound outbound, KeyedMemory memory, Umr umr, Capabilities capabilities) {
        this.rings = rings;
        this.outbound = outbound;
        changes = new LocalChanges(umr);
        sending = new Request(new SendWqe(memory));
        sending.wqe.transfer.pageable();
        this.memory = memory;
        scatter = new ResponseScatter(memory, capabilities);
    }

    /** The sending side of a QP that leaves its reset state, or null if neither software nor device sends. */
    @Nullable
    Requester create(Qp qp) {
        return qp.parts.sendRing() == null && qp.context.offloadType() == 0
                ? null
                : new Requester(qp, rings, outbound, memory, changes, sending, scatter);
    }
}
