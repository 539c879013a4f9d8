package org.hcaemu.trace;

import java.util.List;

/**
 * A doorbell has handed over a send WQE, which the device may read at any time until it is retired.
 *
 * @param payload the memory that it will send, as far as its keys can be translated now, and its first 64 pieces
 */
public record WqeAnnounced(QueueKind kind, int number, int counter, Bytes wqe, List<Span> payload) implements Event {
    /** Contiguous bytes of host memory. */
    public record Span(long address, int length) {}

    @Override
    public Topic topic() {
        return Topic.PAYLOAD;
    }

    @Override
    public String summary() {
        return kind.label(number) + " WQE " + counter + " announced, payload in " + payload.size() + " piece(s)";
    }
}
