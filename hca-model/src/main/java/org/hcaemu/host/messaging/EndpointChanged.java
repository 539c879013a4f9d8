package org.hcaemu.host.messaging;

import java.util.Locale;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;

/** The endpoint with this QP posted its bounce buffers, failed with some still posted, or got the last one back. */
public record EndpointChanged(State state, int qpn, int buffers) implements Event {
    public enum State {
        CONNECTED,
        FAILED,
        CLOSED
    }

    @Override
    public Topic topic() {
        return Topic.SERVICE;
    }

    @Override
    public Severity severity() {
        return state == State.FAILED ? Severity.ERROR : Severity.NORMAL;
    }

    @Override
    public String summary() {
        String buffersAre = state == State.CLOSED ? "flushed" : "posted";
        return "endpoint 0x%x %s, %d bounce buffers %s"
                .formatted(qpn, state.name().toLowerCase(Locale.ROOT), buffers, buffersAre);
    }
}
