package org.hcaemu.trace;

/** A host's link went down or came up. */
public record LinkChanged(boolean up) implements Event {
    @Override
    public Topic topic() {
        return Topic.STATE;
    }

    @Override
    public String summary() {
        return up ? "link up" : "link down";
    }
}
