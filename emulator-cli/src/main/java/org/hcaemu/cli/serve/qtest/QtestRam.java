package org.hcaemu.cli.serve.qtest;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.Memory;

/** The RAM below the BAR. DMA anywhere else fails, as it does on a machine. */
final class QtestRam implements Memory {
    /** Where RAM ends and BAR 0 begins. */
    static final long END = 0x80_0000_0000L;

    /** The most that may be written in the first host: 2 GiB, or less in a small heap. */
    static final long LIMIT = Math.min(2L << 30, Runtime.getRuntime().maxMemory() / 2);

    private final long limit;
    private final HostMemory pages;

    QtestRam(long limit) {
        this.limit = limit;
        pages = new HostMemory(limit);
    }

    long limit() {
        return limit;
    }

    static boolean contains(long address, long length) {
        return address >= 0 && address <= END - length;
    }

    @Override
    public boolean read(long address, MutableDirectBuffer to, int offset, int length) {
        return contains(address, length) && pages.read(address, to, offset, length);
    }

    @Override
    public boolean write(long address, DirectBuffer from, int offset, int length) {
        return contains(address, length) && pages.write(address, from, offset, length);
    }

    @Override
    public long readDword(long address) {
        return contains(address, Integer.BYTES) ? pages.readDword(address) : UNMAPPED;
    }

    @Override
    public boolean view(long address, int length, DirectBuffer view) {
        return contains(address, length) && pages.view(address, length, view);
    }

    @Override
    public void zero(long address, long length) {
        pages.zero(address, length);
    }

    @Override
    public boolean watch(long address, Runnable listener) {
        return pages.watch(address, listener);
    }

    @Override
    public void unwatch(long address, Runnable listener) {
        pages.unwatch(address, listener);
    }

    void clear() {
        pages.clear();
    }
}
