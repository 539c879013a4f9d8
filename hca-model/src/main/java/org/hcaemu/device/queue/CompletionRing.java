package org.hcaemu.device.queue;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.agrona.DirectBuffer;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.RingMap;
import org.hcaemu.bus.Signatures;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.engine.Awkwardness;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.memory.Umem;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CqDoorbellRecord;
import org.hcaemu.prm.cq.CqStatus;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.Cqe128;
import org.hcaemu.prm.cq.CqeFormat;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSize;
import org.hcaemu.prm.cq.InlineCqe;
import org.hcaemu.prm.cq.VendorSyndrome;
import org.hcaemu.prm.eq.CqErrorSyndrome;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.CqeWritten;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.RingFailed;
import org.hcaemu.trace.Topic;
import org.jspecify.annotations.Nullable;

/**
 * A CQ. A queue completes a WQE by filling in the CQE that {@link #begin} returns, and calling {@link #complete}; the
 * CQ adds the owner bit, the format and the signature.
 */
public final class CompletionRing extends DeviceObject {
    private static final int CQE_AT = Cqe128.CQE_OFFSET;

    /** A work queue that completes here. */
    public interface User {
        /** The CQ has failed, so the queue must too. Called from a step of its own. */
        void onCqFailure();
    }

    final CqContext context = new CqContext().allocate();
    final Notification notification;
    EventQueue eq;
    RingMap ring;
    private @Nullable Umem ringUmem;

    private final Engine engine;
    private final CompletionQueues shared;
    private final long doorbellRecord;
    private final Set<User> users = new LinkedHashSet<>(2);
    private final Task failUsers = new Task() {
        @Override
        protected void run() {
            List.copyOf(users).forEach(User::onCqFailure);
        }
    };
    private final int cqeOffset;
    private final boolean collapsed;
    private final boolean padded;
    private boolean failed;
    private int producer;
    private int consumer;

    CompletionRing(
            Engine engine,
            CompletionQueues shared,
            CqContext created,
            RingMap ring,
            long doorbellRecord,
            EventQueue eq) {
        this.engine = engine;
        this.shared = shared;
        this.ring = ring;
        this.doorbellRecord = doorbellRecord;
        this.eq = eq;
        context.copy(created).status(CqStatus.OK);
        cqeOffset = ring.stride() - Cqe.SIZE;
        collapsed = context.cc();
        padded = context.cqeSz() == CqeSize.BYTES_128_PADDED;
        notification = new Notification(engine, this);
        notification.startIn(created.st());
    }

    /** The context as it was created or modified, for reading. */
    public CqContext context() {
        return context;
    }

    public boolean hasFailed() {
        return failed;
    }

    /** The most bytes of a message that fit in an entry. */
    public int inlineRoom() {
        return cqeOffset > 0 ? Cqe128.INLINE_DATA_COUNT : InlineCqe.INLINE_DATA_COUNT;
    }

    /** Tells the queue if this CQ fails, or has. It must also {@link DeviceObject#hold} the CQ. */
    public void attach(User user) {
        users.add(user);
        if (failed) {
            engine.scheduler().wake(failUsers);
        }
    }

    /** Writes any CQEs that are held back, as an event that must follow them is about to be raised. */
    public void settle() {
        shared.settle();
    }

    public void detach(User user) {
        users.remove(user);
    }

    /** The CQE to fill in, zeroed but for these fields and the timestamp. It is shared by all CQs. */
    public Cqe begin(int opcode, int qpn, int wqeCounter, int userIndex) {
        return shared.cqe
                .clear()
                .userIndex(userIndex)
                .timestamp(engine.timestamp())
                .qpn(qpn)
                .wqeCounter(wqeCounter)
                .opcode(opcode);
    }

    /** Puts the message, which must fit {@link #inlineRoom}, in the CQE that was begun. */
    public void inline(DirectBuffer from, int offset, int length) {
        boolean small = length <= InlineCqe.INLINE_DATA_COUNT;
        shared.entry.setMemory(0, CQE_AT, (byte) 0);
        shared.entry.putBytes(small ? CQE_AT : 0, from, offset, length);
        shared.cqe.cqeFormat(small ? CqeFormat.INLINE_32 : CqeFormat.INLINE_64);
    }

    /** Writes the CQE that was begun. With {@code forceEvent}, it raises an event even if the CQ is not armed. */
    public void complete(boolean forceEvent) {
        if (engine.awkward().is(Awkwardness.BURSTY_CQES)) {
            shared.held.hold(this, forceEvent);
        } else {
            write(1, forceEvent);
        }
    }

    /** Writes an error CQE: of a send WQE if {@code wqeOpcode} is not negative, else of a receive WQE. */
    public void completeInError(WqeError error, int wqeOpcode, int qpn, int wqeCounter, int userIndex) {
        boolean receive = wqeOpcode < 0;
        shared.error
                .clear()
                .userIndex(userIndex)
                .hwErrorSyndrome(error.hardware())
                .hwSyndromeType(error.hardwareType())
                .vendorErrSynd(error.vendor())
                .syndrome(error.syndrome())
                .sWqeOpcode(receive ? 0 : wqeOpcode)
                .qpn(qpn)
                .wqeCounter(wqeCounter)
                .opcode(receive ? CqeOpcode.RESP_ERR : CqeOpcode.REQ_ERR)
                .solicited(!receive || error.vendor() != VendorSyndrome.SCATTER_KEY_NOT_VALID);
        complete(false);
    }

