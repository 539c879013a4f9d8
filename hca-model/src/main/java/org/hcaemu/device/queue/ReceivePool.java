package org.hcaemu.device.queue;

import java.util.Objects;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.eq.EventQueueType;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.wqe.WorkQueue;
import org.jspecify.annotations.Nullable;

/** A shared receive queue: an RMP; an XRC SRQ, which also has a domain and a CQ; or an XRQ, with a CQ and tags. */
public final class ReceivePool extends DeviceObject implements ReceiveSource {
    /** What only an XRC SRQ has. */
    public record Xrc(int domain, Inlet inlet) {}

    /** Its context as it was created, whose class tells its kind. */
    final Flyweight<?> context;

    int limit;

    @Nullable
    TagList tags;

    private final EventQueues eqs;
    private @Nullable Xrc xrc;
    private @Nullable ReceiveRing ring;

    ReceivePool(EventQueues eqs, Flyweight<?> context) {
        this.eqs = eqs;
        this.context = context;
    }

    /** Makes it an XRC SRQ. */
    void serve(int domain, CompletionRing cq, int userIndex) {
        xrc = new Xrc(domain, new Inlet(this, cq, userIndex));
    }

    /** Called once the pool has its number. */
    void open(ReceiveRing opened) {
        ring = opened;
        opened.open();
    }

    ReceiveRing ring() {
        return Objects.requireNonNull(ring);
    }

    /** Its WQEs' keys are checked against the pool's PD, not that of the queue that a message arrives on. */
    @Override
    public KeyUser keyUser() {
        return ring().keyUser();
    }

    @Override
    public int sharedNumber() {
        return number();
    }

    @Override
    public @Nullable TagList tags() {
        return tags;
    }

    /** Brings a copy of its ring's context up to date. */
    void describe(WorkQueue out) {
        ring().available();
        out.lwm(limit).hwCounter(ring().taken()).swCounter(ring().posted());
    }

    public @Nullable Xrc xrc() {
        return xrc;
    }

    @Override
    public boolean isOpen() {
        return ring().isOpen();
    }

    @Override
    public boolean hasNext() {
        return ring().hasNext();
    }

    /** The limit's event fires once, and must then be armed again. */
    @Override
    public void take(ReceiveWqe wqe) {
        ring().take(wqe);
        if (ring().available() < limit) {
            limit = 0;
            eqs.queueEvent(EventType.SRQ_RQ_LIMIT, EventQueueType.QP, number());
        }
    }
}
