package org.hcaemu.device.queue;

import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.ScatterList;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.InlineSegment;
import org.hcaemu.trace.Bytes;

/** The device's copy of one send WQE. Many queues can share one, as it is used only within a step. */
public final class SendWqe {
    /** The bytes of a basic block, a WQEBB. */
    public static final int BLOCK = 64;

    /** The bytes that {@code ds} counts in. */
    public static final int UNIT = 16;

    /** What a {@code byte_count} of 0 stands for. */
    private static final long TWO_GIB = 1L << 31;

    public final UnsafeBuffer buffer = new UnsafeBuffer(new byte[Limits.SEND_WQE_BYTES]);
    public final ControlSegment control = new ControlSegment().wrap(buffer, 0);

    /** The pieces that {@link #listData} found. */
    public final ScatterList data;

    /** The cursor over {@link #data}. */
    public final DmaTransfer transfer;

    private final DataSegment segment = new DataSegment();
    private final InlineSegment inline = new InlineSegment();
    int size;
    int counter;

    /** Its control segment names another queue, or another place in the ring. */
    boolean misplaced;

    public SendWqe(KeyedMemory memory) {
        transfer = memory.newTransfer(buffer);
        data = transfer.pieces;
    }

    /** The counter of its first WQEBB. */
    public int counter() {
        return counter;
    }

    /** Its bytes, by {@code ds}; at least those of a control segment. */
    public int size() {
        return size;
    }

    public int wqebbs() {
        return (size + BLOCK - 1) / BLOCK;
    }

    public boolean isSignalled() {
        return control.ce() >= CompletionMode.ALWAYS;
    }

    public boolean forcesEvent() {
        return control.ce() == CompletionMode.ALWAYS_WITH_EVENT;
    }

    /** Takes a WQE that the device has written itself. Its counter is that of none in a ring. */
    public void load(DirectBuffer own) {
        buffer.putBytes(0, own, 0, own.capacity());
        size = own.capacity();
        counter = Integer.MIN_VALUE;
        misplaced = false;
        data.clear();
    }

    /** Adds the data and inline segments from an offset on to {@link #data}. False if they don't end with the WQE. */
    public boolean listData(int offset) {
        int at = offset;
        while (at < size) {
            if (segment.wrap(buffer, at).inline()) {
                int length = inline.wrap(buffer, at).byteCount();
                data.addInline(at + InlineSegment.SIZE, length);
                at += BitUtil.align(InlineSegment.SIZE + length, UNIT);
            } else {
                data.add(segment.lkey(), segment.addr(), lengthOf(segment));
                at += UNIT;
            }
        }
        return at == size;
    }

    static long lengthOf(DataSegment segment) {
        return segment.byteCount() == 0 ? TWO_GIB : segment.byteCount();
    }

    Bytes bytes() {
        return Bytes.copyOf(buffer, 0, size);
    }
}
