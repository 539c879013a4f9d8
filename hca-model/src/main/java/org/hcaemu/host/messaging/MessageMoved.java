package org.hcaemu.host.messaging;

import java.util.Locale;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;

/** A step in the life of message {@code sequence} of the endpoint with this QP. */
public record MessageMoved(Step step, int qpn, int sequence, long length) implements Event {
    public enum Step {
        /** The sender has no credit, or no buffer for another reply. */
        BLOCKED,
        SENT,
        /** It was sent, and took the last of the credit. */
        SENT_ASKING_FOR_ACK,
        /** It arrived before its receive. */
        UNEXPECTED,
        MATCHED,
        MATCHED_SHARED,
        DELIVERED,
        /** The receiver has read a large message, and says so. */
        SERVICE_SENT,
        /** The acknowledgement that it asked for rides on another message. */
        ACK_RIDES,
        /** The acknowledgement that it asked for goes alone. */
        ACK_SENT_EMPTY,
        ACK_RECEIVED
    }

    @Override
    public Topic topic() {
        return Topic.SERVICE;
    }

    @Override
    public String summary() {
        String words = step.name().toLowerCase(Locale.ROOT).replace('_', ' ');
        return "endpoint 0x%x, message %d of %d bytes: %s".formatted(qpn, sequence, length, words);
    }
}
