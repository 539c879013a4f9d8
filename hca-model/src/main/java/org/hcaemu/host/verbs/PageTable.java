package org.hcaemu.host.verbs;

import java.nio.ByteOrder;
import java.util.BitSet;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.prm.mkey.Mtt;

/** Which pages of one key's MTTs are present, and the UMRs that change that. */
final class PageTable {
    /** A UMR changes whole blocks of 64 bytes. */
    private static final int MTTS_IN_BLOCK = SqProducer.WQEBB / Mtt.SIZE;

    private static final int MTTS_IN_UMR = TranslationWriter.MAX_BYTES / Mtt.SIZE;

    final int key;

    private final Paging paging;
    /** The key that WQEs name, for the trace. */
    private final int outerKey;

    private final long firstPage;
    private final int entries;
    private final BitSet readable = new BitSet();
    private final BitSet writable = new BitSet();

    PageTable(Paging paging, int outerKey, int key, long start, long length) {
        this.paging = paging;
        this.outerKey = outerKey;
        this.key = key;
        firstPage = start >>> AddressSpace.PAGE_SHIFT;
        entries = entriesFor(start, length);
    }

    static int entriesFor(long start, long length) {
        return BitUtil.align((int) AddressSpace.pagesFor(start % AddressSpace.PAGE_SIZE + length), MTTS_IN_BLOCK);
    }

    int present(long start, long length) {
        BitSet pages = pagesOf(start, length);
        pages.and(readable);
        return pages.cardinality();
    }

    /** Memory must be allocated for all of the range. */
    void map(long start, long length, boolean forWriting) {
        BitSet pages = pagesOf(start, length);
        pages.andNot(forWriting ? writable : readable);
        readable.or(pages);
        if (forWriting) {
            writable.or(pages);
        }
        tell(forWriting ? PagesChanged.Change.MAPPED : PagesChanged.Change.MAPPED_FOR_READING, pages);
        write(pages);
    }

    /** Returns whether any page of the range was present. */
    boolean unmap(long start, long length) {
        BitSet pages = pagesOf(start, length);
        pages.and(readable);
        readable.andNot(pages);
        writable.andNot(pages);
        write(pages);
        tell(PagesChanged.Change.UNMAPPED, pages);
        return !pages.isEmpty();
    }

    /** The entries that hold any of a range. */
    private BitSet pagesOf(long start, long length) {
        long from = Math.max(0, (start >>> AddressSpace.PAGE_SHIFT) - firstPage);
        long to = Math.min(entries, AddressSpace.pagesFor(start + length) - firstPage);
        BitSet pages = new BitSet();
        if (from < to) {
            pages.set((int) from, (int) to);
        }
        return pages;
    }

    private void tell(PagesChanged.Change change, BitSet pages) {
        for (int from = pages.nextSetBit(0); from >= 0; from = pages.nextSetBit(pages.nextClearBit(from))) {
            paging.tell(change, outerKey, addressOf(from), pages.nextClearBit(from) - from);
        }
    }

    private void write(BitSet changed) {
        for (int next = changed.nextSetBit(0); next >= 0; ) {
            int from = next & -MTTS_IN_BLOCK;
            int to = BitUtil.align(changed.previousSetBit(from + MTTS_IN_UMR - 1) + 1, MTTS_IN_BLOCK);
            UnsafeBuffer list = new UnsafeBuffer(new byte[(to - from) * Mtt.SIZE]);
            for (int page = from; page < to; page++) {
                HostBuffer buffer =
                        readable.get(page) ? paging.scope.driver.space().bufferAt(addressOf(page)) : null;
                if (buffer != null) {
                    int at = (page - from) * Mtt.SIZE;
                    list.putLong(at, buffer.deviceAddress(addressOf(page) - buffer.address()), ByteOrder.BIG_ENDIAN);
                    new Mtt().wrap(list, at).rdEn(true).wrEn(writable.get(page));
                }
            }
            paging.writer.write(key, (long) from * Mtt.SIZE, list);
            next = changed.nextSetBit(to);
        }
    }

    private long addressOf(int page) {
        return (firstPage + page) << AddressSpace.PAGE_SHIFT;
    }
}
