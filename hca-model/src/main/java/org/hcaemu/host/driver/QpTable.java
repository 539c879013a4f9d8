package org.hcaemu.host.driver;

import java.util.Arrays;
import java.util.Objects;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Finds a QP by its number, in two levels: the high bits pick a page and the low bits a slot. A page is allocated with
 * its first QP and freed with its last.
 */
public final class QpTable<T> {
    private final int mask;
    private final int slotBits;

    // These reach only as far as the highest page that has been used.
    private @Nullable Object[] @Nullable [] pages = {};
    private int[] counts = {};

    /** A table for {@code numQps} numbers, which must be a power of two. */
    public QpTable(int numQps) {
        if (!BitUtil.isPowerOfTwo(numQps)) {
            throw new IllegalArgumentException("a QP table's size is a power of two, not " + numQps);
        }
        mask = numQps - 1;
        slotBits = Integer.numberOfTrailingZeros(numQps) / 2;
    }

    @SuppressWarnings("unchecked")
    public @Nullable T get(int qpn) {
        @Nullable Object[] page = pageOf(qpn) < pages.length ? pages[pageOf(qpn)] : null;
        return page == null ? null : (T) page[slotOf(qpn)];
    }

    public void add(int qpn, T qp) {
        if (get(qpn) != null) {
            throw new IllegalStateException("the slot of QP 0x" + Integer.toHexString(qpn) + " is taken");
        }
        if (pageOf(qpn) >= pages.length) {
            pages = Arrays.copyOf(pages, pageOf(qpn) + 1);
            counts = Arrays.copyOf(counts, pages.length);
        }
        if (counts[pageOf(qpn)]++ == 0) {
            pages[pageOf(qpn)] = new Object[1 << slotBits];
        }
        Objects.requireNonNull(pages[pageOf(qpn)])[slotOf(qpn)] = qp;
    }

    public void remove(int qpn) {
        if (get(qpn) == null) {
            return;
        }
        Objects.requireNonNull(pages[pageOf(qpn)])[slotOf(qpn)] = null;
        if (--counts[pageOf(qpn)] == 0) {
            pages[pageOf(qpn)] = null;
        }
    }

    public int allocatedPages() {
        return (int) Arrays.stream(pages).filter(Objects::nonNull).count();
    }

    private int pageOf(int qpn) {
        return (qpn & mask) >>> slotBits;
    }

    private int slotOf(int qpn) {
        return qpn & ((1 << slotBits) - 1);
    }
}
