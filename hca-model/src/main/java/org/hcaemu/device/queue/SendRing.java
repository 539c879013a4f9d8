package org.hcaemu.device.queue;

import java.util.List;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.PageList;
import org.hcaemu.bus.RingMap;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.engine.Awkwardness;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Task;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.trace.BlueFlameWritten;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.DoorbellRung;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.QueueDestroyed;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.WqeAnnounced;
import org.hcaemu.trace.WqeFetched;
import org.hcaemu.trace.WqeRejected;
import org.hcaemu.trace.WqeRetired;
import org.jspecify.annotations.Nullable;

/**
 * The ring of a QP's send queue or of an Ethernet SQ, with its three counters of WQEBBs: posted, by the doorbell
 * record; next, to start; and retired.
 */
public final class SendRing {
    /** The ring of a QP on which only the device sends. Nothing is ever posted to it. */
    public static final RingMap NONE = new RingMap(new PageList(new long[0], 0, 0), 0, 0);

    private static final int MAX_LATE_NANOS = 100_000;
    private static final int MAX_ANNOUNCED = 256;

    /** What works off a ring. */
    public abstract static class Worker extends Task {
        /** For the trace: the memory that this WQE will send, with no effect on anything. */
        protected abstract List<WqeAnnounced.Span> locatePayload(SendWqe wqe);
    }

    final QueueKind kind;
    final int number;
    final int uar;

    private final Engine engine;
    private final SendRings rings;
    private final RingMap ring;
    private final long doorbellRecord;
    private final int format;
    private final Worker worker;
    private @Nullable LateDoorbell lateDoorbell;
    private byte @Nullable [] blueFlame;
    private boolean takesDoorbells;
    private boolean hasReportedError;
    private int posted;
    private int announced;
    private int next;
    private int retired;

    /** The kind and the format, which is as in {@link WqeFetched}, are for the trace. */
    SendRing(
            SendRings rings,
            QueueKind kind,
            int number,
            int uar,
            RingMap ring,
            long doorbellRecord,
            int format,
            Worker worker) {
        engine = rings.engine;
        this.rings = rings;
        this.kind = kind;
        this.number = number;
        this.uar = uar;
        this.ring = ring;
        this.doorbellRecord = doorbellRecord;
        this.format = format;
        this.worker = worker;
    }

    /** Starts from counter 0. Call it when the queue leaves its reset state. */
    public void open() {
        if (ring.equals(NONE)) {
            return;
        }
        rings.open.put(number, this);
        if (engine.trace().wants(Topic.STATE)) {
            engine.trace().emit(new QueueCreated(kind, number, ring, doorbellRecord, false));
        }
    }

    /** The queue has become ready to send, for the first time or again. Earlier doorbells were lost. */
    public void takeDoorbells() {
        takesDoorbells = true;
        hasReportedError = false;
    }

    boolean takesDoorbells() {
        return takesDoorbells;
    }

    /** Whether a WQE of a {@link CompletionMode}, which has failed or is flushed, gets a CQE. Ask once for each. */
    public boolean reportsError(int completionMode) {
        boolean reports = !hasReportedError || completionMode != CompletionMode.ON_FIRST_ERROR;
        hasReportedError = true;
        return reports;
    }

    /** Stops the worker and forgets all WQEs, if the ring is open. Call it when the queue is reset or destroyed. */
    public void close() {
        if (rings.open.remove(number) != null && engine.trace().wants(Topic.STATE)) {
            engine.trace().emit(new QueueDestroyed(kind, number));
        }
        engine.scheduler().cancel(worker);
        if (lateDoorbell != null) {
            engine.scheduler().cancel(lateDoorbell);
        }
        blueFlame = null;
        posted = 0;
        announced = 0;
        next = 0;
        retired = 0;
    }

    /** The doorbell only says to look: how much is posted is in the doorbell record. */
    void onDoorbell(long doorbell) {
        int counter = readRecord();
        if (engine.trace().wants(Topic.DOORBELL)) {
            engine.trace()
                    .emit(new DoorbellRung(kind, number, uar, counter, next, retired, Doorbells.bytesOf(doorbell)));
        }
        if (engine.trace().wants(Topic.PAYLOAD)) {
            announce(counter);
        }
        announced = counter;
        if (engine.awkward().is(Awkwardness.LATE_FETCH)) {
            delay();
            return;
        }
        posted = counter;
        if (engine.awkward().is(Awkwardness.EARLY_FETCH)) {
            engine.scheduler().runNow(worker);
        } else {
            engine.scheduler().wake(worker);
        }
    }

    private void delay() {
        if (lateDoorbell == null) {
            lateDoorbell = new LateDoorbell();
        }
        if (!lateDoorbell.hasAlarm()) {
            engine.scheduler().setAlarm(lateDoorbell, 1 + engine.awkward().choose(MAX_LATE_NANOS));
        }
    }

    /** A whole WQE has been written to a BlueFlame buffer. */
    void onBlueFlame(int counter, byte[] wqe) {
        if (engine.trace().wants(Topic.DOORBELL)) {
            engine.trace().emit(new BlueFlameWritten(kind, number, counter, Bytes.copyOf(wqe)));
        }
        if (engine.awkward().is(Awkwardness.TRUST_BLUEFLAME) && counter == next && hasNext()) {
            blueFlame = wqe;
        }
    }

