package org.hcaemu.host.memory;

import java.util.LinkedHashSet;
import java.util.Set;
import org.agrona.collections.Long2ObjectHashMap;
import org.hcaemu.prm.Internal;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;

/**
 * The pages that doorbell records share. A page is mapped once, counted by reference, and goes with its last record.
 */
@Internal
public final class DoorbellPages {
    /** Each record has a cache line to itself. */
    static final int RECORD_STRIDE = 64;

    static final class Page {
        final HostBuffer buffer;
        /** A bit for each record that was allocated here. */
        long taken;

        int references;

        Page(HostBuffer buffer) {
            this.buffer = buffer;
        }
    }

    private final AddressSpace space;
    private final Trace trace;
    private final Long2ObjectHashMap<Page> byDeviceAddress = new Long2ObjectHashMap<>();
    private final Set<Page> withRoom = new LinkedHashSet<>();

    public DoorbellPages(AddressSpace space, Trace trace) {
        this.space = space;
        this.trace = trace;
    }

    /** Allocates a zeroed record. */
    public DoorbellRecord allocate() {
        if (withRoom.isEmpty()) {
            HostBuffer buffer = space.allocate(AddressSpace.PAGE_SIZE);
            // An earlier driver on this machine may have left without freeing its memory.
            space.memory().zero(buffer.deviceAddress(0), AddressSpace.PAGE_SIZE);
            withRoom.add(add(buffer));
        }
        Page page = withRoom.iterator().next();
        int slot = Long.numberOfTrailingZeros(~page.taken);
        page.taken |= 1L << slot;
        if (page.taken == -1L) {
            withRoom.remove(page);
        }
        page.references++;
        return new DoorbellRecord(this, page, slot * RECORD_STRIDE, true);
    }

    /** Maps a record that another party allocated. */
    public DoorbellRecord attach(long deviceAddress) {
        long pageAddress = deviceAddress & -AddressSpace.PAGE_SIZE;
        Page page = byDeviceAddress.get(pageAddress);
        if (page == null) {
            page = add(space.map(new long[] {pageAddress}));
        }
        page.references++;
        return new DoorbellRecord(this, page, (int) (deviceAddress - pageAddress), false);
    }

    public int mappedPages() {
        return byDeviceAddress.size();
    }

    void release(Page page, int offset, boolean allocated) {
        if (allocated) {
            space.memory().zero(page.buffer.deviceAddress(offset), RECORD_STRIDE);
            page.taken &= ~(1L << (offset / RECORD_STRIDE));
            withRoom.add(page);
        }
        if (--page.references == 0) {
            withRoom.remove(page);
            byDeviceAddress.remove(page.buffer.deviceAddress(0));
            report(page, false);
            page.buffer.close();
        }
    }

    private Page add(HostBuffer buffer) {
        Page page = new Page(buffer);
        byDeviceAddress.put(buffer.deviceAddress(0), page);
        report(page, true);
        return page;
    }

    private void report(Page page, boolean mapped) {
        if (trace.wants(Topic.SERVICE)) {
            trace.emit(new DoorbellPageChanged(mapped, page.buffer.deviceAddress(0), page.buffer.address()));
        }
    }
}
