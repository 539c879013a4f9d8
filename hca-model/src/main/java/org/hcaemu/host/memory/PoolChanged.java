package org.hcaemu.host.memory;

import java.util.Locale;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;

/** A pool of queue memory came or went, or {@code length} bytes of it were taken or released. */
public record PoolChanged(Action action, int pool, long length, long used, long size) implements Event {
    public enum Action {
        ADDED,
        TAKEN,
        RELEASED,
        REMOVED
    }

    @Override
    public Topic topic() {
        return Topic.SERVICE;
    }

    @Override
    public String summary() {
        return "pool %d: %d bytes %s, %d of %d in use"
                .formatted(pool, length, action.name().toLowerCase(Locale.ROOT), used, size);
    }
}
