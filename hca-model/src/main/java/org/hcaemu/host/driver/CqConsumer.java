package org.hcaemu.host.driver;

import java.util.Arrays;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.host.HostException;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.cq.CqArmCommand;
import org.hcaemu.prm.cq.CqArmDoorbell;
import org.hcaemu.prm.cq.CqDoorbellRecord;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeTail;
import org.jspecify.annotations.Nullable;

/** Software's end of a CQ: it finds new CQEs by their owner bit, tells its progress, and arms. */
public final class CqConsumer {
    private static final int SEQUENCE_NUMBERS = 4;

    /** So many waiting CQEs are cheap to move up in the ring each time that a QP's are discarded. */
    private static final int FEW = 64;

    private static final int NO_QP = -1;

    private final int number;
    private final DoorbellRecord record;
    private final UarRegisters uar;

    private final CqArmDoorbell armDoorbell = new CqArmDoorbell().allocate();
    private final UnsafeBuffer entry;
    private final Cqe cqe;

    /** Where in an entry the dword lies that the device writes last. */
    private final int tailOffset;

    /** Of a collapsed CQ, the entry that was last taken. */
    private final @Nullable UnsafeBuffer lastSeen;

    /** While there are any, these stand for the entries from the consumer counter on, whose bytes are out of date. */
    private @Nullable WaitingCqes waiting;

    private boolean shared;
    private Ring ring;
    private int consumerCounter;
    private int eventsHandled;
    private boolean armed;
    private boolean armedForAny;

    /** Goes on from the consumer counter that the record holds. */
    public CqConsumer(int number, Ring ring, DoorbellRecord record, UarRegisters uar, boolean collapsed) {
        this.number = number;
        this.ring = ring;
        this.record = record;
        this.uar = uar;
        entry = new UnsafeBuffer(new byte[ring.stride()]);
        cqe = new Cqe().wrap(entry, ring.stride() - Cqe.SIZE);
        tailOffset = cqe.offset() + CqeTail.OWNER_OFFSET;
        lastSeen = collapsed ? new UnsafeBuffer(new byte[ring.stride()]) : null;
        resume();
    }

    /** Goes on from where another party stopped polling, having taken all that there was. */
    public void resume() {
        consumerCounter = record.load(new CqDoorbellRecord().allocate()).updateCi();
        if (lastSeen != null) {
            ring.readEntry(0, lastSeen);
        }
    }

    /** Keeps the ring's bytes up to date from now on, for another party that reads them. */
    public void share() {
        shared = true;
        writeBack();
    }

    /** Marks every entry of a new ring as not a completion. */
    public static void invalidate(Ring ring) {
        UnsafeBuffer blank = new UnsafeBuffer(new byte[ring.stride()]);
        new Cqe()
                .wrap(blank, ring.stride() - Cqe.SIZE)
                .opcode(CqeOpcode.INVALID)
                .owner(1);
        ring.fill(blank);
    }

    public int number() {
        return number;
    }

    public Ring ring() {
        return ring;
    }

    public DoorbellRecord record() {
        return record;
    }

    public UarRegisters uar() {
        return uar;
    }

    public boolean isCollapsed() {
        return lastSeen != null;
    }

    /** The number of CQEs taken, not wrapped. */
    public int consumerCounter() {
        return consumerCounter;
    }

    /** A copy of the CQE that {@link #next} last took. Its buffer is the whole entry. */
    public Cqe cqe() {
        return cqe;
    }

    /** Takes the next CQE, if there is one, without telling the device. */
    public boolean next() {
        if (lastSeen != null) {
            return nextCollapsed(lastSeen);
        }
        if (waiting != null) {
            takeOldest(waiting);
            consumerCounter++;
            return true;
        }
        int tail = ring.dword(consumerCounter, tailOffset);
        if (!isSoftwares(tail, consumerCounter) || CqeTail.opcodeIn(tail) == CqeOpcode.RESIZE_CQ) {
            return false;
        }
        ring.readEntry(consumerCounter++, entry);
        return true;
    }

    /** Counts entries as taken without reading them as CQEs, as those of a compressed run are. */
    public void skip(int entries) {
        consumerCounter += entries;
    }

    /** Writes the consumer counter to the doorbell record, which gives the entries before it back to the device. */
    public void updateCi() {
        record.store(CqDoorbellRecord.UPDATE_CI_OFFSET, CqDoorbellRecord.updateCiWord(Wrapping.to24(consumerCounter)));
    }

    /** Asks for one event. */
    public void arm(boolean solicitedOnly) {
        arm(solicitedOnly, eventsHandled & (SEQUENCE_NUMBERS - 1));
    }

    /** Asks for one event with any sequence number. The right one counts the events that were acknowledged. */
    public void arm(boolean solicitedOnly, int sequence) {
        armed = true;
        armedForAny |= !solicitedOnly;
        int ci = Wrapping.to24(consumerCounter);
        int command = solicitedOnly ? CqArmCommand.SOLICITED : CqArmCommand.NEXT;
        record.store(
                CqDoorbellRecord.CQ_CI_OFFSET,
                CqDoorbellRecord.cmdSnWord(sequence)
                        | CqDoorbellRecord.cmdWord(command)
                        | CqDoorbellRecord.cqCiWord(ci));
        uar.armCq(armDoorbell.cmdSn(sequence).cmd(command).cqCi(ci).cqn(number));
    }

