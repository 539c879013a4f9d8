package org.hcaemu.device.memory;

import org.hcaemu.bus.PageList;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.DeviceObject;

/** Pinned pages of a process, which DEVX objects name by number and offset. */
public final class Umem extends DeviceObject {
    private final PageList pages;

    private final boolean writable;

    Umem(PageList pages, boolean writable) {
        this.pages = pages;
        this.writable = writable;
    }

    /** Whether every one of its MTTs has the write bit. */
    public boolean isWritable() {
        return writable;
    }

    /** The memory from an offset on, which must have this many bytes. */
    PageList from(long offset, long bytes) {
        if (offset < 0 || bytes < 0 || offset > pages.length() || bytes > pages.length() - offset) {
            throw CommandFailure.badParameter(
                    "%d bytes at offset %d lie outside UMEM 0x%x, of %d bytes",
                    bytes, offset, number(), pages.length());
        }
        return pages.from(offset);
    }
}
