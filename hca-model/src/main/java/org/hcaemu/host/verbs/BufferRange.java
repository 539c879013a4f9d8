package org.hcaemu.host.verbs;

import org.hcaemu.host.memory.HostBuffer;

/** The part of a buffer that is to be registered. */
record BufferRange(HostBuffer buffer, long offset, long length) {
    static BufferRange checked(VerbsScope scope, HostBuffer buffer, long offset, long length) {
        if (!buffer.isIn(scope.driver.space())) {
            throw new IllegalArgumentException(buffer + " is another host's");
        }
        buffer.requireRange(offset, length);
        if (length == 0) {
            throw new IllegalArgumentException("a region has at least 1 byte");
        }
        return new BufferRange(buffer, offset, length);
    }

    long address() {
        return buffer.address() + offset;
    }

    long[] pages() {
        return buffer.pageList(offset, length);
    }
}
