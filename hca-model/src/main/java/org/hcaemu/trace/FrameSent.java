package org.hcaemu.trace;

import java.util.List;

/**
 * A frame left a port, or came in from outside the process.
 *
 * @param frame its bytes, without FCS
 */
public record FrameSent(Bytes frame) implements Event {
    @Override
    public Topic topic() {
        return Topic.PACKET;
    }

    @Override
    public String summary() {
        return "sent " + FrameDissection.summary(frame);
    }

    @Override
    public List<Part> parts() {
        return FrameDissection.parts(frame);
    }
}
