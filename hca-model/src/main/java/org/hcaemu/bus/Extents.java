package org.hcaemu.bus;

import org.hcaemu.prm.Internal;

/**
 * Pieces of memory that hold consecutive bytes of a message, each within one page. A memory that gets them all at once
 * can look them up in one loop, and copy neighbours together.
 */
@Internal
public final class Extents {
    private static final int CAPACITY = 64;

    private final long[] addresses = new long[CAPACITY];
    private final int[] offsets = new int[CAPACITY + 1];
    private int count;

    public void clear() {
        count = 0;
    }

    /** Adds as much of a range as there is room for, and returns how much that is. */
    public int add(long address, int length) {
        int done = 0;
        for (; done < length && count < CAPACITY; count++) {
            int step = Math.min(length - done, HostMemory.PAGE_SIZE - HostMemory.inPage(address + done));
            addresses[count] = address + done;
            offsets[count + 1] = offsets[count] + step;
            done += step;
        }
        return done;
    }

    public boolean isFull() {
        return count == CAPACITY;
    }

    public int count() {
        return count;
    }

    public long address(int index) {
        return addresses[index];
    }

    public int length(int index) {
        return offsets[index + 1] - offsets[index];
    }

    /** The bytes of all pieces before this one, whose index may be the count. */
    public int offset(int index) {
        return offsets[index];
    }
}