    public void acknowledgeEvent() {
        eventsHandled++;
        armed = false;
        armedForAny = false;
    }

    /** Whether an event has been asked for since the last one. */
    public boolean isArmed() {
        return armed;
    }

    public boolean isArmedForSolicited() {
        return armed && !armedForAny;
    }

    /** A copy of the CQE that {@link #next} would take, if there is one. */
    public @Nullable Cqe peek() {
        writeBack();
        UnsafeBuffer copy = new UnsafeBuffer(new byte[ring.stride()]);
        ring.readEntry(lastSeen == null ? consumerCounter : 0, copy);
        Cqe next = new Cqe().wrap(copy, cqe.offset());
        boolean isNew = lastSeen == null
                ? next.owner() == ring.ownerAt(consumerCounter)
                : !Arrays.equals(copy.byteArray(), lastSeen.byteArray());
        return isNew && next.opcode() != CqeOpcode.INVALID ? next : null;
    }

    /**
     * Whether the device has gone round the ring and past a next entry that is not software's, as it may where
     * overruns are ignored. On the first pass that entry is then written, and later the one before it has changed.
     */
    public boolean isLapped() {
        writeBack();
        int next = ring.dword(consumerCounter, tailOffset);
        if (isCollapsed() || CqeTail.opcodeIn(next) == CqeOpcode.INVALID) {
            return false;
        }
        return Integer.compareUnsigned(consumerCounter, ring.size()) < 0
                || !isSoftwares(ring.dword(consumerCounter - 1, tailOffset), consumerCounter - 1);
    }

    /**
     * Removes the waiting CQEs of a QP, and shows each to an action. The others keep their order, and the device has
     * the room at once. Where many wait they stay out of the ring, so that closing all QPs copies each CQE only once.
     */
    public void discard(int qpn, Consumer<Cqe> action) {
        if (isCollapsed()) {
            return;
        }
        WaitingCqes all = waiting == null ? new WaitingCqes() : waiting;
        boolean resizing = false;
        while (all.size() < ring.size() && load(consumerCounter + all.size())) {
            resizing |= owningQp() == NO_QP;
            all.add(owningQp(), entry.byteArray().clone());
        }
        int count = all.size();
        all.removeAll(qpn, bytes -> {
            entry.putBytes(0, bytes);
            action.accept(cqe);
        });
        int removed = count - all.size();
        consumerCounter += removed;
        waiting = all.size() == 0 ? null : all;
        if (shared || resizing || all.size() <= FEW) {
            writeBack();
        }
        if (removed > 0) {
            updateCi();
        }
    }

    /** Follows a resize: the CQEs that wait before the resize CQE move to the new ring, each one place on. */
    public void moveTo(Ring resized) {
        writeBack();
        for (int index = consumerCounter; ; index++) {
            if (index - consumerCounter >= ring.size() || !load(index)) {
                throw new HostException("CQ 0x" + Integer.toHexString(number) + " was resized without a resize CQE");
            }
            if (cqe.opcode() == CqeOpcode.RESIZE_CQ) {
                break;
            }
            store(resized, index + 1);
        }
        ring = resized;
        consumerCounter++;
        updateCi();
    }

    private void writeBack() {
        for (int index = consumerCounter; waiting != null; index++) {
            takeOldest(waiting);
            store(ring, index);
        }
    }

    private void takeOldest(WaitingCqes from) {
        entry.putBytes(0, from.oldest());
        from.removeOldest(owningQp());
        if (from.size() == 0) {
            waiting = null;
        }
    }

    private int owningQp() {
        return cqe.opcode() == CqeOpcode.RESIZE_CQ ? NO_QP : cqe.qpn();
    }

    /** Loads an entry, and tells whether it is software's. */
    private boolean load(int index) {
        ring.readEntry(index, entry);
        return isSoftwares(ring.dword(index, tailOffset), index);
    }

    private boolean isSoftwares(int tail, int index) {
        return CqeTail.ownerIn(tail) == ring.ownerAt(index) && CqeTail.opcodeIn(tail) != CqeOpcode.INVALID;
    }

    private void store(Ring to, int index) {
        cqe.owner(to.ownerAt(index));
        to.write(index, entry, 0, entry.capacity());
    }

    /** The owner bit says nothing when every CQE lands in one place, but no two CQEs have the same bytes. */
    private boolean nextCollapsed(UnsafeBuffer previous) {
        load(0);
        if (cqe.opcode() == CqeOpcode.INVALID || Arrays.equals(entry.byteArray(), previous.byteArray())) {
            return false;
        }
        previous.putBytes(0, entry, 0, entry.capacity());
        consumerCounter++;
        return true;
    }
}
