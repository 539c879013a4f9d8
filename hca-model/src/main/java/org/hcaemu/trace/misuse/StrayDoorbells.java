package org.hcaemu.trace.misuse;

import java.util.List;
import org.hcaemu.prm.cq.CqArmDoorbell;
import org.hcaemu.prm.wqe.SendDoorbell;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.DoorbellIgnored;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.QueueKind;
import org.jspecify.annotations.Nullable;

/** Explains doorbells that reached no queue. One for a queue that is gone is no mistake, as doorbells can come late. */
final class StrayDoorbells {
    private StrayDoorbells() {}

    private static @Nullable WatchedSendQueue holderOf(WatchedQueues queues, SendDoorbell doorbell) {
        WatchedSendQueue queue = queues.send(doorbell.qpn());
        return queue != null && queue.holds(doorbell.wqeIndex()) ? queue : null;
    }

    static void judge(WatchedQueues queues, DoorbellIgnored ignored) {
        boolean send = ignored.kind() == QueueKind.SEND;
        WatchedSendQueue named = send ? queues.send(ignored.number()) : null;
        if (named != null) {
            named.onStrayDoorbell(ignored);
        } else if (send || (ignored.kind() == QueueKind.CQ && queues.cq(ignored.number()) == null)) {
            for (Bytes swapped : Swaps.ofDoorbell(ignored.doorbell())) {
                WatchedQueue meant = send
                        ? holderOf(queues, new SendDoorbell().wrap(swapped.buffer(), 0))
                        : queues.cq(
                                new CqArmDoorbell().wrap(swapped.buffer(), 0).cqn());
                if (meant != null) {
                    Event.Part doorbell =
                            new Event.Part(send ? SendDoorbell.layout() : CqArmDoorbell.layout(), ignored.doorbell());
                    String seen = "doorbell " + ignored.doorbell() + " names queue " + Witness.hex(ignored.number())
                            + ", which does not exist; swapped it is " + swapped;
                    meant.derail(Rule.BYTE_ORDER, seen, List.of(doorbell));
                    return;
                }
            }
        }
    }
}
