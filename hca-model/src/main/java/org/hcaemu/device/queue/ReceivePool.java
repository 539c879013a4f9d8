package org.hcaemu.device.queue;

import java.util.Objects;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.prm.eq.EventQueueType;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/** A shared receive queue: an RMP, or an XRC SRQ, which also has a domain and a CQ of its own. */
public final class ReceivePool extends DeviceObject {
    /** What only an XRC SRQ has. */
    public record Xrc(int domain, CompletionRing cq, int userIndex) {}

    final Bytes context;
    int limit;

    private final EventQueues eqs;
    private final @Nullable Xrc xrc;
    private @Nullable ReceiveRing ring;
    private @Nullable KeyUser keyUser;

    ReceivePool(EventQueues eqs, Bytes context, @Nullable Xrc xrc) {
        this.eqs = eqs;
        this.context = context;
        this.xrc = xrc;
    }

    /** Called once the pool has its number. */
    void open(ReceiveRing opened, KeyUser user) {
        ring = opened;
        keyUser = user;
        opened.open();
    }

    ReceiveRing ring() {
        return Objects.requireNonNull(ring);
    }

    /** Its WQEs' keys are checked against the pool's PD, not that of the queue that a message arrives on. */
    public KeyUser keyUser() {
        return Objects.requireNonNull(keyUser);
    }

    public @Nullable Xrc xrc() {
        return xrc;
    }

    public boolean isOpen() {
        return ring().isOpen();
    }

    public boolean hasNext() {
        return ring().hasNext();
    }

    /** Takes the next WQE, which there must be. The limit's event fires once, and must then be armed again. */
    public void take(ReceiveWqe wqe) {
        ring().take(wqe);
        if (ring().available() < limit) {
            limit = 0;
            eqs.queueEvent(EventType.SRQ_RQ_LIMIT, EventQueueType.QP, number());
        }
    }
}
