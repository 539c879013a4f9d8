package org.hcaemu.device.command;

import org.agrona.DirectBuffer;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.capability.AtomicCapabilities;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.jspecify.annotations.Nullable;

/** What the device can do at most, or what a driver has chosen of that. */
public final class CapabilityPages {
    private final Int2ObjectHashMap<UnsafeBuffer> pages = new Int2ObjectHashMap<>();

    /** Wraps a flyweight around the page of a {@link CapabilityType}, which starts as zeros. */
    public <T extends Flyweight<T>> T page(int type, T structure) {
        UnsafeBuffer page = pages.get(type);
        if (page == null) {
            page = new UnsafeBuffer(new byte[structure.size()]);
            pages.put(type, page);
        }
        return structure.wrap(page, 0);
    }

    public GeneralCapabilities general() {
        return page(CapabilityType.GENERAL, new GeneralCapabilities());
    }

    public AtomicCapabilities atomic() {
        return page(CapabilityType.ATOMIC, new AtomicCapabilities());
    }

    @Nullable
    DirectBuffer find(int type) {
        return pages.get(type);
    }

    CapabilityPages copy() {
        CapabilityPages copy = new CapabilityPages();
        pages.forEachInt((type, page) ->
                copy.pages.put(type, new UnsafeBuffer(page.byteArray().clone())));
        return copy;
    }
}
