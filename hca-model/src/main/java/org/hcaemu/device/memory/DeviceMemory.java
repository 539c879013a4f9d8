package org.hcaemu.device.memory;

import java.util.ArrayList;
import java.util.List;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.WholeWords;
import org.hcaemu.device.command.CapabilityPages;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.mkey.AllocMemicIn;
import org.hcaemu.prm.mkey.AllocMemicOut;
import org.hcaemu.prm.mkey.DeallocMemicIn;
import org.hcaemu.prm.mkey.DeviceMemoryCapabilities;
import org.hcaemu.prm.mkey.MemicChange;
import org.hcaemu.prm.mkey.MemicOperation;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.ModifyMemicIn;
import org.hcaemu.prm.mkey.ModifyMemicOut;
import org.jspecify.annotations.Nullable;

/**
 * The memory on the card, and the commands that allocate it. Allocations are placed in a window at the end of BAR 0.
 * That is larger than the memory, as Linux gives each allocation whole pages of it.
 */
public final class DeviceMemory {
    static final int WINDOW_BYTES = 1 << 20;
    static final int OPERATIONS = MemicOperation.TEST_AND_SET + 1;

    /** Where the window starts in BAR 0. An alias of it follows for each {@link MemicOperation}. */
    public static final int WINDOW = (1 << Limits.LOG_BAR) - (1 + OPERATIONS) * WINDOW_BYTES;

    private static final int BYTES = 128 << 10;
    private static final int LOG_UNIT = 6;
    private static final int LOG_GREATEST_ALIGNMENT = Limits.LOG_PAGE - LOG_UNIT;

    /** What new memory holds: nothing promises zeros, and it must not show what its last owner left. */
    private static final byte UNWRITTEN = (byte) 0xa5;

    /** One allocation. */
    static final class Block extends DeviceObject {
        final int start;
        final UnsafeBuffer bytes;

        /** A bit for each {@link MemicOperation} whose alias is mapped. */
        private int aliases;

        private final WholeWords words;

        Block(int start, int size, WholeWords words) {
            this.words = words;
            this.start = start;
            bytes = new UnsafeBuffer(new byte[size]);
            bytes.setMemory(0, size, UNWRITTEN);
        }

        /** A process may have the bytes mapped, and must not see a word half written. */
        void write(int at, DirectBuffer from, int index, int length) {
            words.copy(from, index, bytes, at, length);
        }

        void read(int at, MutableDirectBuffer to, int index, int length) {
            words.copy(bytes, at, to, index, length);
        }

        void moveTo(MutableDirectBuffer other) {
            other.putBytes(0, bytes, 0, bytes.capacity());
            bytes.wrap(other, 0, bytes.capacity());
        }

        int end() {
            return start + bytes.capacity();
        }

        boolean hasAlias(int operation) {
            return (aliases & 1 << operation) != 0;
        }
    }

    private final ObjectTable<Block> table;

    /** In the order of their places. */
    private final List<Block> blocks = new ArrayList<>();

    private final WholeWords words = new WholeWords();
    private int free = BYTES;

    public DeviceMemory(Inventory inventory, CommandTable commands) {
        table = inventory.table("device memory", 0, BYTES >> LOG_UNIT);
        commands.add(AllocMemicIn.OPCODE, this::allocate);
        commands.add(DeallocMemicIn.OPCODE, this::deallocate);
        commands.add(ModifyMemicIn.OPCODE, this::changeAlias);
    }

    public static void advertise(CapabilityPages pages) {
        pages.general().deviceMemory(true);
        pages.page(CapabilityType.DEV_MEM, new DeviceMemoryCapabilities())
                .memic(true)
                .logMinMemicAllocSize(LOG_UNIT)
                .logMaxMemicAddrAlignment(LOG_GREATEST_ALIGNMENT)
                .memicBarStartAddr(WINDOW)
                .memicBarSize(WINDOW_BYTES)
                .maxMemicSize(BYTES)
                .memicOperations((1 << OPERATIONS) - 1)
                .memicIncrementSizes(Byte.BYTES)
                .memicTestAndSetSizes(Byte.BYTES);
    }

    /** The allocation that holds all of a range of BAR 0. */
    @Nullable
    Block covering(long offset, long length) {
        int index = startingUpTo(offset) - 1;
        Block block = index < 0 ? null : blocks.get(index);
        return block != null && offset < block.end() && Mkey.atMost(length, block.end() - offset) ? block : null;
    }

