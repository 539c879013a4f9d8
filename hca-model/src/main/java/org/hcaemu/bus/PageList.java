package org.hcaemu.bus;

import org.agrona.MutableDirectBuffer;
import org.hcaemu.prm.Internal;

/** A buffer that is contiguous to its user, and lies in pages that may be anywhere in memory. Immutable. */
public final class PageList {
    private final long[] pages;
    private final int pageShift;
    private final long start;

    /** The buffer starts {@code start} bytes into the first page. The array must not change afterwards. */
    @Internal
    public PageList(long[] pages, int pageShift, long start) {
        this.pages = pages;
        this.pageShift = pageShift;
        this.start = start;
    }

    /** The bytes from the buffer's start to the end of its last page. */
    public long length() {
        return ((long) pages.length << pageShift) - start;
    }

    public int pageCount() {
        return pages.length;
    }

    public long page(int index) {
        return pages[index];
    }

    /** The same buffer from an offset on. */
    public PageList from(long offset) {
        return new PageList(pages, pageShift, start + offset);
    }

    /** The address of the byte at an offset. */
    public long address(long offset) {
        long at = start + offset;
        return pages[(int) (at >>> pageShift)] + (at & ((1L << pageShift) - 1));
    }

    /** The bytes from an offset to the end of its page. */
    public long contiguous(long offset) {
        long size = 1L << pageShift;
        return size - ((start + offset) & (size - 1));
    }

    /** Copies from the buffer. Returns false if any of it is not mapped. */
    public boolean read(Memory memory, long offset, MutableDirectBuffer to, int index, int length) {
        for (int done = 0; done < length; ) {
            int step = (int) Math.min(length - done, contiguous(offset + done));
            if (!memory.read(address(offset + done), to, index + done, step)) {
                return false;
            }
            done += step;
        }
        return true;
    }

    @Override
    public String toString() {
        return pages.length == 0 ? "no pages" : pages.length + " page(s) from 0x" + Long.toHexString(pages[0] + start);
    }
}
