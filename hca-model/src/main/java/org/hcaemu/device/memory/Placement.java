package org.hcaemu.device.memory;

import org.hcaemu.bus.PageList;
import org.jspecify.annotations.Nullable;

/**
 * Where a command puts a ring or a doorbell record.
 *
 * @param umem the UMEM that the new object must hold, if any
 */
public record Placement(PageList pages, @Nullable Umem umem) {
    /** The address of the first byte. */
    public long address() {
        return pages.address(0);
    }

    /** The context memory that the page list takes. */
    public long listBytes() {
        return umem == null ? (long) pages.pageCount() * Long.BYTES : 0;
    }
}
