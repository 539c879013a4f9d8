package org.hcaemu.trace.misuse;

import java.util.List;
import org.agrona.collections.Int2IntHashMap;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.cq.CqDoorbellRecord;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeFormat;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.trace.CqArmed;
import org.hcaemu.trace.CqeWritten;
import org.hcaemu.trace.EqeWritten;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.RingFailed;
import org.jspecify.annotations.Nullable;

/** The rules about a CQ: its first contents, its consumer counter, and its arming. */
final class WatchedCq extends WatchedQueue {
    /** The entries that are looked at for {@link Rule#CQ_NOT_INITIALISED}. */
    private static final int SCAN_LIMIT = 1 << 16;

    private final CqDoorbellRecord record = new CqDoorbellRecord();
    private int entriesInUse;
    private boolean used;

    /** The entries written so far, without wrap. */
    private long produced;

    /** The record's first dword when it was last judged. */
    private int judgedWord;

    private @Nullable EqeWritten lastEvent;
    private @Nullable CqArmed suspectArm;

    WatchedCq(Witness witness, QueueCreated created) {
        super(witness, created);
        entriesInUse = Math.min(ring.entries(), SCAN_LIMIT);
        record.wrap(witness.scratch, 0);
    }

    /** The device writes only the first entry. */
    void collapse() {
        entriesInUse = 1;
    }

    void onCqe(CqeWritten written) {
        Cqe cqe = witness.cqe(written);
        long entries = cqe.cqeFormat() == CqeFormat.COMPRESSED ? cqe.byteCnt() : 1;
        if (produced == 0) {
            checkInitialised(entries == 1 ? 0 : (int) entries); // a title's mini CQEs are written before it
        }
        checkConsumer();
        used = true;
        produced += entries;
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

    private List<Event.Part> recordEvidence() {
        return witness.read(doorbellRecord, CqDoorbellRecord.SIZE)
                ? witness.evidence(CqDoorbellRecord.layout())
                : List.of();
    }

    void onEvent(EqeWritten written) {
        lastEvent = written;
    }

    /**
     * An interrupt can come between a correct driver's reading of the sequence number and its doorbell. That driver
     * then arms again, so where such races exist one stale request is only a suspicion.
     */
    void onArmed(CqArmed armed, Int2IntHashMap eqConsumers) {
        checkConsumer();
        if (isAhead(armed.consumer())) {
            report(Rule.CQ_CONSUMER_AHEAD, ahead("the arm request's cq_ci", armed.consumer()), recordEvidence());
        }
        boolean acknowledged =
                lastEvent != null && Wrapping.compare24(eqConsumers.get(lastEvent.eqn()), lastEvent.counter()) > 0;
        boolean again = suspectArm != null;
        suspectArm = armed.stale() && acknowledged ? armed : null;
        if (again || !witness.concurrent) {
            reportSuspectArm();
        }
    }

    private void reportSuspectArm() {
        if (suspectArm != null) {
            String seen = "armed with cmd_sn " + suspectArm.sequence()
                    + ", whose event has been raised and acknowledged, so no further event will come";
            report(Rule.CQ_ARM_STALE, seen, recordEvidence());
            suspectArm = null;
        }
    }

    @Override
    void reportPending() {
        if (used) {
            checkConsumer();
        }
        reportSuspectArm();
    }

    /** A guest's process may have died, and its memory then says nothing about the driver. */
    @Override
    void onReleased() {
        if (!witness.concurrent) {
            reportPending();
        }
    }
}
