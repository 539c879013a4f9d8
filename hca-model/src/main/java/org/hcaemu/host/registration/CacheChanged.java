package org.hcaemu.host.registration;

import java.util.Locale;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;

/** A registration cache served a request with this region, or dropped it. */
public record CacheChanged(Action action, long address, long length, int key, boolean readOnly) implements Event {
    public enum Action {
        HIT,
        MISS,
        /** It was unused, and had to make room or was flushed. */
        EVICTED,
        /** Its memory was freed. */
        INVALIDATED
    }

    static void report(Trace trace, Action action, MemoryRegion region) {
        if (trace.wants(Topic.SERVICE)) {
            boolean readOnly = !region.access().contains(Access.LOCAL_WRITE);
            trace.emit(new CacheChanged(action, region.address(), region.length(), region.lkey(), readOnly));
        }
    }

    @Override
    public Topic topic() {
        return Topic.SERVICE;
    }

    @Override
    public String summary() {
        return "%s cache %s: key 0x%x, %d bytes at 0x%x"
                .formatted(
                        readOnly ? "read-only" : "read-write",
                        action.name().toLowerCase(Locale.ROOT),
                        key,
                        length,
                        address);
    }
}
