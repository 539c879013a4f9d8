package org.hcaemu.host.verbs;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.driver.RqProducer;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeFormat;
import org.hcaemu.prm.cq.InlineCqe;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.RemoteAddressSegment;

/** Finishes scatter-to-CQE: copies the message that a CQE holds to the buffers that its WQE names. */
final class InlineScatter {
    private final RegionTable regions;
    private final UnsafeBuffer wqe = new UnsafeBuffer(new byte[SendRequest.MAX_WQE_SIZE]);
    private final ControlSegment control = new ControlSegment().wrap(wqe, 0);
    private final DataSegment segment = new DataSegment();

    InlineScatter(RegionTable regions) {
        this.regions = regions;
    }

    boolean toSendWqe(Cqe cqe, WorkQueues qp) {
        Ring ring = qp.sendRing().ring();
        ring.read(cqe.wqeCounter(), wqe, 0, ControlSegment.SIZE);
        int end = control.ds() * SqProducer.SEGMENT;
        ring.read(cqe.wqeCounter(), wqe, 0, end);
        int operands = SendRequest.operandSize(control.opcode());
        int start = qp.type().headerSize() + RemoteAddressSegment.SIZE + operands;
        return scatter(cqe, operands > 0 ? Long.BYTES : cqe.byteCnt(), start, end);
    }

    boolean toReceiveWqe(Cqe cqe, RqProducer receives) {
        int stride = receives.ring().stride();
        receives.ring().read(cqe.wqeCounter(), wqe, 0, stride);
        return scatter(cqe, cqe.byteCnt(), receives.scatterListOffset(), stride);
    }

    private boolean scatter(Cqe cqe, long length, int start, int end) {
        boolean inCqe = cqe.cqeFormat() == CqeFormat.INLINE_32;
        if (length > (inCqe ? InlineCqe.INLINE_DATA_COUNT : cqe.offset())) {
            return false;
        }
        int source = inCqe ? cqe.offset() : 0;
        int done = 0;
        for (int at = start; at < end && done < length; at += DataSegment.SIZE) {
            int step = (int) Math.min(length - done, segment.wrap(wqe, at).byteCount());
            if (!regions.write(segment.lkey(), segment.addr(), cqe.buffer(), source + done, step)) {
                return false;
            }
            done += step;
        }
        return done == length;
    }
}
