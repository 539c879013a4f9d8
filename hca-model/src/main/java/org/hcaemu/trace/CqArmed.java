package org.hcaemu.trace;

/**
 * A request for a completion event has reached its CQ.
 *
 * @param stale its sequence number is that of the request that has already fired, so it has no effect
 */
public record CqArmed(int cqn, int sequence, boolean solicitedOnly, int consumer, int producer, boolean stale)
        implements Event {
    @Override
    public Topic topic() {
        return Topic.DOORBELL;
    }

    @Override
    public String summary() {
        return "arm " + QueueKind.CQ.label(cqn) + (solicitedOnly ? " for solicited" : " for next") + ", sn " + sequence
                + ", ci " + consumer + (stale ? ": stale, ignored" : "");
    }
}
