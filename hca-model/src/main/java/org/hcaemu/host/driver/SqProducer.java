package org.hcaemu.host.driver;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.host.DoorbellStyle;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.wqe.BlueflameBuffer;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.jspecify.annotations.Nullable;

/** Software's end of a send queue. A post has three steps: the WQE, the doorbell record, the doorbell. */
public final class SqProducer {
    /** The unit of a send queue, in bytes. */
    public static final int WQEBB = 64;

    public static final int LOG_WQEBB = 6;

    /** The unit of a WQE's size, in bytes. */
    public static final int SEGMENT = 16;

    /** What a queue needs once it is used; an idle one does without. */
    private static final class InUse {

        final UnsafeBuffer blueFlame = new UnsafeBuffer(new byte[BlueflameBuffer.SIZE]);
        final long[] ids;
        final byte[] wqebbs;

        InUse(int size) {
            ids = new long[size];
            wqebbs = new byte[size];
        }
    }

    private final Ring ring;
    private final DoorbellRecord record;
    private final UarRegisters uar;
    private @Nullable InUse inUse;
    private int head;
    private int tail;
    private int last;
    private int unannounced;
    private long lastDoorbell;

    public SqProducer(Ring ring, DoorbellRecord record, UarRegisters uar) {
        this.ring = ring;
        this.record = record;
        this.uar = uar;
    }

    public static int wqebbsFor(int bytes) {
        return (bytes + WQEBB - 1) >>> LOG_WQEBB;
    }

    public Ring ring() {
        return ring;
    }

    public DoorbellRecord record() {
        return record;
    }

    public UarRegisters uar() {
        return uar;
    }

    /** The 16-bit counter of the next WQE, which is its {@code wqe_index}. */
    public int head() {
        return head;
    }

    /** The 16-bit counter of the oldest WQEBB that is not known to be complete. */
    public int tail() {
        return tail;
    }

    /** The WQEBBs that are free. */
    public int room() {
        return ring.size() - Wrapping.to16(head - tail);
    }

    /** Copies a WQE to the head, as it is and whether or not there is room. */
    public void write(DirectBuffer wqe, int offset, int length, long id) {
        ring.write(head, wqe, offset, length);
        InUse state = inUse();
        int slot = ring.slot(head);
        int wqebbs = wqebbsFor(length);
        state.ids[slot] = id;
        state.wqebbs[slot] = (byte) wqebbs;
        lastDoorbell = wqe.getLong(offset, ByteOrder.LITTLE_ENDIAN);
        last = head;
        head = Wrapping.to16(head + wqebbs);
        unannounced++;
    }

    /** Writes the head to the doorbell record. */
    public void storeRecord() {
        record.store(QpDoorbellRecord.SEND_COUNTER_OFFSET, QpDoorbellRecord.sendCounterWord(head));
    }

    /** Whether a WQE has been written since the last doorbell. */
    public boolean hasUnannounced() {
        return unannounced > 0;
    }

    /** Writes the UAR for the last WQE. */
    public void ringDoorbell(DoorbellStyle style) {
        if (style == DoorbellStyle.ONE_64_BIT_WRITE) {
            uar.ring(lastDoorbell);
        } else if (style == DoorbellStyle.TWO_32_BIT_WRITES) {
            uar.ringInHalves(lastDoorbell);
        } else {
            blueFlame(style == DoorbellStyle.WHOLE_BLUEFLAME_BUFFER);
        }
        unannounced = 0;
    }

    /** Writes any bytes to the UAR as this queue's doorbell. */
    public void ringDoorbell(DirectBuffer bytes) {
        uar.blueFlame(bytes, 0, bytes.capacity());
        unannounced = 0;
    }

    /** Frees the WQE that a CQE names and all before it, and returns its id. */
    public long complete(int wqeCounter) {
        InUse state = inUse();
        tail = Wrapping.to16(wqeCounter + state.wqebbs[ring.slot(wqeCounter)]);
        return state.ids[ring.slot(wqeCounter)];
    }

    /** Turns the WQEs with this id, from a counter on, into NOPs of the same size. Returns how many there were. */
    public int cancel(int from, long id) {
        InUse state = inUse();
        ControlSegment control = new ControlSegment().allocate();
        int cancelled = 0;
        for (int at = from; Wrapping.compare16(at, head) < 0; at += Math.max(1, state.wqebbs[ring.slot(at)])) {
            if (state.ids[ring.slot(at)] == id) {
                ring.read(at, control.mutableBuffer(), 0, ControlSegment.SIZE);
                ring.write(at, control.opcode(WqeOpcode.NOP).opmod(0).buffer(), 0, ControlSegment.SIZE);
                cancelled++;
            }
        }
        return cancelled;
    }

    /** Starts again, empty, at this counter. */
    public void restartAt(int counter) {
        head = counter;
        tail = counter;
        unannounced = 0;
    }

    private void blueFlame(boolean wholeBuffer) {
        int length = Wrapping.to16(head - last) * WQEBB;
        if (unannounced != 1 || length > BlueflameBuffer.SIZE) {
            uar.ring(lastDoorbell);
            return;
        }
        UnsafeBuffer copy = inUse().blueFlame;
        ring.read(last, copy, 0, length);
        copy.setMemory(length, BlueflameBuffer.SIZE - length, (byte) 0);
        uar.blueFlame(copy, 0, wholeBuffer ? BlueflameBuffer.SIZE : length);
    }

    private InUse inUse() {
        if (inUse == null) {
            inUse = new InUse(ring.size());
        }
        return inUse;
    }
}
