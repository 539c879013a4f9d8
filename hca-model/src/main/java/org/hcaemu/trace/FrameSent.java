package org.hcaemu.trace;

import java.util.List;
import org.hcaemu.bus.LinkLayer;

/**
 * A frame left a port, or came in from outside the process.
 *
 * @param frame its bytes, without FCS
 */
public record FrameSent(Bytes frame, LinkLayer link) implements Event {
    /** An Ethernet frame. */
    public FrameSent(Bytes frame) {
        this(frame, LinkLayer.ETHERNET);
    }

    @Override
    public Topic topic() {
        return Topic.PACKET;
    }

    @Override
    public String summary() {
        return "sent " + FrameDissection.summary(link, frame);
    }

    @Override
    public List<Part> parts() {
        return FrameDissection.parts(link, frame);
    }
}
