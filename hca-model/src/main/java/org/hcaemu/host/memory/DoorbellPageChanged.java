package org.hcaemu.host.memory;

import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;

/** A page of doorbell records was mapped for its first record, or unmapped with its last. */
public record DoorbellPageChanged(boolean mapped, long deviceAddress, long hostAddress) implements Event {
    @Override
    public Topic topic() {
        return Topic.SERVICE;
    }

    @Override
    public String summary() {
        return "doorbell page 0x%x %s host address 0x%x"
                .formatted(deviceAddress, mapped ? "mapped at" : "unmapped from", hostAddress);
    }
}
