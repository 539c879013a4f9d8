package org.hcaemu.trace.misuse;

import java.util.List;
import java.util.Objects;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.prm.wqe.SendDoorbell;
import org.hcaemu.prm.wqe.TagSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.BlueFlameWritten;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.CqeWritten;
import org.hcaemu.trace.DoorbellIgnored;
import org.hcaemu.trace.DoorbellRung;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.QpStateChanged;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.WqeAnnounced;
import org.hcaemu.trace.WqeRejected;
import org.hcaemu.trace.WqeRetired;
import org.jspecify.annotations.Nullable;

/** The rules about a send ring's counters: its doorbells, its doorbell record and its room. Counters are of WQEBBs. */
final class WatchedSendQueue extends WatchedQueue {
    /** Threads that share a queue may ring out of order, but by no more than this. */
    private static final int MOST_REORDERING = 1 << 14;

    private final WqeRules wqes;
    private final SegmentRules segments;
    private final InFlightWqes inFlight;
    private final int counterAtStart;

    private @Nullable DoorbellRung lastDoorbell;
    private boolean hasSent;

    /** The counter that a reset left in the record, and what the ring then began with, until the first doorbell. */
    private @Nullable Leftover leftover;

    private record Leftover(int counter, @Nullable Bytes firstEntry) {}

    private @Nullable WqeAnnounced doorbellWqe;
    private @Nullable DoorbellIgnored strayDoorbell;
    private boolean hadEarlierDoorbell;
    private int doorbellIndex;

    /** The record's counter at the last doorbell. */
    private int rung;

    /** The counter up to which CQEs tell the driver that the ring is free. */
    private int freed;

    /** How far the record was past the last doorbell's WQE, without wrap. */
    private long lag;

    private @Nullable UnpolledError error;

    /** The driver has failed the QP itself, or knows that it has failed. What it posts then is a drain. */
    private boolean draining;

    private int retiredUpTo;
    /** The QP's, or that of a ready one for an SQ. */
    private int state = QpState.RTS;

    private boolean failed;
    private boolean missingReported;

    WatchedSendQueue(Witness witness, QueueCreated created, PayloadWatch payloads, KnownKeys keys) {
        super(witness, created);
        wqes = new WqeRules(this);
        segments = new SegmentRules(this, wqes, keys);
        inFlight = new InFlightWqes(this, wqes, payloads);
        QpDoorbellRecord record = readWorkRecord();
        counterAtStart = record == null ? 0 : record.sendCounter();
    }

    /** Whether this is its first WQE that makes a packet. A QP that only copies or changes keys needs no peer. */
    boolean isFirstToSend(WqeAnnounced announced) {
        if (hasSent) {
            return false;
        }
        int opcode = witness.control(announced.wqe()).opcode();
        hasSent = opcode != WqeOpcode.MMO
                && opcode != WqeOpcode.UMR
                && opcode != WqeOpcode.NOP
                && opcode != WqeOpcode.TAG_MATCHING
                && opcode != WqeOpcode.SET_PSV;
        return hasSent;
    }

    boolean holds(int counter) {
        return wqes.isInRingSomehow(counter);
    }

    boolean isUnused() {
        return lastDoorbell == null;
    }

    void onState(QpStateChanged changed, boolean wasReset) {
        if (changed.to() == QpState.SQD || changed.from() == QpState.SQD) {
            inFlight.forget(); // a drained queue's WQEs are the driver's again, to cancel
        }
        state = changed.to();
        wqes.format(new QpContext().wrap(changed.context().buffer(), 0).st());
        failed = changed.to() == QpState.ERR || changed.to() == QpState.SQER;
        error = failed ? error : null;
        if (failed && changed.cause().isEmpty()) {
            draining = true;
            inFlight.forget(); // the driver has called its WQEs off
        }
        QpDoorbellRecord record = readWorkRecord();
        if (changed.from() == QpState.RTR && changed.to() == QpState.RTS && isUnused() && record != null) {
            onReadyToSend(record.sendCounter(), wasReset);
        }
    }

    /**
     * A QP that was reset may still have its last counter in the record. UCX leaves that of a failed DC initiator
     * there, until the next post replaces it.
     */
    private void onReadyToSend(int counter, boolean wasReset) {
        if (counter != 0 && wasReset) {
            leftover = new Leftover(counter, wqes.firstEntry());
        } else if (counter != 0) {
            String seen = "the send counter is " + counter + " when the QP becomes ready to send";
            derail(Rule.DBREC_NOT_ZEROED, seen, workRecordEvidence());
        }
    }