    /** The allocation that a new key lies in. */
    Block under(MkeyContext key) {
        CommandFailure.refuseIf(
                key.free() || key.umrEn() || key.length64(), "free, umr_en or length64 on device memory");
        CommandFailure.refuseIf(key.translationsOctwordSize() != 0, "a list of translations for device memory");
        Block block = covering(key.startAddr(), key.len());
        if (block == null) {
            throw CommandFailure.of(
                    CommandStatus.BAD_RES_ERR,
                    "no allocation of device memory covers %d bytes at 0x%x of the BAR",
                    key.len(),
                    key.startAddr());
        }
        return block;
    }

    /** How many allocations start at or before an offset. */
    private int startingUpTo(long offset) {
        int low = 0;
        int high = blocks.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (blocks.get(middle).start <= offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private void allocate(Command command) {
        AllocMemicIn in = command.input(new AllocMemicIn());
        AllocMemicOut out = command.output(new AllocMemicOut());
        CommandFailure.requireRange("log_memic_addr_alignment", in.logMemicAddrAlignment(), 0, LOG_GREATEST_ALIGNMENT);
        CommandFailure.requireRange("range_start_addr", in.rangeStartAddr(), WINDOW, WINDOW + WINDOW_BYTES - 1);
        CommandFailure.requireRange("range_size", in.rangeSize(), 1, WINDOW + WINDOW_BYTES - in.rangeStartAddr());
        CommandFailure.requireRange("memic_size", in.memicSize(), 1, in.rangeSize());
        int size = (int) in.memicSize();
        if (size % (1 << LOG_UNIT) != 0) {
            throw CommandFailure.badParameter("memic_size is %d, and must be a multiple of 64", size);
        }
        if (size > free) {
            throw CommandFailure.of(
                    CommandStatus.LIM_ERR, "it needs %d bytes of device memory, and %d are left", size, free);
        }
        int start = firstGap((int) in.rangeStartAddr(), size, 1 << (LOG_UNIT + in.logMemicAddrAlignment()));
        if (start + size > in.rangeStartAddr() + in.rangeSize()) {
            // This status makes Linux offer the next page.
            throw CommandFailure.of(CommandStatus.NO_RES_ERR, "the offered range has no room for %d bytes", size);
        }
        blocks.add(startingUpTo(start), table.add(command, new Block(start, size, words)));
        free -= size;
        out.memicStartAddr(start);
    }

    private int firstGap(int from, int size, int alignment) {
        int start = BitUtil.align(from, alignment);
        for (Block block : blocks) {
            if (block.start < start + size && start < block.end()) {
                start = BitUtil.align(block.end(), alignment);
            }
        }
        return start;
    }

    private void deallocate(Command command) {
        DeallocMemicIn in = command.input(new DeallocMemicIn());
        Block block = target(command, in.memicStartAddr());
        CommandFailure.requireRange("memic_size", in.memicSize(), block.bytes.capacity(), block.bytes.capacity());
        if (block.aliases != 0) {
            throw CommandFailure.of(
                    CommandStatus.BAD_RES_STATE_ERR, "the device memory at 0x%x still has an alias", block.start);
        }
        blocks.remove(table.remove(command, block.number()));
        free += block.bytes.capacity();
    }

    private void changeAlias(Command command) {
        ModifyMemicIn in = command.input(new ModifyMemicIn());
        if (command.opMod() > MemicChange.DEALLOC) {
            throw CommandFailure.badOpMod(command.opMod());
        }
        int operation = in.memicOperationType();
        CommandFailure.requireRange("memic_operation_type", operation, 0, OPERATIONS - 1);
        Block block = target(command, in.memicStartAddr());
        boolean maps = command.opMod() == MemicChange.ALLOC;
        if (maps == block.hasAlias(operation)) {
            throw CommandFailure.of(
                    CommandStatus.BAD_RES_STATE_ERR,
                    "the alias for %s is %s mapped",
                    MemicOperation.nameOf(operation),
                    maps ? "already" : "not");
        }
        if (maps) {
            command.output(new ModifyMemicOut()).memicOperationAddr(block.start + (1L + operation) * WINDOW_BYTES);
        }
        block.aliases ^= 1 << operation;
    }

    private Block target(Command command, long start) {
        Block block = covering(start, 0);
        if (block == null || block.start != start) {
            throw CommandFailure.of(
                    CommandStatus.BAD_RES_STATE_ERR, "no allocation of device memory starts at 0x%x", start);
        }
        return table.target(command, block.number());
    }
}
