package org.hcaemu.device.ethernet;

import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.prm.ethernet.SelfLoopback;
import org.hcaemu.prm.ethernet.TirContext;

/** A transport interface receive: picks the RQ for each frame that steering hands to it. */
final class ReceiveInterface extends DeviceObject {
    final TirContext context = new TirContext().allocate();

    /** An {@link Rq} or an {@link Rqt}. */
    DeviceObject target;

    ReceiveInterface(TirContext given, DeviceObject target) {
        context.copy(given);
        this.target = target;
    }

    /** Whether it takes a frame that an SQ of this adapter sent. */
    boolean takesLoopedBack(int senderDomain, boolean multicast) {
        return senderDomain != context.transportDomain()
                || (context.selfLbBlock() & (multicast ? SelfLoopback.MULTICAST : SelfLoopback.UNICAST)) != 0;
    }

    /** Chooses the frame's RQ, and leaves its hash in {@code hash}. */
    Rq choose(FrameHeaders frame, ReceiveHash hash) {
        if (target instanceof Rqt table) {
            hash.compute(context, frame);
            return table.choose(hash.value);
        }
        hash.clear();
        return (Rq) target;
    }
}