    /** A driver that counts on after a reset has its old WQEs run again. */
    private void checkRestart(DoorbellRung doorbell) {
        if (leftover != null
                && doorbell.wqeIndex() >= leftover.counter()
                && Objects.equals(leftover.firstEntry(), wqes.firstEntry())) {
            String seen = "the send counter was " + leftover.counter() + " at the reset, and still counts from there";
            derail(Rule.DBREC_NOT_ZEROED, seen, workRecordEvidence());
        }
        leftover = null;
    }

    void onErrorCqe() {
        failed = true;
        freed = retiredUpTo;
    }

    /** Takes an error CQE of either of the QP's queues. */
    void onError(WatchedCq cq, CqeWritten written) {
        QpDoorbellRecord record = error == null && !draining ? readWorkRecord() : null;
        if (record != null) {
            error = new UnpolledError(this, written, record.sendCounter());
        }
        if (error != null) {
            error.onError(cq);
        }
    }

    void onDrain() {
        draining = true;
    }

    void onStrayDoorbell(DoorbellIgnored ignored) {
        strayDoorbell = ignored;
        if (state == QpState.INIT || state == QpState.RTR) {
            String seen = "its doorbell was rung in state " + QpState.nameOf(state) + ", where it is lost";
            derail(Rule.DOORBELL_BEFORE_RTS, seen, List.of(new Event.Part(SendDoorbell.layout(), ignored.doorbell())));
            missingReported = true;
        }
    }

    /**
     * Under a guest a doorbell comes late: the record may be past it, and its WQE may have run. Some drivers ring with
     * a bare counter and queue number; such a doorbell, whose ds is 0, announces no WQE of its own.
     */
    void onDoorbell(DoorbellRung doorbell) {
        if (error != null && !draining) {
            error.onPosted(doorbell.posted());
        }
        checkRestart(doorbell);
        hadEarlierDoorbell = lastDoorbell != null;
        lastDoorbell = doorbell;
        doorbellWqe = null;
        strayDoorbell = null;
        missingReported = false;
        int index = witness.control(doorbell.doorbell()).wqeIndex();
        lag += Wrapping.to16(doorbell.posted() - rung)
                - (Wrapping.to16(index - doorbellIndex + MOST_REORDERING) - MOST_REORDERING);
        doorbellIndex = index;
        boolean hasRun = Wrapping.compare16(index, doorbell.fetched()) < 0 || isLapsBehind();
        int outstanding = Wrapping.to16(doorbell.posted() - doorbell.retired());
        boolean covered = hasRun || Wrapping.to16(index - doorbell.retired()) < outstanding;
        if (outstanding > ring.entries() || (!covered && wqebbsOf(doorbell) > 0)) {
            judgeRecord(doorbell, outstanding);
        } else if (Wrapping.to16(doorbell.posted() - freed) > ring.entries() && !failed) {
            report(
                    Rule.SQ_OVERRUN,
                    overrun(doorbell) + ": no later WQE has asked for a CQE and got it",
                    doorbell.parts());
        }
        rung = doorbell.posted();
    }

    /** A guest's doorbells can queue up by more than their 16 bits can tell. */
    private boolean isLapsBehind() {
        return witness.concurrent && lag > ring.entries();
    }

    private int wqebbsOf(DoorbellRung doorbell) {
        return WqeRules.wqebbs(witness.control(doorbell.doorbell()).ds());
    }

    private String overrun(DoorbellRung doorbell) {
        return Wrapping.to16(doorbell.posted() - freed) + " WQEBBs are outstanding in a ring of " + ring.entries()
                + ", from counter " + freed + " to " + doorbell.posted();
    }