    /** Whether this many entries can be written without an overrun. Call it before {@link #begin}. */
    public boolean hasRoom(int entries) {
        shared.held.release();
        return !failed && fits(entries);
    }

    /** Writes 64 bytes, such as mini CQEs, this many entries past the next one, for which there must be room. */
    public void writeAhead(int distance, DirectBuffer from, int offset) {
        if (isReadOnly()
                || !engine.memory().write(ring.address(producer + distance, cqeOffset), from, offset, Cqe.SIZE)) {
            fail(CqStatus.CQ_WRITE_FAIL);
        }
    }

    /** Writes the CQE that was begun as the first of a run, which takes this many entries with those written ahead. */
    public void completeRun(int entries) {
        write(entries, false);
    }

    /** Writes what is in the shared entry. An error counts as solicited, whatever its bit says. */
    void write(int entries, boolean forceEvent) {
        if (publish(entries)) {
            notification.onCompletions(entries, shared.cqe.solicited() || isError(), forceEvent);
        }
    }

    private boolean isError() {
        return shared.cqe.opcode() == CqeOpcode.RESP_ERR;
    }

    private boolean publish(int entries) {
        if (failed) {
            return false;
        }
        if (!fits(entries)) {
            fail(CqStatus.CQ_OVERFLOW);
            return false;
        }
        Cqe cqe = shared.cqe.owner(ring.owner(producer));
        boolean holdsMessage = cqe.cqeFormat() == CqeFormat.INLINE_64;
        if (padded && !holdsMessage) {
            shared.entry.setMemory(0, CQE_AT, (byte) 0);
        }
        int from = holdsMessage || padded ? 0 : CQE_AT;
        int length = Cqe128.SIZE - from;
        cqe.signature(cqe.xor() ^ Signatures.VALID ^ Signatures.xor(producer));
        int slot = collapsed ? 0 : producer;
        if (engine.trace().wants(Topic.CQE)) {
            Bytes bytes = Bytes.copyOf(shared.entry, from, length);
            engine.trace().emit(new CqeWritten(number(), producer, ring.index(slot), bytes));
        }
        // The halves of a large entry are written apart, as they may lie in two pages.
        if (isReadOnly()
                || (from == 0 && !engine.memory().write(ring.address(slot, 0), shared.entry, 0, CQE_AT))
                || !engine.memory().publish(ring.address(slot, cqeOffset), shared.entry, CQE_AT, Cqe.SIZE)) {
            fail(CqStatus.CQ_WRITE_FAIL);
            return false;
        }
        producer = Wrapping.to24(producer + entries);
        return true;
    }

    private boolean isReadOnly() {
        return ringUmem != null && !ringUmem.isWritable();
    }

    /** The doorbell record is read only when the ring seems full. */
    private boolean fits(int entries) {
        int room = ring.entries() - entries;
        return Wrapping.to24(producer - consumer) <= room || context.oi() || unread() <= room;
    }

    /** The entries that software has not taken, by its doorbell record. */
    int unread() {
        long word = engine.memory().readDword(doorbellRecord + CqDoorbellRecord.UPDATE_CI_OFFSET);
        if (word != Memory.UNMAPPED) {
            consumer = CqDoorbellRecord.updateCiIn((int) word);
        }
        return Wrapping.to24(producer - consumer);
    }

    /** The last entry of the old ring tells software to move what it has not read to the new one. */
    void resize(RingMap larger) {
        shared.cqe.clear().opcode(CqeOpcode.RESIZE_CQ);
        publish(1);
        ring = larger;
    }

    int producer() {
        return producer;
    }

    long doorbellRecord() {
        return doorbellRecord;
    }

    CqContext query() {
        unread();
        notification.describe(context);
        return context.consumerCounter(consumer).producerCounter(producer);
    }

    void raiseEvent() {
        shared.eqs.completion(eq, number());
    }

    /** Keeps the UMEM that the ring lies in, if any, and lets go of the one before. */
    void keep(@Nullable Umem umem) {
        if (ringUmem != null) {
            ringUmem.release();
        }
        ringUmem = umem;
        if (umem != null) {
            umem.retain();
        }
    }

    void stop() {
        keep(null);
        engine.scheduler().cancel(notification);
    }

    private void fail(int status) {
        if (failed) {
            return;
        }

        boolean overrun = status == CqStatus.CQ_OVERFLOW;
        if (engine.trace().wants(Topic.FAULT)) {
            engine.trace().emit(new RingFailed(QueueKind.CQ, number(), overrun, producer, consumer));
        }
        enterError(status);
    }

    /** Takes no more CQEs, and tells the driver and the queues. */
    void enterError(int status) {
        failed = true;
        context.status(status);
        boolean overrun = status == CqStatus.CQ_OVERFLOW;
        shared.eqs.cqFailed(number(), overrun ? CqErrorSyndrome.CQ_OVERRUN : CqErrorSyndrome.CQ_ACCESS_VIOLATION_ERROR);
        engine.scheduler().wake(failUsers);
    }
}
