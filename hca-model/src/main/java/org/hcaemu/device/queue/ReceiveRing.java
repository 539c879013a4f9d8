package org.hcaemu.device.queue;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.RingMap;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.SpecialKeys;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.NextSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.QueueDestroyed;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.WqeFetched;

/** A ring of receive WQEs, cyclic or linked. It has no doorbell: the record is read when a WQE is needed. */
public final class ReceiveRing {
    /** How a ring's WQEs start and follow each other. */
    public enum Form {
        /** Data segments alone, in the ring's order. */
        CYCLIC,
        /** A next segment first, which is skipped, as on a cyclic striding ring. */
        CYCLIC_WITH_NEXT,
        /** A next segment first, which names the WQE that follows. The list starts at index 0. */
        LINKED
    }

    /** The buffer and flyweights that all receive rings of a device share. */
    static final class Scratch {
        final UnsafeBuffer wqe = new UnsafeBuffer(new byte[1 << Limits.LOG_RECEIVE_WQE_BYTES]);
        final NextSegment next = new NextSegment().wrap(wqe, 0);
        final DataSegment data = new DataSegment();
    }

    private final Engine engine;
    private final Uars uars;
    private final QueueKind kind;
    private final int number;
    private final RingMap ring;
    private final long doorbellRecord;
    private final Form form;
    private boolean open;
    private int posted;
    private int taken;
    private int head;

    /** A WQE may have at most {@code 1 << Limits.LOG_RECEIVE_WQE_BYTES} bytes. */
    public ReceiveRing(
            Engine engine, Uars uars, QueueKind kind, int number, RingMap ring, long doorbellRecord, Form form) {
        this.engine = engine;
        this.uars = uars;
        this.kind = kind;
        this.number = number;
        this.ring = ring;
        this.doorbellRecord = doorbellRecord;
        this.form = form;
    }

    /** Starts from counter 0. Call it when the queue leaves its reset state. */
    public void open() {
        open = true;
        if (engine.trace().wants(Topic.STATE)) {
            engine.trace().emit(new QueueCreated(kind, number, ring, doorbellRecord, false));
        }
    }

    /** Forgets all WQEs, if the ring is open. Call it when the queue is reset or destroyed. */
    public void close() {
        if (open && engine.trace().wants(Topic.STATE)) {
            engine.trace().emit(new QueueDestroyed(kind, number));
        }
        open = false;
        posted = 0;
        taken = 0;
        head = 0;
    }

    boolean isOpen() {
        return open;
    }

    public boolean hasNext() {
        return taken != posted || available() > 0;
    }

    /** The WQEs that are posted and not taken, by the doorbell record now. */
    public int available() {
        long word = engine.memory().readDword(doorbellRecord + QpDoorbellRecord.RECEIVE_COUNTER_OFFSET);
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

    /** Takes the next WQE, which there must be. */
    public void take(ReceiveWqe wqe) {
        Scratch scratch = uars.receiveScratch;
        int stride = ring.stride();
        wqe.counter = form == Form.LINKED ? head : taken;
        wqe.data.clear();
        wqe.readable = ring.read(engine.memory(), wqe.counter, scratch.wqe, 0, stride);
        taken = Wrapping.to16(taken + 1);
        if (!wqe.readable) {
            return;
        }
        head = ring.index(scratch.next.nextWqeIndex());
        int first = form == Form.CYCLIC ? 0 : NextSegment.SIZE;
        DataSegment data = scratch.data;

        for (int at = first;
                at < stride && data.wrap(scratch.wqe, at).lkey() != SpecialKeys.TERMINATOR;
                at += DataSegment.SIZE) {
            wqe.data.add(data.lkey(), data.addr(), SendWqe.lengthOf(data));
        }
        if (engine.trace().wants(Topic.WQE)) {
            int format = form == Form.CYCLIC ? WqeFetched.CYCLIC : WqeFetched.LINKED;
            engine.trace()
                    .emit(new WqeFetched(kind, number, wqe.counter, format, Bytes.copyOf(scratch.wqe, 0, stride)));
        }
    }
}
