package org.hcaemu.device.memory;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.hcaemu.bus.PageList;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.prm.mkey.CreateUmemIn;
import org.hcaemu.prm.mkey.CreateUmemOut;
import org.hcaemu.prm.mkey.DestroyUmemIn;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.mkey.UmemContext;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.prm.wqe.WorkQueue;

/** Finds the memory that a command names for a ring or a doorbell record: in a list of pages, or in a UMEM. */
public final class Placements {
    private static final int MAX_LOG_PAGE = 19;
    private static final int OFFSET_STEPS = 64;
    private static final int RING_ALIGNMENT = 64;

    private final Inventory inventory;
    private final ObjectTable<Umem> umems;

    public Placements(Inventory inventory, CommandTable commands) {
        this.inventory = inventory;
        umems = inventory.table("UMEM", 1, 1 << Limits.LOG_UMEMS);
        commands.add(CreateUmemIn.OPCODE, this::createUmem);
        commands.add(
                DestroyUmemIn.OPCODE,
                c -> umems.remove(c, c.input(new DestroyUmemIn()).umemId()));
    }

    /**
     * A ring in the page list that starts at {@code listOffset} of the input.
     *
     * @param logPageSize in units of 4 KiB
     * @param pageOffset in 64ths of a page
     */
    public Placement inPages(Command command, int listOffset, int logPageSize, int pageOffset, long bytes) {
        int shift = pageShift(logPageSize);
        long start = (1L << shift) / OFFSET_STEPS * pageOffset;
        int count = (int) ((start + bytes + (1L << shift) - 1) >>> shift);
        command.requireInput(listOffset + (long) count * Long.BYTES);
        DirectBuffer in = command.extendedInput(0);
        long[] pages = new long[count];
        for (int i = 0; i < count; i++) {
            pages[i] = in.getLong(listOffset + i * Long.BYTES, ByteOrder.BIG_ENDIAN) & -(1L << Limits.LOG_PAGE);
        }
        return new Placement(new PageList(pages, shift, start), null);
    }

    /** A ring in a UMEM. */
    public Placement inUmem(Command command, int umemId, long offset, long bytes) {
        Placement placement = region(command, umemId, offset, bytes);
        if (placement.address() % RING_ALIGNMENT != 0) {
            throw CommandFailure.badParameter("the ring at offset %d of its UMEM is not aligned to 64 bytes", offset);
        }
        return placement;
    }

    /** The ring of a {@code wq} context that lies in the command's input. */
    public Placement ringOf(Command command, WorkQueue wq) {
        long bytes = 1L << (wq.logWqSz() + wq.logWqStride());
        return wq.wqUmemValid()
                ? inUmem(command, wq.wqUmemId(), wq.wqUmemOffset(), bytes)
                : inPages(command, wq.offset() + WorkQueue.PAS_OFFSET, wq.logWqPgSz(), wq.pageOffset(), bytes);
    }

    /** The doorbell record of a {@code wq} context. */
    public Placement doorbellRecordOf(Command command, WorkQueue wq) {
        return doorbellRecord(command, wq.dbrAddr(), wq.dbrUmemValid(), wq.dbrUmemId());
    }

    /** A doorbell record at an address, or at that offset of a UMEM. */
    public Placement doorbellRecord(Command command, long address, boolean inUmem, int umemId) {
        if (address % Integer.BYTES != 0) {
            throw CommandFailure.badParameter("dbr_addr 0x%x is not aligned to 4 bytes", address);
        }
        if (!inUmem) {
            return new Placement(new PageList(new long[] {address}, Limits.LOG_PAGE, 0), null);
        }
        Placement placement = region(command, umemId, address, QpDoorbellRecord.SIZE);
        if (placement.pages().contiguous(0) < QpDoorbellRecord.SIZE) {
            throw CommandFailure.badParameter("the doorbell record at offset %d crosses a page", address);
        }
        return placement;
    }

    /** Any bytes of a UMEM. */
    Placement region(Command command, int umemId, long offset, long bytes) {
        Umem umem = umems.resource(command, umemId);
        return new Placement(umem.from(offset, bytes), umem);
    }

    private static int pageShift(int logPageSize) {
        CommandFailure.requireRange("log_page_size", logPageSize, 0, MAX_LOG_PAGE);
        return Limits.LOG_PAGE + logPageSize;
    }

    private void createUmem(Command command) {
        UmemContext in = command.input(new CreateUmemIn()).umem();
        CreateUmemOut out = command.output(new CreateUmemOut());
        int shift = pageShift(in.logPageSize());
        CommandFailure.requireRange("num_of_mtt", in.numOfMtt(), 1, Integer.MAX_VALUE);
        CommandFailure.requireRange("page_offset", in.pageOffset(), 0, (1L << shift) - 1);
        command.requireInput(CreateUmemIn.SIZE + in.numOfMtt() * Mtt.SIZE);
        inventory.requireRoom(in.numOfMtt() * Mtt.SIZE);
        long[] pages = new long[(int) in.numOfMtt()];
        boolean writable = true;
        for (int i = 0; i < pages.length; i++) {
            pages[i] = Mkey.addressOf(in.mtt(i).page());
            writable &= in.mtt(i).wrEn();
        }
        Umem umem = new Umem(new PageList(pages, shift, in.pageOffset()), writable);
        out.umemId(umems.add(command, umem, in.numOfMtt() * Mtt.SIZE).number());
    }
}
