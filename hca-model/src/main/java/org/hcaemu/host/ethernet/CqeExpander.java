package org.hcaemu.host.ethernet;

import java.util.ArrayDeque;
import java.util.Deque;
import org.agrona.concurrent.UnsafeBuffer;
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
    private final Deque<Cqe> expanded = new ArrayDeque<>();
    private boolean lastWasCompressed;

    CqeExpander(CqConsumer cq, int format, boolean striding) {
        this.cq = cq;
        this.format = format;
        this.striding = striding;
    }

    @Nullable
    Cqe next() {
        if (expanded.isEmpty() && cq.next()) {
            lastWasCompressed = cq.cqe().cqeFormat() == CqeFormat.COMPRESSED;
            if (lastWasCompressed) {
                expand(cq.cqe());
            } else {
                expanded.add(cq.cqe());
            }
            cq.updateCi();
        }
        return expanded.poll();
    }

    boolean lastWasCompressed() {
        return lastWasCompressed;
    }

    private void expand(Cqe title) {
        int first = cq.consumerCounter() - 1;
        int count = (int) title.byteCnt();
        UnsafeBuffer minis = new UnsafeBuffer(new byte[Cqe.SIZE]);
        int counter = title.wqeCounter();
        for (int i = 0; i < count; i++) {
            if (i % MINIS_PER_ENTRY == 0) {
                cq.ring().read(first + Math.max(i, 1), minis, 0, Cqe.SIZE);
            }
            MiniCqe mini = new MiniCqe().wrap(minis, i % MINIS_PER_ENTRY * MiniCqe.SIZE);
            expanded.add(new Cqe()
                    .allocate()
                    .copy(title)
                    .cqeFormat(CqeFormat.NO_INLINE_DATA)
                    .byteCnt(mini.byteCnt())
                    .rssHashResult(format == MiniCqeFormat.HASH ? mini.rxHashResult() : 0)
                    .checkSum(format == MiniCqeFormat.HASH ? 0 : mini.checksum())
                    .wqeCounter(format == MiniCqeFormat.CSUM_STRIDX ? mini.stridx() : counter));
            int used = striding
                    ? new StrideByteCount().allocate().value(mini.byteCnt()).strides()
                    : 1;
            counter = Wrapping.to16(counter + used);
        }
        // What lies in the run's other entries could pass for a CQE on the next pass.
        Cqe blank = new Cqe().allocate().opcode(CqeOpcode.INVALID);
        for (int i = 1; i < count; i++) {
            cq.ring().write(first + i, blank.owner(cq.ring().ownerAt(first + i)).buffer(), 0, Cqe.SIZE);
        }
        cq.skip(count - 1);
    }
}
