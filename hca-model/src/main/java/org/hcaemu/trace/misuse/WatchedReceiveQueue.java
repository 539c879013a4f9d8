package org.hcaemu.trace.misuse;

import java.util.stream.IntStream;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.QueueKind;

/** The rules about a receive ring's doorbell record, which has no doorbell to show when it is first meant. */
final class WatchedReceiveQueue extends WatchedQueue {
    /** A data segment lies in these first bytes of a WQE, whether or not another segment comes before it. */
    private static final int LEAD = 2 * DataSegment.SIZE;

    private final boolean startedZeroed;
    private boolean used;

    WatchedReceiveQueue(Witness witness, QueueCreated created) {
        super(witness, created);
        QpDoorbellRecord record = readWorkRecord();
        startedZeroed = record != null && record.receiveCounter() == 0;
    }

    void onFetched() {
        if (!used) {
            used = true;
            checkRecord();
        }
    }

    /** The QP's send queue is first used, and with it the record that the two share. */
    void checkRecordShared(WatchedSendQueue sendQueue) {
        if (sendQueue.isDerailed()) {
            derailWith(sendQueue);
        } else if (!used) {
            checkRecord();
        }
    }

    /**
     * A counter that is stored little-endian lies in the half of its dword that the device ignores, so the ring seems
     * empty for ever. Returns whether that is so.
     */
    boolean checkSwappedCounter() {
        QpDoorbellRecord record = used ? null : readWorkRecord();
        if (record == null || record.receiveCounter() != 0) {
            return false;
        }
        int word = witness.dword(QpDoorbellRecord.RECEIVE_COUNTER_OFFSET);
        int swapped = Integer.reverseBytes(word);
        if (word == 0 || !isPosted(swapped)) {
            return false;
        }
        if (!isDerailed()) {
            String seen =
                    "the dword of the receive counter is " + Witness.hex(word) + ", which is " + swapped + " swapped";
            derail(Rule.BYTE_ORDER, seen, workRecordEvidence());
        }
        return true;
    }

    @Override
    void reportPending() {
        checkSwappedCounter();
    }

    private void checkRecord() {
        QpDoorbellRecord record = readWorkRecord();
        if (record == null || isDerailed()) {
            return;
        }
        int posted = record.receiveCounter();
        int swapped = Character.reverseBytes((char) posted);
        if (posted == 0 || isPosted(posted)) {
            return;
        }
        if (isPosted(swapped)) {
            derail(
                    Rule.BYTE_ORDER,
                    "the receive counter is " + posted + "; swapped it is " + swapped,
                    workRecordEvidence());
        } else if (!startedZeroed || posted > ring.entries()) { // for a WRITE with immediate, a blank WQE will do
            String why =
                    posted > ring.entries() ? "the ring has " + ring.entries() + " entries" : "they were never written";
            derail(
                    Rule.DBREC_NOT_ZEROED,
                    "at first use the record claims " + posted + " receive WQEs, but " + why,
                    workRecordEvidence());
        }
    }

    /** Whether the ring can hold a first batch of this size. A linked list may go on anywhere after entry 0. */
    private boolean isPosted(int count) {
        return count <= ring.entries() && !isBlank(0) && (kind != QueueKind.RECEIVE || !isBlank(count - 1));
    }

    private boolean isBlank(int counter) {
        int length = Math.min(LEAD, ring.stride());
        return witness.read(ring.address(counter, 0), length)
                && IntStream.range(0, length).allMatch(i -> witness.scratch.getByte(i) == 0);
    }
}
