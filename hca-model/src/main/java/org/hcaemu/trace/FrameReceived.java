package org.hcaemu.trace;

import java.util.List;

/**
 * A frame arrived at a port.
 *
 * @param frame its bytes, without FCS
 */
public record FrameReceived(Bytes frame) implements Event {
    @Override
    public Topic topic() {
        return Topic.PACKET;
    }

    @Override
    public String summary() {
        return "received " + FrameDissection.summary(frame);
    }

    @Override
    public List<Part> parts() {
        return FrameDissection.parts(frame);
    }
}
