package org.hcaemu.bus;

import org.agrona.MutableDirectBuffer;

/** Where the entries of a ring lie: {@code 1 << logEntries} of them, each of {@code 1 << logStride} bytes. */
public record RingMap(PageList pages, int logEntries, int logStride) {
    public int entries() {
        return 1 << logEntries;
    }

    public int stride() {
        return 1 << logStride;
    }

    /** The ring index of a free-running counter. */
    public int index(int counter) {
        return counter & (entries() - 1);
    }

    /** The owner value that marks an entry as software's starts at 0 and flips each time the ring wraps. */
    public int owner(int counter) {
        return (counter >>> logEntries) & 1;
    }

    /** The address of a byte of the entry that a counter stands at. */
    public long address(int counter, int offset) {
        return pages.address(((long) index(counter) << logStride) + offset);
    }

    /** Copies the start of the entry that a counter stands at. Returns false if it is not mapped. */
    public boolean read(Memory memory, int counter, MutableDirectBuffer to, int index, int length) {
        return pages.read(memory, (long) index(counter) << logStride, to, index, length);
    }

    @Override
    public String toString() {
        return entries() + " entries of " + stride() + " bytes in " + pages;
    }
}
