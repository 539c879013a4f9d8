package org.hcaemu.kit.rig;

import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.kit.bus.TestedDevice;
import org.hcaemu.prm.mkey.Mtt;

/** Memory that is contiguous to its user, in pages that lie apart. */
public final class PagedArea {
    /** The log of the smallest page's size. */
    public static final int LOG_PAGE = 12;

    private static final int OFFSET_STEPS = 64;

    /** The log of the page size, in units of 4 KiB. */
    public final int logPage;

    /** Where it starts in its first page. */
    public final int start;

    public final long[] pages;
    private final TestedDevice device;

    PagedArea(Rig rig, int bytes, int logPage, int start) {
        device = rig.device;
        this.logPage = logPage;
        this.start = start;
        pages = new long[(start + bytes + pageSize() - 1) / pageSize()];
        Arrays.setAll(pages, i -> rig.page(pageSize()));
    }

    private PagedArea(PagedArea whole, int offset) {
        device = whole.device;
        logPage = whole.logPage;
        start = whole.start + offset;
        pages = whole.pages;
    }

    /** The same memory from an offset on. */
    PagedArea from(int offset) {
        return new PagedArea(this, offset);
    }

    /** The pages, each readable and writable. */
    public byte[] mtts() {
        return mtts(true);
    }

    byte[] mtts(boolean writable) {
        byte[] list = pageList();
        for (int at = 0; at < list.length; at += Mtt.SIZE) {
            new Mtt().wrap(new UnsafeBuffer(list), at).rdEn(true).wrEn(writable);
        }
        return list;
    }

    public int pageSize() {
        return 1 << (LOG_PAGE + logPage);
    }

    /** The start in 64ths of a page, as contexts have it. */
    public int pageOffset() {
        return start * OFFSET_STEPS / pageSize();
    }

    public byte[] pageList() {
        return Flyweights.qwords(pages);
    }

    public long address(int offset) {
        return pages[(start + offset) / pageSize()] + (start + offset) % pageSize();
    }

    public byte[] read(int offset, int length) {
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; ) {
            int step = run(offset + done, length - done);
            System.arraycopy(device.read(address(offset + done), step), 0, bytes, done, step);
            done += step;
        }
        return bytes;
    }

    public void write(int offset, byte[] bytes) {
        for (int done = 0; done < bytes.length; ) {
            int step = run(offset + done, bytes.length - done);
            device.write(address(offset + done), Arrays.copyOfRange(bytes, done, done + step));
            done += step;
        }
    }

    /** Fills a ring with copies of an entry. */
    void fill(byte[] entry, int count) {
        byte[] all = new byte[entry.length * count];
        for (int i = 0; i < count; i++) {
            System.arraycopy(entry, 0, all, i * entry.length, entry.length);
        }
        write(0, all);
    }

    private int run(int offset, int length) {
        return Math.min(length, pageSize() - (start + offset) % pageSize());
    }
}
