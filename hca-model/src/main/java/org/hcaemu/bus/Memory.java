package org.hcaemu.bus;

import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.Internal;

/** A 64-bit address space, as DMA sees it. An access to an address that is not mapped fails; it never throws. */
public interface Memory {
    /** What {@link #readDword} returns for an address that is not mapped. */
    long UNMAPPED = -1;

    /** Copies from memory. Returns false if any of it is not mapped, and then {@code to} is undefined. */
    boolean read(long address, MutableDirectBuffer to, int offset, int length);

    /** Copies to memory. Returns false if any of it is not mapped for writing; the part before that may be written. */
    boolean write(long address, DirectBuffer from, int offset, int length);

    /** Loads four big-endian bytes, such as a counter of a doorbell record: unsigned, or {@link #UNMAPPED}. */
    default long readDword(long address) {
        UnsafeBuffer bytes = new UnsafeBuffer(new byte[Integer.BYTES]);
        return read(address, bytes, 0, Integer.BYTES)
                ? Integer.toUnsignedLong(bytes.getInt(0, ByteOrder.BIG_ENDIAN))
                : UNMAPPED;
    }

    /** Stores four big-endian bytes. Returns false if they are not mapped for writing. */
    default boolean writeDword(long address, int value) {
        UnsafeBuffer bytes = new UnsafeBuffer(new byte[Integer.BYTES]);
        bytes.putInt(0, value, ByteOrder.BIG_ENDIAN);
        return write(address, bytes, 0, Integer.BYTES);
    }

    /** Writes a whole aligned page, from an array that never changes, and so may be copied when it is first needed. */
    @Internal
    default boolean preset(long address, byte[] page) {
        return write(address, new UnsafeBuffer(page), 0, page.length);
    }

    /** Zeroes a range, as far as it is mapped. */
    default void zero(long address, long length) {
        DirectBuffer zeros = new UnsafeBuffer(new byte[(int) Math.min(length, HostMemory.PAGE_SIZE)]);
        for (long done = 0; done < length; done += zeros.capacity()) {
            write(address + done, zeros, 0, (int) Math.min(length - done, zeros.capacity()));
        }
    }

    /**
     * As {@link #write}, but another processor that sees the last byte also sees all before it. The last byte comes
     * with the aligned word that it ends, so no word is seen half written unless {@link #write} splits it.
     */
    default boolean publish(long address, DirectBuffer from, int offset, int length) {
        int last = length - WholeWords.lastWord(address, length);
        if (!write(address, from, offset, last)) {
            return false;
        }
        VarHandle.releaseFence();
        return write(address + last, from, offset + last, length - last);
    }

    /**
     * Wraps {@code view} around these bytes, to be read without a copy before anything else happens. Returns false if
     * they are not at hand in one piece, and then the caller uses {@link #read}.
     */
    default boolean view(long address, int length, DirectBuffer view) {
        return false;
    }

    /** Lengthens a {@link #view} by as many pieces as lie right after its own bytes. Returns the bytes that it adds. */
    @Internal
    default int extend(DirectBuffer view, Extents more) {
        return 0;
    }

    /** {@link #publish}es bytes to pieces in turn, until one is not mapped. Returns the bytes before that one. */
    @Internal
    default int scatter(DirectBuffer from, int offset, Extents to) {
        int next = 0;
        while (next < to.count() && publish(to.address(next), from, offset + to.offset(next), to.length(next))) {
            next++;
        }
        return to.offset(next);
    }

    /**
     * Has a listener run at each later write to an aligned dword, which spares a device from polling it. The listener
     * must only take note. Returns false if this memory can't tell of writes, as when another process shares it.
     */
    default boolean watch(long address, Runnable listener) {
        return false;
    }

    /** A number that all addresses of one byte have in common, and that keeps its place within a page. */
    @Internal
    default long identify(long address) {
        return address;
    }

    /** Ends a {@link #watch}. */
    default void unwatch(long address, Runnable listener) {}
}
