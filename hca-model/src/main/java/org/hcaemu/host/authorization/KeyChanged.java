package org.hcaemu.host.authorization;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import org.hcaemu.prm.service.PortableKey;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;

/** A portable key was published or withdrawn by its owner, or resolved by a peer. */
public record KeyChanged(Action action, int protectionKey, boolean scalable, long key, int slot, int rkey)
        implements Event {
    public enum Action {
        PUBLISHED,
        RESOLVED,
        WITHDRAWN
    }

    @Override
    public Topic topic() {
        return Topic.SERVICE;
    }

    @Override
    public String summary() {
        return "tag 0x%x: portable key 0x%x %s, slot %d, rkey 0x%x"
                .formatted(protectionKey, key, action.name().toLowerCase(Locale.ROOT), slot, rkey);
    }

    @Override
    public List<Part> parts() {
        Bytes bytes =
                Bytes.copyOf(ByteBuffer.allocate(PortableKey.SIZE).putLong(key).array());
        return scalable ? List.of() : List.of(new Part(PortableKey.layout(), bytes));
    }
}
