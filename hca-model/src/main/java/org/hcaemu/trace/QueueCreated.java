package org.hcaemu.trace;

import org.hcaemu.bus.RingMap;

/**
 * A ring starts with all its counters at 0. A QP's rings start anew each time that it leaves the reset state, and a
 * resized CQ is announced again, with its counters running on.
 *
 * @param doorbellRecord its address; 0 for an EQ
 */
public record QueueCreated(QueueKind kind, int number, RingMap ring, long doorbellRecord, boolean resized)
        implements Event {
    @Override
    public Topic topic() {
        return Topic.STATE;
    }

    @Override
    public String summary() {
        String which = kind == QueueKind.SEND ? " send" : kind == QueueKind.RECEIVE ? " receive" : "";
        return kind.label(number) + which + (resized ? " ring resized: " : " ring: ") + ring;
    }
}
