package org.hcaemu.host.ethernet;

import java.util.stream.IntStream;
import org.agrona.collections.IntArrayQueue;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.Checks;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.driver.LinkedRqProducer;
import org.hcaemu.host.driver.RqProducer;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.ethernet.StrideByteCount;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.NextSegment;
import org.hcaemu.prm.wqe.WorkQueue;
import org.hcaemu.prm.wqe.WqType;

/** The ring of an RQ or an RMP, and the buffers that its WQEs point to. */
final class ReceiveBuffers {
    private static final int LOG_BASE_STRIDES = 9;
    private static final int LEAST_STRIDES = 8;
    private static final int STRIDE_COUNT_MASK = 0xf;

    final int count;

    private final FrameMemory memory;
    private final int size;
    private final int pieces;
    private final int strideSize;
    private final int shift;
    private final boolean linked;
    private final boolean refills;
    private final int listOffset;
    private final IntArrayQueue free = new IntArrayQueue();

    /** The buffers that are posted to a striding queue, which uses them one after the other. */
    private final IntArrayQueue striding = new IntArrayQueue();

    private final UnsafeBuffer wqe;
    private final DataSegment segment = new DataSegment();
    private final StrideByteCount parts = new StrideByteCount().allocate();

    private RqProducer ring;

    ReceiveBuffers(Nic nic, RawReceiveOptions options, Rollback rollback) {
        count = options.buffers;
        size = options.bufferSize;
        strideSize = options.strideSize;
        if (isStriding()
                && (Integer.bitCount(size) != 1 || Integer.bitCount(strideSize) != 1 || strides() < LEAST_STRIDES)) {
            throw new IllegalArgumentException("a buffer of " + size
                    + " bytes is not a power of two, at least 8, of strides of " + strideSize + " bytes");
        }
        pieces = Math.min(options.pieces, size);
        shift = isStriding() && options.twoByteShift ? Short.BYTES : 0;
        linked = options.linked;
        refills = options.refill;
        listOffset = linked || isStriding() ? NextSegment.SIZE : 0;
        memory = new FrameMemory(nic, start(count), options.reservedLkey, rollback);
        Ring entries = RawQueue.newRing(
                nic, linked ? count + 1 : count, Ring.logOf(listOffset + pieces * DataSegment.SIZE), rollback);
        wqe = new UnsafeBuffer(new byte[entries.stride()]);
        ring = emptyRing(entries, rollback.add(nic.driver().doorbellPages().allocate()), linked);
        IntStream.range(0, count).forEach(free::add);
    }

    RqProducer ring() {
        return ring;
    }

    /** Starts again from the ring's first WQE, as the device does after a reset. */
    void restart() {
        ring = emptyRing(ring.ring(), ring.record(), linked);
        free.clear();
        striding.clear();
        IntStream.range(0, count).forEach(free::add);
        fill();
    }

    private static RqProducer emptyRing(Ring entries, DoorbellRecord record, boolean linked) {
        return linked ? new LinkedRqProducer(entries, record) : new RqProducer(entries, record);
    }

    boolean isStriding() {
        return strideSize != 0;
    }

    /** The most CQEs that one WQE can cause. */
    int strides() {
        return isStriding() ? size / strideSize : 1;
    }

    void describe(WorkQueue wq, Nic nic) {
        RawQueue.describe(wq, nic, ring.ring(), ring.record()).wqType(linked ? WqType.LINKED_LIST : WqType.CYCLIC);
        if (isStriding()) {
            wq.wqType(linked ? WqType.LINKED_LIST_STRIDING_RQ : WqType.CYCLIC_STRIDING_RQ)
                    .logWqeNumOfStrides((Ring.logOf(strides()) - LOG_BASE_STRIDES) & STRIDE_COUNT_MASK)
                    .logWqeStrideSize(Ring.logOf(strideSize) - RawReceiveOptions.LOG_LEAST_STRIDE)
                    .twoByteShiftEn(shift != 0);
        }
    }

    /** Posts all buffers if they refill by themselves, and else none. */
    void fill() {
        post(refills ? free.size() : 0);
    }

    void post(int buffers) {
        Checks.within("the buffers to post", buffers, 0, free.size());
        for (int i = 0; i < buffers; i++) {
            int buffer = free.pollInt();
            wqe.setMemory(0, wqe.capacity(), (byte) 0);
            for (int piece = 0; piece < pieces; piece++) {
                int from = size * piece / pieces;
                segment.wrap(wqe, listOffset + piece * DataSegment.SIZE);
                memory.describe(segment, start(buffer) + from, size * (piece + 1) / pieces - from);
            }
            if (segment.offset() + DataSegment.SIZE < wqe.capacity()) {
                segment.wrap(wqe, segment.offset() + DataSegment.SIZE).lkey(RqProducer.END_OF_LIST);
            }
            ring.write(wqe, buffer);
            if (isStriding()) {
                striding.addInt(buffer);
            }
        }
        ring.storeRecord();
    }

    /** Fills in a CQE and its frame, and frees its WQE if that is used up. Returns false for a filler. */
    boolean take(Cqe cqe, boolean compressed, FrameCompletion into) {
        if (!isStriding()) {
            int buffer = (int) ring.complete(cqe.wqeCounter());
            read(cqe, compressed, start(buffer), (int) cqe.byteCnt(), into);
            recycle(cqe, buffer);
            return true;
        }
        parts.value(cqe.byteCnt());
        boolean completes = !parts.filler() || FrameCompletion.isError(cqe);
        if (completes) {
            long offset = start(striding.peekInt()) + (long) cqe.wqeCounter() * strideSize + shift;
            read(cqe, compressed, offset, parts.bytes(), into);
        }
        if (parts.filler() || cqe.wqeCounter() + parts.strides() == strides()) {
            ring.complete(cqe.wqeId());
            recycle(cqe, striding.pollInt());
        }
        return completes;
    }

    private void read(Cqe cqe, boolean compressed, long offset, int length, FrameCompletion into) {
        into.reset(cqe, compressed);
        if (into.succeeded() && length > 0) {
            into.readFrame(memory.buffer, offset, length);
        }
    }

    /** A buffer that was flushed is not posted again, or the flushing would never end. */
    private void recycle(Cqe cqe, int buffer) {
        free.addInt(buffer);
        if (FrameCompletion.syndromeOf(cqe) != CqeSyndrome.WR_FLUSH_ERR) {
            fill();
        }
    }

    void close() {
        memory.close();
        ring.record().close();
        ring.ring().buffer().close();
    }

    /** Buffers are a power of two apart, so that none crosses a huge page. */
    private long start(int buffer) {
        return (long) buffer << Ring.logOf(size);
    }
}
