package org.hcaemu.host.memory;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.Memory;
import org.hcaemu.prm.Internal;

/** A queue's entries in a buffer of 4 KiB pages. An index is a free-running counter, which the ring wraps. */
@Internal
public final class Ring {
    private final HostBuffer buffer;
    private final Memory memory;
    private final int start;
    private final int logSize;
    private final int logStride;
    private final int mask;

    /** A ring of {@code 2^logSize} entries of {@code 2^logStride} bytes, which starts at an offset in the buffer. */
    public Ring(HostBuffer buffer, int start, int logSize, int logStride) {
        buffer.requireRange(start, 1L << (logSize + logStride));
        this.buffer = buffer;
        this.memory = buffer.memory();
        this.start = start;
        this.logSize = logSize;
        this.logStride = logStride;
        mask = (1 << logSize) - 1;
    }

    /** The log of the smallest power of two that is at least {@code count}. */
    public static int logOf(int count) {
        return count <= 1 ? 0 : Integer.SIZE - Integer.numberOfLeadingZeros(count - 1);
    }

    public HostBuffer buffer() {
        return buffer;
    }

    /** The offset of the first entry in the buffer. */
    public int start() {
        return start;
    }

    public int size() {
        return mask + 1;
    }

    public int logSize() {
        return logSize;
    }

    public int stride() {
        return 1 << logStride;
    }

    public int logStride() {
        return logStride;
    }

    public int slot(int index) {
        return index & mask;
    }

    /** The owner value of the pass through the ring that an index belongs to: 0 at first, flipped at each wrap. */
    public int ownerAt(int index) {
        return (index >>> logSize) & 1;
    }

    /** The device address of an entry. */
    public long address(int index) {
        return buffer.deviceAddress(start + ((long) slot(index) << logStride));
    }

    /** Loads the big-endian dword at an offset in an entry. */
    public int dword(int index, int offset) {
        long address = address(index) + offset;
        long value = memory.readDword(address);
        if (value == Memory.UNMAPPED) {
            throw HostBuffer.noRam(address);
        }
        return (int) value;
    }

    /** Fills a buffer, which is no larger than an entry, from the start of one. */
    public void readEntry(int index, MutableDirectBuffer to) {
        readPart(index, to, 0, to.capacity());
    }

    /** Reads from the start of an entry, and on through the following ones if it is longer. */
    public void read(int index, MutableDirectBuffer to, int offset, int length) {
        for (int done = 0; done < length; done += stride()) {
            readPart(index + (done >>> logStride), to, offset + done, Math.min(stride(), length - done));
        }
    }

    private void readPart(int index, MutableDirectBuffer to, int offset, int length) {
        long address = address(index);
        if (!memory.read(address, to, offset, length)) {
            throw HostBuffer.noRam(address);
        }
    }

    /** Writes from the start of an entry, and on through the following ones if it is longer. */
    public void write(int index, DirectBuffer from, int offset, int length) {
        int done = 0;
        for (; length - done > stride(); done += stride()) {
            writePart(index + (done >>> logStride), from, offset + done, stride());
        }
        writePart(index + (done >>> logStride), from, offset + done, length - done);
    }

    private void writePart(int index, DirectBuffer from, int offset, int length) {
        long address = address(index);
        if (!memory.write(address, from, offset, length)) {
            throw HostBuffer.noRam(address);
        }
    }

    /** Sets every entry to the same bytes, a page at a time. */
    public void fill(DirectBuffer entry) {
        long length = (long) size() << logStride;
        byte[] page = new byte[(int) Math.min(length, AddressSpace.PAGE_SIZE)];
        for (int at = 0; at < page.length; at += stride()) {
            entry.getBytes(0, page, at, stride());
        }
        for (long done = 0; done < length; done += page.length) {
            buffer.preset(start + done, page);
        }
    }
}
