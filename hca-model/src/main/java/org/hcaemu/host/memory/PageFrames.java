package org.hcaemu.host.memory;

import org.agrona.collections.LongArrayList;
import org.hcaemu.bus.Memory;
import org.hcaemu.host.ExhaustedException;

/** The pages of one size in one range of device addresses. They are handed out scattered over the whole range. */
final class PageFrames {
    /** Multiplying by an odd number permutes the page numbers, and this one takes neighbours far apart. */
    private static final long SCATTER = 0x9e3779b97f4a7c15L;

    private final Memory memory;
    private final long base;
    private final int pageShift;
    private final long count;
    private final long scatter;
    private final LongArrayList returned = new LongArrayList();
    private long handedOut;

    PageFrames(Memory memory, long base, int addressBits, int pageShift, int ordinal) {
        scatter = SCATTER + 2L * ordinal;
        this.memory = memory;
        this.base = base;
        this.pageShift = pageShift;
        count = 1L << (addressBits - pageShift);
    }

    long[] take(int wanted) {
        // The first page is never used: to a device, address 0 often means none.
        if (wanted > count - 1 - handedOut + returned.size()) {
            long limit = (count - 1) << pageShift;
            throw new ExhaustedException(
                    ExhaustedException.Resource.MEMORY,
                    limit,
                    "the host's " + limit + " bytes in pages of " + (1 << pageShift) + " are used up");
        }
        long[] pages = new long[wanted];
        for (int i = 0; i < wanted; i++) {
            pages[i] = returned.isEmpty() ? fresh() : returned.removeAt(returned.size() - 1);
        }
        return pages;
    }

    /** Free pages are zero, so that a new buffer need not be touched. */
    void giveBack(long[] pages) {
        for (long page : pages) {
            memory.zero(page, 1L << pageShift);
            returned.addLong(page);
        }
    }

    long bytesInUse() {
        return (handedOut - returned.size()) << pageShift;
    }

    private long fresh() {
        handedOut++;
        return base + (((handedOut * scatter) & (count - 1)) << pageShift);
    }
}