    /** The record's send counter does not fit the doorbell, or the ring. */
    private void judgeRecord(DoorbellRung doorbell, int outstanding) {
        QpDoorbellRecord record = readWorkRecord();
        if (record == null) {
            return;
        }
        int posted = doorbell.posted();
        int end = Wrapping.to16(doorbell.wqeIndex() + wqebbsOf(doorbell));
        int word = witness.dword(QpDoorbellRecord.SEND_COUNTER_OFFSET);
        String announces = "the doorbell announces WQE " + doorbell.wqeIndex();
        List<Event.Part> parts = witness.evidence(QpDoorbellRecord.layout());
        if (posted != end && isSwapOf(word, end)) {
            derail(
                    Rule.BYTE_ORDER,
                    announces + ", and the dword of the send counter is " + Witness.hex(word) + ", which is " + end
                            + " swapped",
                    parts);
        } else if (posted == rung && Wrapping.compare16(record.receiveCounter(), doorbell.wqeIndex()) > 0) {
            derail(
                    Rule.DBREC_WRONG_WORD,
                    announces + ", but the send counter is still " + posted + " and the receive counter has moved to "
                            + record.receiveCounter(),
                    parts);
        } else if (posted != end && startedDirty()) {
            derail(Rule.DBREC_NOT_ZEROED, dirtyStart(), parts);
        } else if (outstanding > ring.entries() && Wrapping.compare16(posted, doorbell.wqeIndex()) > 0) {
            derail(Rule.SQ_OVERRUN, overrun(doorbell), parts);
        } else {
            String missing = wqes.isInRing(doorbell.wqeIndex()) ? "" : ", and the ring does not hold that WQE";
            derail(
                    Rule.DOORBELL_BEFORE_WQE,
                    announces + ", but the record's send counter is " + posted + missing,
                    parts);
        }
    }

    private static boolean isSwapOf(int word, int counter) {
        return counter != 0
                && (Integer.reverseBytes(word) == counter || Character.reverseBytes((char) word) == counter);
    }

    private boolean startedDirty() {
        return !hadEarlierDoorbell
                && counterAtStart != 0
                && lastDoorbell != null
                && lastDoorbell.posted() >= counterAtStart;
    }

    private String dirtyStart() {
        return "the send counter was " + counterAtStart + " before the first WQE, and still counts from there";
    }

    void onAnnounced(WqeAnnounced announced) {
        boolean followsDoorbellWqe = doorbellWqe != null;
        if (announced.counter() == doorbellIndex && !isLapsBehind()) {
            doorbellWqe = announced;
        }
        if (isDerailed()) {
            return;
        }
        if (wqes.isInPlace(announced.counter(), announced.wqe())) {
            wqes.checkWrap(announced);
            wqes.checkInlineBits(announced);
            segments.check(announced);
            inFlight.add(announced);
        } else if (startedDirty()) {
            derail(Rule.DBREC_NOT_ZEROED, dirtyStart(), workRecordEvidence());
        } else {
            wqes.judgeMisplaced(announced.counter(), announced.wqe(), followsDoorbellWqe);
        }
    }

    void onBlueFlame(BlueFlameWritten written) {
        if (doorbellWqe != null && doorbellWqe.counter() == written.counter()) {
            wqes.compareBlueFlame(doorbellWqe.wqe(), written);
        }
    }

    void onRejected(WqeRejected rejected) {
        if (!isDerailed() && !inFlight.hasChanged(rejected.counter())) {
            wqes.judgeRejected(rejected);
        }
    }

    /** A WQE that was not seen at its doorbell counts as signalled. */
    void onRetired(WqeRetired retired) {
        Bytes wqe = inFlight.retire(retired.counter());
        retiredUpTo = Wrapping.to16(retired.counter() + retired.wqebbs());
        if (wqe == null || failed || getsCqe(wqe)) {
            freed = retiredUpTo;
        }
    }

    /** An operation on a list of tags has its own way to ask for one. */
    private boolean getsCqe(Bytes wqe) {
        ControlSegment control = witness.control(wqe);
        return control.ce() >= CompletionMode.ALWAYS
                || (control.opcode() == WqeOpcode.TAG_MATCHING
                        && wqe.length() >= ControlSegment.SIZE + TagSegment.SIZE
                        && new TagSegment()
                                .wrap(wqe.buffer(), ControlSegment.SIZE)
                                .wantsCqe());
    }

    @Override
    void reportPending() {
        inFlight.checkAll();
        onReleased();
    }

    /** The WQE in the ring shows that the record's memory is still the queue's. */
    @Override
    void onReleased() {
        if (error != null) {
            error.reportPending();
        }
        QpDoorbellRecord record = readWorkRecord();
        int posted = record == null ? rung : record.sendCounter();
        boolean isLeftOver = isUnused() && posted == counterAtStart;
        if (posted != rung && !isLeftOver && !missingReported && wqes.isInRing(rung)) {
            missingReported = true;
            String doorbell = strayDoorbell == null
                    ? "no doorbell followed"
                    : "its doorbell went to UAR " + strayDoorbell.uar() + ", and " + strayDoorbell.cause();
            report(
                    Rule.DOORBELL_MISSING,
                    "the send counter moved from " + rung + " to " + posted + ", but " + doorbell,
                    workRecordEvidence());
        }
    }
}
