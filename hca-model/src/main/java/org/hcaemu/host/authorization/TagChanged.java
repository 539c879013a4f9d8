package org.hcaemu.host.authorization;

import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;

/** A protection tag was opened or closed. */
public record TagChanged(boolean opened, int protectionKey, int pd, boolean scalable) implements Event {
    @Override
    public Topic topic() {
        return Topic.SERVICE;
    }

    @Override
    public String summary() {
        return "tag 0x%x %s: PD 0x%x, %s registration"
                .formatted(protectionKey, opened ? "opened" : "closed", pd, scalable ? "scalable" : "basic");
    }
}
