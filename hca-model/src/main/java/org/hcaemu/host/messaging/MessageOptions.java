package org.hcaemu.host.messaging;

import org.hcaemu.host.Checks;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.service.MessageHeader;
import org.hcaemu.prm.service.MessagePiece;
import org.jspecify.annotations.Nullable;

/** The sizes of an endpoint. Both ends of a connection need the same, but for the backlog. The setters chain. */
public final class MessageOptions {
    private static final int MAX_COUNT = 256;
    private static final int MAX_BUFFERS = 8;
    private static final int MAX_THRESHOLD = 1 << 20;

    int prepost = 8;
    int flowControl = 4;
    int buffers = 1;
    int inlineThreshold = 1024;
    int backlog = 256;

    @Nullable
    SharedReceiveContext shared;

    public MessageOptions() {}

    /** Times {@link #buffers}, the messages that a sender may send before it needs an acknowledgement; 8 by default. */
    public MessageOptions prepost(int count) {
        prepost = Checks.within("prepost", count, 1, MAX_COUNT);
        return this;
    }

    /** Times {@link #buffers}, the acknowledgements and service messages that a sender may wait for; 4 by default. */
    public MessageOptions flowControl(int count) {
        flowControl = Checks.within("flowControl", count, 1, MAX_COUNT);
        return this;
    }

    /** Multiplies both counts; 1 by default. */
    public MessageOptions buffers(int count) {
        buffers = Checks.within("buffers", count, 1, MAX_BUFFERS);
        return this;
    }

    /** The longest message that travels in a bounce buffer; 1,024 bytes by default. */
    public MessageOptions inlineThreshold(int bytes) {
        inlineThreshold =
                Checks.within("inlineThreshold", bytes, MessageEndpoint.MAX_PIECES * MessagePiece.SIZE, MAX_THRESHOLD);
        return this;
    }

    /** The sends that may wait for credit; 256 by default. */
    public MessageOptions backlog(int count) {
        backlog = Checks.within("backlog", count, 0, Integer.MAX_VALUE);
        return this;
    }

    /** Lets the endpoint's messages also match the receives of a shared context. */
    public MessageOptions shared(SharedReceiveContext context) {
        shared = context;
        return this;
    }

    /** The memory of an endpoint's bounce buffers, both to receive into and to send from. */
    @Internal
    public long bounceBytes() {
        return 2L * bounceBuffers() * bounceBufferSize();
    }

    /** How many there are to receive into, and as many to send from. */
    int bounceBuffers() {
        return credit() + replyBuffers();
    }

    int bounceBufferSize() {
        return MessageHeader.SIZE + inlineThreshold;
    }

    int credit() {
        return prepost * buffers;
    }

    int replyBuffers() {
        return flowControl * buffers;
    }
}
