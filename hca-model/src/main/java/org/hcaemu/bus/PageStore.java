package org.hcaemu.bus;

import static org.hcaemu.bus.HostMemory.PAGE_SIZE;

import java.util.ArrayDeque;
import java.util.Arrays;

/**
 * The room for the pages of a {@link HostMemory}. They are cut from larger arrays, so that pages which are first
 * written in turn stay neighbours for the processor's prefetcher, wherever the collector moves them.
 */
final class PageStore {
    /** Slabs grow by a page up to this size, which keeps a fresh host cheap, and then they double. */
    private static final int SMALL_SLAB = 4 * PAGE_SIZE;

    /** From half a mebibyte on, G1 would give an array regions of its own. */
    private static final int LARGEST_SLAB = 127 * PAGE_SIZE;

    /** No address has a page of this number. */
    static final long NO_PAGE = -1;

    /**
     * A page of this number, whose bytes start at an index of an array.
     *
     * @param tenants the numbers of all the array's pages, by which a run of neighbours needs no look-ups
     */
    @SuppressWarnings("ArrayRecordComponent") // pages are never compared
    record Page(long number, byte[] slab, int start, long[] tenants) {
        Page {
            tenants[start / PAGE_SIZE] = number;
        }

        /** Whether the byte at an index of the array is the one at this address. */
        boolean slabHolds(long address, int index) {
            return index < slab.length
                    && tenants[index >>> HostMemory.PAGE_SHIFT] == address >>> HostMemory.PAGE_SHIFT
                    && HostMemory.inPage(index) == HostMemory.inPage(address);
        }
    }

    private final ArrayDeque<Page> returned = new ArrayDeque<>();
    private byte[] slab = {};
    private long[] tenants = {};
    private int used;

    /** A page of zeros. */
    Page take(long number) {
        Page old = returned.poll();
        if (old != null) {
            Arrays.fill(old.slab, old.start, old.start + PAGE_SIZE, (byte) 0);
            return new Page(number, old.slab, old.start, old.tenants);
        }
        if (used == slab.length) {
            slab = new byte
                    [slab.length < SMALL_SLAB ? slab.length + PAGE_SIZE : Math.min(2 * slab.length, LARGEST_SLAB)];
            tenants = new long[slab.length / PAGE_SIZE];
            Arrays.fill(tenants, NO_PAGE);
            used = 0;
        }
        used += PAGE_SIZE;
        return new Page(number, slab, used - PAGE_SIZE, tenants);
    }

    void giveBack(Page page) {
        page.tenants[page.start / PAGE_SIZE] = NO_PAGE;
        returned.add(page);
    }
}
