package org.hcaemu.host.verbs;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Mmio;
import org.hcaemu.host.Checks;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.mkey.AllocMemicIn;
import org.hcaemu.prm.mkey.AllocMemicOut;
import org.hcaemu.prm.mkey.DeallocMemicIn;
import org.hcaemu.prm.mkey.DeviceMemoryCapabilities;
import org.hcaemu.prm.mkey.MemicChange;
import org.hcaemu.prm.mkey.MemicOperation;
import org.hcaemu.prm.mkey.ModifyMemicIn;
import org.hcaemu.prm.mkey.ModifyMemicOut;

/** Memory on the adapter. The processor reaches it by MMIO, and WQEs and peers through a {@link DeviceRegion}. */
public final class DeviceBuffer extends VerbsObject {
    private static final int UNIT = 64;
    private static final int DWORD = Integer.BYTES;

    private final Mmio bar;
    private final int length;
    private final long start;

    /** By {@link MemicOperation}: where its alias lies in the BAR, once that has been needed. */
    private final Map<Integer, Long> aliases = new TreeMap<>();

    DeviceBuffer(VerbsScope scope, int length) {
        super(scope);
        bar = scope.driver.bus().bar();
        DeviceMemoryCapabilities window =
                scope.driver.firmware().capabilities(CapabilityType.DEV_MEM, new DeviceMemoryCapabilities());
        this.length = Checks.within("the length of device memory", length, 1, window.maxMemicSize());
        AllocMemicIn in = new AllocMemicIn()
                .allocate()
                .opcode(AllocMemicIn.OPCODE)
                .rangeStartAddr(window.memicBarStartAddr())
                .rangeSize(window.memicBarSize())
                .memicSize(BitUtil.align(length, UNIT));
        start = commands().execute(in, new AllocMemicOut()).memicStartAddr();
        opened();
    }

    public int length() {
        return length;
    }

    /** Where it lies in BAR 0. */
    public long barOffset() {
        return start;
    }

    /** Loads bytes. Those that were never written are not zero. */
    public byte[] get(long offset, int count) {
        requireRange(offset, count);
        int lead = (int) offset % DWORD;
        ByteBuffer dwords = dwordsFor(lead + count);
        while (dwords.hasRemaining()) {
            dwords.putInt(load(offset - lead + dwords.position()));
        }
        byte[] bytes = new byte[count];
        dwords.get(lead, bytes);
        return bytes;
    }

    /** Stores bytes. The adapter takes only whole dwords, so one that they cover in part is loaded first. */
    public void put(long offset, byte[] bytes) {
        requireRange(offset, bytes.length);
        int lead = (int) offset % DWORD;
        ByteBuffer dwords = dwordsFor(lead + bytes.length);
        if (lead != 0) {
            dwords.putInt(0, load(offset - lead));
        }
        if ((lead + bytes.length) % DWORD != 0) {
            int last = dwords.capacity() - DWORD;
            dwords.putInt(last, load(offset - lead + last));
        }
        dwords.put(lead, bytes);
        bar.write(start + offset - lead, new UnsafeBuffer(dwords), 0, dwords.capacity());
    }

    /** Has the adapter add to a byte, atomically. The sum wraps. */
    public void increment(long offset, int addend) {
        requireRange(offset, Byte.BYTES);
        Checks.within("the addend", addend, 0, 0xff);
        bar.write(alias(MemicOperation.INCREMENT) + offset, Byte.BYTES, addend);
    }

    /** Has the adapter set a byte to 0xff, atomically, and returns what it held. */
    public int testAndSet(long offset) {
        requireRange(offset, Byte.BYTES);
        return (int) bar.read(alias(MemicOperation.TEST_AND_SET) + offset, Byte.BYTES);
    }

    @Override
    public String toString() {
        return named("device memory", (int) start);
    }

    @Override
    void destroy() {
        for (int operation : List.copyOf(aliases.keySet())) {
            changeAlias(MemicChange.DEALLOC, operation);
            aliases.remove(operation);
        }
        commands()
                .execute(new DeallocMemicIn()
                        .allocate()
                        .opcode(DeallocMemicIn.OPCODE)
                        .memicStartAddr(start)
                        .memicSize(BitUtil.align(length, UNIT)));
    }

    void requireRange(long offset, long count) {
        requireOpen();
        Checks.requireRange(offset, count, length, this);
    }

    private static ByteBuffer dwordsFor(int bytes) {
        return ByteBuffer.allocate(BitUtil.align(bytes, DWORD)).order(ByteOrder.LITTLE_ENDIAN);
    }

    private int load(long offset) {
        return (int) bar.read(start + offset, DWORD);
    }

    private long alias(int operation) {
        return aliases.computeIfAbsent(operation, unmapped -> changeAlias(MemicChange.ALLOC, unmapped));
    }

    private long changeAlias(int change, int operation) {
        ModifyMemicIn in = new ModifyMemicIn()
                .allocate()
                .opcode(ModifyMemicIn.OPCODE)
                .opMod(change)
                .memicOperationType(operation)
                .memicStartAddr(start);
        return commands().execute(in, new ModifyMemicOut()).memicOperationAddr();
    }
}
