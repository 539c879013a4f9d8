package org.hcaemu.host.memory;

import org.hcaemu.prm.Internal;

/** A range of a buffer. */
public record BufferSlice(HostBuffer buffer, long offset, long length) {
    public BufferSlice {
        buffer.requireRange(offset, length);
    }

    /** The host address of the first byte. */
    public long address() {
        return buffer.address() + offset;
    }

    /** The device addresses of the pages that hold it. */
    @Internal
    public long[] pages() {
        return buffer.pageList(offset, length);
    }
}
