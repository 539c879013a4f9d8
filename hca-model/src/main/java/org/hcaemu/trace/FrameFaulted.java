package org.hcaemu.trace;

import java.util.List;
import org.hcaemu.bus.LinkLayer;

/**
 * A link did something to a frame. The event's source is the link's host.
 *
 * @param inbound whether the frame was on its way to that host, and not from it
 * @param frame its bytes as they were before
 */
public record FrameFaulted(Fate fate, boolean inbound, Bytes frame, LinkLayer link) implements Event {
    /** What can happen to a frame on a link. */
    public enum Fate {
        DROPPED("dropped"),
        DUPLICATED("duplicated"),
        CORRUPTED("corrupted"),
        /** Held back, so that later frames may overtake it. */
        DELAYED("held back"),
        /** Lost because the link's queue was at its limit. */
        QUEUE_FULL("had no room for"),
        /** Lost because the link was down, or went down under it. */
        LINK_DOWN("was down and lost");

        private final String verb;

        Fate(String verb) {
            this.verb = verb;
        }
    }

    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }

    @Override
    public String summary() {
        return "link " + fate.verb + (inbound ? " inbound " : " ") + FrameDissection.summary(link, frame);
    }

    @Override
    public List<Part> parts() {
        return FrameDissection.parts(link, frame);
    }
}
