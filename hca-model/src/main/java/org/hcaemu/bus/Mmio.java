package org.hcaemu.bus;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.prm.Internal;
import org.jspecify.annotations.Nullable;

/** A device's BAR. Values are as a little-endian CPU loads and stores them, so the PRM's words appear swapped. */
public interface Mmio {
    /** Loads 1, 2, 4 or 8 bytes. */
    long read(long offset, int size);

    /** Stores 1, 2, 4 or 8 bytes. */
    void write(long offset, int size, long value);

    /**
     * Moves the allocation of device memory at an offset into memory that a platform can map into a process, or with
     * null back out of it. Returns false if there is none, or if this BAR can't be mapped.
     */
    @Internal
    default boolean share(long offset, @Nullable MutableDirectBuffer mapped) {
        return false;
    }

    /** Stores a run of bytes in ascending order, as a write-combining buffer does. */
    default void write(long offset, DirectBuffer from, int index, int length) {
        int done = 0;
        for (; done + Long.BYTES <= length; done += Long.BYTES) {
            write(offset + done, Long.BYTES, from.getLong(index + done, ByteOrder.LITTLE_ENDIAN));
        }
        for (; done + Integer.BYTES <= length; done += Integer.BYTES) {
            int value = from.getInt(index + done, ByteOrder.LITTLE_ENDIAN);
            write(offset + done, Integer.BYTES, Integer.toUnsignedLong(value));
        }
        for (; done < length; done++) {
            write(offset + done, 1, from.getByte(index + done) & 0xff);
        }
    }
}
