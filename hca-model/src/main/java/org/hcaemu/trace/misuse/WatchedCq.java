package org.hcaemu.trace.misuse;

import java.util.List;
import org.agrona.collections.Int2IntHashMap;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CqDoorbellRecord;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeFormat;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.trace.CqArmed;
import org.hcaemu.trace.CqeWritten;
import org.hcaemu.trace.EqeWritten;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.RingFailed;

/** The rules about a CQ: its first contents, its consumer counter, and its arming. */
final class WatchedCq extends WatchedQueue {
    /** The entries that are looked at for {@link Rule#CQ_NOT_INITIALISED}. */
    private static final int SCAN_LIMIT = 1 << 16;

    private final CqDoorbellRecord record = new CqDoorbellRecord();
    private final CqArming arming = new CqArming(this);
    private int entriesInUse;
    private boolean used;

    /** The entries written so far, without wrap. */
    private long produced;

    /** The record's first dword when it was last judged. */
    private int judgedWord;

    private boolean collapsed;
    private boolean ignoresOverrun;

    WatchedCq(Witness witness, QueueCreated created) {
        super(witness, created);
        entriesInUse = Math.min(ring.entries(), SCAN_LIMIT);
        record.wrap(witness.scratch, 0);
    }

    /** Takes the context that the CQ was created with. Of a collapsed one, the device writes only the first entry. */
    void describe(CqContext context) {
        collapsed = context.cc();
        ignoresOverrun = context.oi();
        entriesInUse = collapsed ? 1 : entriesInUse;
    }

    boolean isCollapsed() {
        return collapsed;
    }

    void onCqe(CqeWritten written) {
        Cqe cqe = witness.cqe(written);
        long entries = cqe.cqeFormat() == CqeFormat.COMPRESSED ? cqe.byteCnt() : 1;
        boolean flush = isError(cqe) && syndromeOf(cqe) == CqeSyndrome.WR_FLUSH_ERR;
        if (produced == 0) {
            checkInitialised(entries == 1 ? 0 : (int) entries); // a title's mini CQEs are written before it
        }
        checkConsumer();
        used = true;
        produced += entries;
        if (!flush) {
            arming.onWork(produced);
        }
    }

    static boolean isError(Cqe cqe) {
        return cqe.opcode() == CqeOpcode.REQ_ERR || cqe.opcode() == CqeOpcode.RESP_ERR;
    }

    /** An SRQ's WQE that is only given back leaves its QP working. */
    static boolean failsQueue(Cqe cqe) {
        return isError(cqe) && syndromeOf(cqe) != CqeSyndrome.REMOTE_ABORTED_ERR;
    }

    static int syndromeOf(Cqe cqe) {
        return new ErrorCqe().wrap(cqe.buffer(), cqe.offset()).syndrome();
    }

    private void checkInitialised(int from) {
        Cqe entry = new Cqe().wrap(witness.scratch, 0);
        for (int i = from; i < entriesInUse && witness.read(ring.address(i, ring.stride() - Cqe.SIZE), Cqe.SIZE); i++) {
            if (entry.owner() == ring.owner(0) && entry.opcode() != CqeOpcode.INVALID) {
                String seen = "the first CQE is due, and entry " + i + " of " + ring.entries()
                        + " already looks like a completion, with owner 0 and opcode "
                        + CqeOpcode.nameOf(entry.opcode());
                report(Rule.CQ_NOT_INITIALISED, seen, witness.evidence(Cqe.layout()));
                return;
            }
        }
    }

    /** A counter that stands still is never ahead, though the producer may lap it where overruns are ignored. */
    private void checkConsumer() {
        if (!witness.read(doorbellRecord, CqDoorbellRecord.SIZE)) {
            return;
        }
        int word = witness.dword(CqDoorbellRecord.UPDATE_CI_OFFSET);
        if (word != judgedWord) {
            judgedWord = word;
            if (Integer.toUnsignedLong(word) > produced || isAhead(record.updateCi())) {
                judgeConsumer(word);
            }
        }
    }

    private boolean isAhead(int consumer) {
        return Wrapping.compare24(consumer, (int) produced) > 0 || consumer > produced;
    }

    private void judgeConsumer(int word) {
        int consumer = record.updateCi();
        long swapped = Integer.toUnsignedLong(Integer.reverseBytes(word));
        List<Event.Part> parts = witness.evidence(CqDoorbellRecord.layout());
        if (!used && consumer != 0) {
            derail(Rule.DBREC_NOT_ZEROED, "update_ci is " + consumer + " before the first CQE", parts);
        } else if (swapped <= produced) {
            String seen = "the dword of update_ci is " + Witness.hex(word) + " after " + produced
                    + " CQEs; swapped it is " + swapped;
            derail(Rule.BYTE_ORDER, seen, parts);
        } else if (isAhead(consumer)) {
            derail(Rule.CQ_CONSUMER_AHEAD, ahead("update_ci", consumer), parts);
        }
    }

    private String ahead(String counter, int consumer) {
        return counter + " is " + consumer + ", and the device's producer counter only "
                + Wrapping.to24((int) produced);
    }

    void onOverrun(RingFailed failed) {
        checkConsumer();
        String seen = failed.producer() + " CQEs have been written to a ring of "
                + Wrapping.to24(failed.producer() - failed.consumer()) + ", and update_ci is " + failed.consumer();
        report(Rule.CQ_OVERRUN, seen, recordEvidence());
    }

    List<Event.Part> recordEvidence() {
        return witness.read(doorbellRecord, CqDoorbellRecord.SIZE)
                ? witness.evidence(CqDoorbellRecord.layout())
                : List.of();
    }

    void onEvent(EqeWritten written) {
        arming.onEvent(written);
    }

    void onArmed(CqArmed armed, Int2IntHashMap eqConsumers) {
        checkConsumer();
        if (isAhead(armed.consumer())) {
            report(Rule.CQ_CONSUMER_AHEAD, ahead("the arm request's cq_ci", armed.consumer()), recordEvidence());
        }
        arming.onArmed(armed, produced, eqConsumers);
    }

    long produced() {
        return produced;
    }

    /** The record's {@code update_ci}, or -1 if it can't be read. */
    int consumer() {
        return witness.read(doorbellRecord, CqDoorbellRecord.SIZE) ? record.updateCi() : -1;
    }

    /**
     * Whether the driver is known not to have polled all of the first so many CQEs. Where overruns are ignored, it need
     * never tell.
     */
    boolean hasUnpolled(long count) {
        int consumer = consumer();
        boolean tells = consumer > 0 || (consumer == 0 && !ignoresOverrun);
        return tells && !isAhead(consumer) && produced - Wrapping.to24((int) produced - consumer) < count;
    }

    @Override
    void reportPending() {
        if (used) {
            checkConsumer();
        }
        arming.reportPending();
    }

    /** A guest's process may have died between two stores, so its counter is not held against it. */
    @Override
    void onReleased() {
        if (witness.concurrent) {
            arming.reportPending();
        } else {
            reportPending();
        }
    }
}
