package org.hcaemu.host.ethernet;

import org.agrona.ExpandableArrayBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.host.driver.CqConsumer;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeFormat;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.MiniCqe;
import org.hcaemu.prm.ethernet.MiniCqeFormat;
import org.hcaemu.prm.ethernet.StrideByteCount;
import org.jspecify.annotations.Nullable;

/** Reads a CQ that may compress, and gives each frame of a run a whole CQE again. */
final class CqeExpander {
    private static final int MINIS_PER_ENTRY = Cqe.SIZE / MiniCqe.SIZE;

    private final CqConsumer cq;
    private final int format;
    private final boolean striding;
    private final Cqe expanded = new Cqe().allocate();
    private final Cqe blank = new Cqe().allocate().opcode(CqeOpcode.INVALID);
    private final StrideByteCount parts = new StrideByteCount().allocate();
    private final MiniCqe mini = new MiniCqe();

    // The run that is being given out.
    private final ExpandableArrayBuffer minis = new ExpandableArrayBuffer();
    private int count;
    private int given;
    private int wqeCounter;

    private boolean lastWasCompressed;

    CqeExpander(CqConsumer cq, int format, boolean striding) {
        this.cq = cq;
        this.format = format;
        this.striding = striding;
    }

    /** The next call overwrites the result. */
    @Nullable
    Cqe next() {
        if (given == count) {
            if (!cq.next()) {
                return null;
            }
            lastWasCompressed = cq.cqe().cqeFormat() == CqeFormat.COMPRESSED;
            if (lastWasCompressed) {
                readRun(cq.cqe());
            }
            cq.updateCi();
        }
        return lastWasCompressed ? expandNext() : cq.cqe();
    }

    boolean lastWasCompressed() {
        return lastWasCompressed;
    }

    private void readRun(Cqe title) {
        int first = cq.consumerCounter() - 1;
        count = (int) title.byteCnt();
        given = 0;
        wqeCounter = title.wqeCounter();
        expanded.copy(title).cqeFormat(CqeFormat.NO_INLINE_DATA);
        for (int i = 0; i < count; i += MINIS_PER_ENTRY) {
            minis.checkLimit(i * MiniCqe.SIZE + Cqe.SIZE);
            cq.ring().read(first + Math.max(i, 1), minis, i * MiniCqe.SIZE, Cqe.SIZE);
        }
        // What lies in the run's other entries could pass for a CQE on the next pass.
        for (int i = 1; i < count; i++) {
            cq.ring().write(first + i, blank.owner(cq.ring().ownerAt(first + i)).buffer(), 0, Cqe.SIZE);
        }
        cq.skip(count - 1);
    }

    private Cqe expandNext() {
        mini.wrap(minis, given++ * MiniCqe.SIZE);
        expanded.byteCnt(mini.byteCnt())
                .rssHashResult(format == MiniCqeFormat.HASH ? mini.rxHashResult() : 0)
                .checkSum(format == MiniCqeFormat.HASH ? 0 : mini.checksum())
                .wqeCounter(format == MiniCqeFormat.CSUM_STRIDX ? mini.stridx() : wqeCounter);
        wqeCounter = Wrapping.to16(
                wqeCounter + (striding ? parts.value(mini.byteCnt()).strides() : 1));
        return expanded;
    }
}
