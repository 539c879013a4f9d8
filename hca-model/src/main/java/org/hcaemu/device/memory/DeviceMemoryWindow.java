package org.hcaemu.device.memory;

import java.nio.ByteOrder;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Mmio;
import org.hcaemu.prm.mkey.MemicOperation;
import org.hcaemu.trace.DeviceMemoryAccessed;
import org.hcaemu.trace.DeviceMemoryAccessed.Kind;
import org.hcaemu.trace.DeviceMemoryMissed;
import org.hcaemu.trace.DeviceMemoryMissed.Reason;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.jspecify.annotations.Nullable;

/** The part of BAR 0 from {@link DeviceMemory#WINDOW} on: device memory, and then its aliases. */
public final class DeviceMemoryWindow implements Mmio {
    /** In place of an operation: the memory itself. */
    private static final int PLAIN = -1;

    private final DeviceMemory memory;
    private final Trace trace;

    public DeviceMemoryWindow(DeviceMemory memory, Trace trace) {
        this.memory = memory;
        this.trace = trace;
    }

    @Override
    public long read(long offset, int size) {
        DeviceMemory.Block block = reach(offset, size, false);
        if (block == null) {
            return -1L >>> (Long.SIZE - size * Byte.SIZE);
        }
        int at = placeOf(offset) - block.start;
        long value = 0;
        for (int i = size - 1; i >= 0; i--) {
            value = value << Byte.SIZE | Byte.toUnsignedLong(block.bytes.getByte(at + i));
        }
        boolean sets = operationAt(offset) != PLAIN;
        if (sets) {
            block.bytes.putByte(at, (byte) -1);
        }
        tell(sets ? Kind.TEST_AND_SET : Kind.LOAD, offset, size, value);
        return value;
    }

    @Override
    public void write(long offset, int size, long value) {
        DeviceMemory.Block block = reach(offset, size, true);
        if (block == null) {
            return;
        }
        int at = placeOf(offset) - block.start;
        boolean adds = operationAt(offset) != PLAIN;
        if (adds) {
            block.bytes.putByte(at, (byte) (block.bytes.getByte(at) + value));
        } else if (size == Long.BYTES) {
            block.bytes.putLong(at, value, ByteOrder.LITTLE_ENDIAN);
        } else {
            block.bytes.putInt(at, (int) value, ByteOrder.LITTLE_ENDIAN);
        }
        tell(adds ? Kind.INCREMENT : Kind.STORE, offset, size, value);
    }

    @Override
    public boolean share(long offset, @Nullable MutableDirectBuffer mapped) {
        DeviceMemory.Block block = memory.covering(offset, 0);
        if (block != null) {
            block.moveTo(mapped != null ? mapped : new UnsafeBuffer(new byte[block.bytes.capacity()]));
        }
        return block != null;
    }

    private static int operationAt(long offset) {
        return (int) (offset - DeviceMemory.WINDOW) / DeviceMemory.WINDOW_BYTES + PLAIN;
    }

    private static int placeOf(long offset) {
        return DeviceMemory.WINDOW + (int) (offset - DeviceMemory.WINDOW) % DeviceMemory.WINDOW_BYTES;
    }

    /** The allocation that an access works on. If there is none, the trace is told why. */
    private DeviceMemory.@Nullable Block reach(long offset, int size, boolean store) {
        DeviceMemory.Block block = memory.covering(placeOf(offset), size);
        int operation = operationAt(offset);
        if (block == null) {
            miss(Reason.UNALLOCATED, store, offset, size);
        } else if (operation == PLAIN && store && (offset | size) % Integer.BYTES != 0) {
            miss(Reason.MISALIGNED, store, offset, size);
        } else if (operation != PLAIN && !block.hasAlias(operation)) {
            miss(Reason.NO_ALIAS, store, offset, size);
        } else if (operation != PLAIN && (size != Byte.BYTES || store != (operation == MemicOperation.INCREMENT))) {
            miss(Reason.WRONG_OPERATION, store, offset, size);
        } else {
            return block;
        }
        return null;
    }

    private void miss(Reason reason, boolean store, long offset, int size) {
        if (trace.wants(Topic.FAULT)) {
            trace.emit(new DeviceMemoryMissed(reason, store, offset, size));
        }
    }

    private void tell(Kind kind, long offset, int size, long value) {
        if (trace.wants(Topic.PAYLOAD)) {
            trace.emit(new DeviceMemoryAccessed(kind, placeOf(offset), size, value));
        }
    }
}
