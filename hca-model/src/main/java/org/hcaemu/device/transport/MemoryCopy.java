package org.hcaemu.device.transport;

import org.agrona.MutableDirectBuffer;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Obstacle;
import org.hcaemu.device.memory.Right;
import org.hcaemu.device.queue.Flaw;
import org.hcaemu.device.queue.SendRing;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.MmoMetadataSegment;
import org.hcaemu.trace.MemoryCopied;
import org.hcaemu.trace.Topic;
import org.jspecify.annotations.Nullable;

/** Runs the MMO WQEs of a QP that has them enabled. A long copy takes several steps, and later WQEs wait for it. */
final class MemoryCopy {
    private static final int STEP_BYTES = 32 << 10;
    private static final int STATUS_BYTES = 64;
    private static final int SOURCE = ControlSegment.SIZE + MmoMetadataSegment.SIZE;
    private static final int DESTINATION = SOURCE + DataSegment.SIZE;

    private final Qp qp;
    private final SendRing ring;
    private final Request request;
    private final KeyedMemory memory;
    private final MmoMetadataSegment metadata;
    private final DataSegment source;
    private final DataSegment destination;
    private int copied;

    MemoryCopy(Qp qp, SendRing ring, Request request, KeyedMemory memory) {
        this.memory = memory;
        this.qp = qp;
        this.ring = ring;
        this.request = request;
        metadata = new MmoMetadataSegment().wrap(request.wqe.buffer, ControlSegment.SIZE);
        source = new DataSegment().wrap(request.wqe.buffer, SOURCE);
        destination = new DataSegment().wrap(request.wqe.buffer, DESTINATION);
    }

    /** Whether the WQE needs another {@link #step}. */
    boolean isUnderWay() {
        return copied > 0;
    }

    void abandon() {
        copied = 0;
    }

    /** Copies the next bytes of the WQE that the request holds. */
    @Nullable
    WqeError step() {
        int start = copied;
        copied = 0;
        WqeError error = checkForm();
        if (error == null) {
            error = checkKeys();
        }
        if (error != null) {
            return error;
        }
        int length = source.byteCount();
        int bytes = Math.max(0, Math.min(STEP_BYTES, length - start));
        MutableDirectBuffer passage = request.passage(STEP_BYTES);
        if (over(source, Right.LOCAL_READ, start).read(passage, 0, bytes) != DmaTransfer.End.DONE) {
            return WqeError.ofGather(obstacle());
        }
        if (over(destination, Right.LOCAL_WRITE, start).write(passage, 0, bytes) != DmaTransfer.End.DONE) {
            return WqeError.ofScatter(obstacle());
        }
        if (start + bytes < length) {
            copied = start + bytes;
        } else if (qp.engine.trace().wants(Topic.WQE)) {
            qp.engine.trace().emit(new MemoryCopied(qp.number(), source.addr(), destination.addr(), length));
        }
        return null;
    }

    private @Nullable WqeError checkForm() {
        SendWqe wqe = request.wqe;
        if (wqe.size() != DESTINATION + DataSegment.SIZE) {
            return ring.reject(wqe, Flaw.SIZE, "ds is " + wqe.control.ds() + ", and that of an MMO is 4");
        }
        if (source.inline() || destination.inline() || metadata.mmoControl31_0() != 0) {
            return ring.reject(wqe, Flaw.OPERATION, "a copy has no inline data, and its mmo_control_31_0 is 0");
        }
        int length = source.byteCount();
        if (length == 0 || length > 1 << Limits.LOG_COPY) {
            return ring.reject(
                    wqe,
                    Flaw.LENGTH,
                    "its byte_count is " + length + ", and a copy has 1 to " + (1 << Limits.LOG_COPY));
        }
        return destination.byteCount() == length
                ? null
                : ring.reject(
                        wqe,
                        Flaw.LENGTH,
                        "its source has " + length + " bytes, and its destination " + destination.byteCount());
    }

    /** Nothing is copied unless the keys allow all of it. The status buffer is only checked. */
    private @Nullable WqeError checkKeys() {
        DmaTransfer transfer = request.wqe.transfer;
        if (over(source, Right.LOCAL_READ, 0).check() != DmaTransfer.End.DONE) {
            return WqeError.ofGather(obstacle());
        }
        boolean writable = over(destination, Right.LOCAL_WRITE, 0).check() == DmaTransfer.End.DONE
                && transfer.begin(
                                        qp.keyUser(),
                                        Right.LOCAL_WRITE,
                                        metadata.localKey(),
                                        metadata.localAddress(),
                                        STATUS_BYTES)
                                .check()
                        == DmaTransfer.End.DONE;
        return writable ? null : WqeError.ofScatter(obstacle());
    }

    /** What has stopped the transfer. A copy can't wait for a page, so an absent one is refused. */
    private Obstacle obstacle() {
        if (request.wqe.transfer.isAbsent()) {
            memory.refuseAbsence(qp.keyUser());
        }
        return request.wqe.transfer.obstacle();
    }

    private DmaTransfer over(DataSegment segment, Right right, int start) {
        return request.wqe.transfer.begin(
                qp.keyUser(), right, segment.lkey(), segment.addr() + start, (long) segment.byteCount() - start);
    }
}
