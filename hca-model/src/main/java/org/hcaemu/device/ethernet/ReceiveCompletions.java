package org.hcaemu.device.ethernet;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Scheduler;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeFormat;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSize;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.cq.MiniCqe;
import org.hcaemu.prm.cq.VendorSyndrome;
import org.hcaemu.prm.ethernet.MiniCqeFormat;
import org.hcaemu.prm.ethernet.RefusedScatterCqe;
import org.hcaemu.prm.ethernet.StrideByteCount;

/**
 * Writes an RQ's CQEs. If the CQ compresses, those of one step that differ only in what a mini CQE holds become one
 * run: a title CQE, then eight mini CQEs in the next entry and in every eighth entry from the title on. A run takes as
 * many entries as it has frames.
 */
final class ReceiveCompletions {
    static final int LONGEST_RUN = 64;

    private static final int MINIS_PER_ENTRY = Cqe.SIZE / MiniCqe.SIZE;

    private final Scheduler scheduler;
    private final CompletionRing cq;
    private final boolean striding;
    private final boolean compresses;
    private final Task flusher = new Task() {
        @Override
        protected void run() {
            flush();
        }
    };
    private final Cqe spare = new Cqe().allocate();
    private final ErrorCqe error = new ErrorCqe();
    private final RefusedScatterCqe refused = new RefusedScatterCqe();
    private final StrideByteCount strideCount = new StrideByteCount().allocate();

    private final UnsafeBuffer run;
    private final Cqe held = new Cqe();
    private final Cqe scratch = new Cqe().allocate();
    private final MiniCqe mini = new MiniCqe();
    private int count;
    private int nextCounter;

    ReceiveCompletions(Engine engine, CompletionRing cq, boolean striding) {
        scheduler = engine.scheduler();
        this.cq = cq;
        this.striding = striding;
        compresses = cq.context().cqeCompEn() && cq.context().cqeSz() == CqeSize.BYTES_64;
        run = new UnsafeBuffer(new byte[compresses ? LONGEST_RUN * Cqe.SIZE : 0]);
    }

    /** A zeroed CQE, for a completion without a frame. */
    Cqe blank() {
        return spare.clear();
    }

    void add(Cqe cqe) {
        if (!compresses) {
            write(cqe);
            return;
        }
        if (count > 0 && !continuesRun(cqe)) {
            flush();
        }
        held(count++).copy(cqe);
        nextCounter = Wrapping.to16(
                cqe.wqeCounter() + (striding ? strideCount.value(cqe.byteCnt()).strides() : 1));
        scheduler.wake(flusher);
    }

    /** On an RQ the syndromes are written over a CQE that has the frame's fields. */
    void addError(Cqe cqe, WqeError cause) {
        flush();
        boolean keyRefused = cause.vendor() == VendorSyndrome.SCATTER_KEY_NOT_VALID
                || cause.vendor() == VendorSyndrome.SCATTER_PROTECTION;
        error.wrap(cqe.buffer(), cqe.offset())
                .hwErrorSyndrome(cause.hardware())
                .hwSyndromeType(cause.hardwareType())
                .vendorErrSynd(cause.vendor())
                .syndrome(cause.syndrome())
                .opcode(CqeOpcode.RESP_ERR)
                .solicited(!keyRefused);
        if (keyRefused) {
            refused.wrap(cqe.rssHashResult(0).buffer(), cqe.offset())
                    .marker(true)
                    .ethernet(true)
                    .hwErrorSyndrome(cause.hardware())
                    .vendorErrSynd(cause.vendor());
        }
        write(cqe);
    }

    /** Writes the run that has gathered. Without room for all of it, its CQEs go one by one. */
    void flush() {
        int entries = count;
        count = 0;
        if (entries > 1 && cq.hasRoom(entries)) {
            writeRun(entries);
            return;
        }
        for (int i = 0; i < entries; i++) {
            write(held(i));
        }
    }

    private Cqe held(int index) {
        return held.wrap(run, index * Cqe.SIZE);
    }

    private boolean continuesRun(Cqe cqe) {
        if (count == LONGEST_RUN || cqe.wqeCounter() != nextCounter) {
            return false;
        }
        Cqe title = held(0);
        scratch.copy(cqe)
                .rssHashResult(title.rssHashResult())
                .checkSum(title.checkSum())
                .byteCnt(title.byteCnt())
                .wqeCounter(title.wqeCounter())
                .timestamp(title.timestamp());
        for (int at = 0; at < Cqe.SIZE; at += Long.BYTES) {
            if (scratch.buffer().getLong(at) != run.getLong(at)) {
                return false;
            }
        }
        return true;
    }

    /** The title goes last, as its owner bit announces the whole run. */
    private void writeRun(int entries) {
        int format = cq.context().miniCqeResFormat();
        for (int first = 0; first < entries; first += MINIS_PER_ENTRY) {
            scratch.clear();
            for (int i = first; i < Math.min(entries, first + MINIS_PER_ENTRY); i++) {
                Cqe cqe = held(i);
                mini.wrap(scratch.buffer(), (i - first) * MiniCqe.SIZE).byteCnt(cqe.byteCnt());
                if (format == MiniCqeFormat.HASH) {
                    mini.rxHashResult(cqe.rssHashResult());
                } else {
                    mini.checksum(cqe.checkSum()).stridx(format == MiniCqeFormat.CSUM_STRIDX ? cqe.wqeCounter() : 0);
                }
            }
            cq.writeAhead(Math.max(first, 1), scratch.buffer(), 0);
        }
        cq.begin(0, 0, 0, 0).copy(held(0)).cqeFormat(CqeFormat.COMPRESSED).byteCnt(entries);
        cq.completeRun(entries);
    }

    private void write(Cqe cqe) {
        cq.begin(0, 0, 0, 0).copy(cqe);
        cq.complete(false);
    }
}
