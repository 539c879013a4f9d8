package org.hcaemu.trace;

import java.util.List;
import org.hcaemu.bus.LinkLayer;

/**
 * A frame arrived at a port.
 *
 * @param frame its bytes, without FCS
 */
public record FrameReceived(Bytes frame, LinkLayer link) implements Event {
    @Override
    public Topic topic() {
        return Topic.PACKET;
    }

    @Override
    public String summary() {
        return "received " + FrameDissection.summary(link, frame);
    }

    @Override
    public List<Part> parts() {
        return FrameDissection.parts(link, frame);
    }
}
