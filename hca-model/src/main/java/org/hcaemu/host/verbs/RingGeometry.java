package org.hcaemu.host.verbs;

import java.util.Arrays;
import java.util.List;
import org.agrona.BitUtil;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.memory.Ring;

/**
 * Where a ring lies: {@code count} entries of {@code stride} bytes, both powers of two, from {@code offset} on in a
 * buffer whose 4 KiB pages have these device addresses.
 */
public record RingGeometry(List<Long> pages, int offset, int count, int stride) {
    public RingGeometry {
        pages = List.copyOf(pages);
        if (!BitUtil.isPowerOfTwo(count) || !BitUtil.isPowerOfTwo(stride)) {
            throw new IllegalArgumentException("count " + count + " and stride " + stride + " must be powers of two");
        }
        if (offset < 0
                || offset % stride != 0
                || AddressSpace.pagesFor(offset + (long) count * stride) > pages.size()) {
            throw new IllegalArgumentException("%d entries of %d bytes at offset %d do not lie whole in %d pages"
                    .formatted(count, stride, offset, pages.size()));
        }
    }

    static RingGeometry of(Ring ring) {
        return new RingGeometry(
                Arrays.stream(ring.buffer().pageList()).boxed().toList(), ring.start(), ring.size(), ring.stride());
    }

    /** Maps the pages, and lays the ring over them. */
    Ring map(AddressSpace space) {
        HostBuffer buffer = space.map(pages.stream().mapToLong(Long::longValue).toArray());
        return new Ring(buffer, offset, Ring.logOf(count), Ring.logOf(stride));
    }
}
