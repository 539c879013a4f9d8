package org.hcaemu.trace;

/** An SQ has work, and must wait so many nanoseconds to keep to its rate. */
public record SendPaced(int sqn, long kilobitsPerSecond, long nanos) implements Event {
    @Override
    public Topic topic() {
        return Topic.WQE;
    }

    @Override
    public String summary() {
        return QueueKind.ETHERNET_SEND.label(sqn) + " waits " + nanos + " ns, to keep to " + kilobitsPerSecond
                + " kb/s";
    }
}
