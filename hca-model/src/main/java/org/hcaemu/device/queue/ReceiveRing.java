package org.hcaemu.device.queue;

import org.hcaemu.bus.Memory;
import org.hcaemu.bus.RingMap;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.QueueDestroyed;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.jspecify.annotations.Nullable;

/** A ring of receive WQEs, cyclic or linked. It has no doorbell: the record is read when a WQE is needed. */
public final class ReceiveRing implements ReceiveSource {
    /** How a ring's WQEs start and follow each other. */
    public enum Form {
        /** Data segments alone, in the ring's order. */
        CYCLIC,
        /** A next segment first, which is skipped, as on a cyclic striding ring. */
        CYCLIC_WITH_NEXT,
        /** A next segment first, which names the WQE that follows. The list starts at index 0. */
        LINKED
    }

    private final ReceiveRings rings;
    private final KeyUser owner;
    private final RingMap ring;
    private final long doorbellRecord;
    private final Form form;
    private Flushing.@Nullable Watch watch;
    private boolean open;
    private int posted;
    private int taken;
    private int head;

    ReceiveRing(ReceiveRings rings, KeyUser owner, RingMap ring, long doorbellRecord, Form form) {
        this.rings = rings;
        this.owner = owner;
        this.ring = ring;
        this.doorbellRecord = doorbellRecord;
        this.form = form;
    }

    /** Starts from counter 0. Call it when the queue leaves its reset state. */
    public void open() {
        open = true;
        Trace trace = rings.engine.trace();
        if (trace.wants(Topic.STATE)) {
            trace.emit(new QueueCreated(owner.kind(), owner.number(), ring, doorbellRecord, false));
        }
    }

    /** Forgets all WQEs, if the ring is open. Call it when the queue is reset or destroyed. */
    public void close() {
        Trace trace = rings.engine.trace();
        if (open && trace.wants(Topic.STATE)) {
            trace.emit(new QueueDestroyed(owner.kind(), owner.number()));
        }
        if (watch != null) {
            rings.flushing.forget(watch);
            watch = null;
        }
        open = false;
        posted = 0;
        taken = 0;
        head = 0;
    }

    /** The queue has failed: until the ring is closed, this task is woken whenever WQEs are posted. */
    public void flushWith(Task flusher) {
        watch = rings.flushing.watch(this, doorbellRecord + QpDoorbellRecord.RECEIVE_COUNTER_OFFSET, flusher);
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public boolean hasNext() {
        return taken != posted || available() > 0;
    }

    /** The WQEs that are posted and not taken, by the doorbell record now. */
    public int available() {
        long word = rings.engine.memory().readDword(doorbellRecord + QpDoorbellRecord.RECEIVE_COUNTER_OFFSET);
        if (word != Memory.UNMAPPED) {
            posted = QpDoorbellRecord.receiveCounterIn((int) word);
        }
        return Wrapping.to16(posted - taken);
    }

    public int posted() {
        return posted;
    }

    public int taken() {
        return taken;
    }

    @Override
    public void take(ReceiveWqe wqe) {
        wqe.counter = form == Form.LINKED ? head : taken;
        taken = Wrapping.to16(taken + 1);
        head = rings.read(owner, ring, form, wqe);
    }

    @Override
    public KeyUser keyUser() {
        return owner;
    }

    @Override
    public int sharedNumber() {
        return 0;
    }
}