    /** Takes what is posted without waiting for a doorbell, as a queue does when it fails. */
    public void readDoorbellRecord() {
        takesDoorbells = true;
        posted = ring.equals(NONE) ? 0 : readRecord();
        announced = posted;
    }

    private int readRecord() {
        long word = engine.memory().readDword(doorbellRecord + QpDoorbellRecord.SEND_COUNTER_OFFSET);
        return word == Memory.UNMAPPED ? posted : QpDoorbellRecord.sendCounterIn((int) word);
    }

    private void announce(int upTo) {
        SendWqe wqe = rings.announced;
        int counter = announced;
        for (int i = 0; i < MAX_ANNOUNCED && Wrapping.compare16(upTo, counter) > 0 && read(counter, wqe); i++) {
            List<WqeAnnounced.Span> payload = wqe.misplaced ? List.of() : worker.locatePayload(wqe);
            engine.trace().emit(new WqeAnnounced(kind, number, counter, wqe.bytes(), payload));
            counter = Wrapping.to16(counter + wqe.wqebbs());
        }
    }

    public boolean hasNext() {
        return next != posted;
    }

    public int posted() {
        return posted;
    }

    public int retired() {
        return retired;
    }

    /** Copies the next WQE, and checks its control segment. It stays the next until it is {@link #take}n. */
    public @Nullable WqeError peek(SendWqe wqe) {
        if (blueFlame != null) {
            wqe.buffer.putBytes(0, blueFlame);
            locate(next, wqe);
        } else if (!read(next, wqe)) {
            return WqeError.UNREADABLE;
        }
        return wqe.misplaced || wqe.control.ds() == 0 || wqe.wqebbs() > available() ? WqeError.MALFORMED : null;
    }

    /** Moves past the WQE that was peeked, even a bad one. Returns the WQEBBs that it takes. */
    public int take(SendWqe wqe) {
        if (engine.trace().wants(Topic.WQE)) {
            engine.trace().emit(new WqeFetched(kind, number, next, format, wqe.bytes()));
        }
        int wqebbs = wqe.misplaced ? 1 : Math.min(wqe.wqebbs(), available());
        blueFlame = null;
        next = Wrapping.to16(next + wqebbs);
        return wqebbs;
    }

    /** Copies a WQE that was taken before, as a retransmission does. False if it is no longer there. */
    public boolean reread(int counter, SendWqe wqe) {
        return read(counter, wqe) && !wqe.misplaced;
    }

    /** The oldest WQE that was taken, of this many WQEBBs, has completed. */
    public void retire(int wqebbs) {
        if (engine.trace().wants(Topic.PAYLOAD)) {
            engine.trace().emit(new WqeRetired(kind, number, retired, wqebbs));
        }
        retired = Wrapping.to16(retired + wqebbs);
    }

    /** Tells the trace why {@link #peek} found a WQE malformed. Call it before {@link #take}. */
    public void explain(SendWqe wqe) {
        ControlSegment control = wqe.control;
        if (wqe.misplaced) {
            reject(
                    wqe,
                    Flaw.MISPLACED,
                    "its control segment has wqe_index " + control.wqeIndex() + " and queue number 0x"
                            + Integer.toHexString(control.qpn()));
        } else {
            reject(wqe, Flaw.SIZE, "ds is " + control.ds() + ", and " + available() + " WQEBB(s) are posted");
        }
    }

    /** Tells the trace what is wrong with a WQE, and returns what it completes with. */
    public WqeError reject(SendWqe wqe, Flaw flaw, String cause) {
        if (engine.trace().wants(Topic.FAULT)) {
            engine.trace().emit(new WqeRejected(kind, number, wqe.counter, flaw.traced, cause, wqe.bytes()));
        }
        return flaw.error();
    }

    private int available() {
        return Math.min(Wrapping.to16(posted - next), ring.entries());
    }

    /** Notes what the control segment says of a WQE that has been copied from this counter. */
    private void locate(int counter, SendWqe wqe) {
        ControlSegment control = wqe.control;
        wqe.counter = counter;
        wqe.size = Math.max(control.ds(), 1) * SendWqe.UNIT;
        wqe.misplaced = control.wqeIndex() != counter || control.qpn() != number;
        wqe.data.clear();
    }

    /** A WQE of several WQEBBs goes on at the ring's start when it reaches the end. */
    private boolean read(int counter, SendWqe wqe) {
        if (!engine.memory().read(ring.address(counter, 0), wqe.buffer, 0, SendWqe.BLOCK)) {
            wqe.control.clear();
            locate(counter, wqe);
            return false;
        }
        locate(counter, wqe);
        for (int block = 1; block < wqe.wqebbs(); block++) {
            long address = ring.address(counter + block, 0);
            if (!engine.memory().read(address, wqe.buffer, block * SendWqe.BLOCK, SendWqe.BLOCK)) {
                return false;
            }
        }
        return true;
    }

    /** Takes the doorbells that {@link Awkwardness#LATE_FETCH} has kept waiting. */
    private final class LateDoorbell extends Task {
        @Override
        protected void run() {
            posted = announced;
            engine.scheduler().wake(worker);
        }
    }
}
