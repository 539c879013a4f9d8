package org.hcaemu.fabric;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.WireSink;
import org.jspecify.annotations.Nullable;

/** What all links lead to. It takes no time and holds nothing: queues belong to the links. */
abstract class Switch {
    private final List<Downlink> exits = new ArrayList<>();
    private boolean holdsSendersBack;

    /** What a switch's port can do to its own link. */
    interface Cable {
        Downlink downlink();

        /** The events of the host at its other end. */
        Trace trace();

        /** Takes the link down, or takes back that reason for it to be down. */
        void disable(boolean off);
    }

    /** Whether any link has, or has had, a rate or a delay. Until then no sender waits, and nothing is booked. */
    final boolean holdsSendersBack() {
        return holdsSendersBack;
    }

    final void onLinkShaped() {
        holdsSendersBack = true;
    }

    /** Adds a port, and returns its way in. */
    abstract Socket addSocket(Cable cable);

    /** Takes what one link brings to the switch. */
    abstract class Socket implements WireSink {
        final Downlink egress;

        Socket(Downlink egress) {
            this.egress = egress;
            exits.add(egress);
        }

        /** The link behind which an address is known to lie. */
        abstract @Nullable Downlink linkTo(long destination);

        /** The cable has been pulled or put back. */
        void carrier(boolean up) {}

        /** Books a frame with each link that it may leave by, and returns when the last of them has room. */
        final long book(long now, long destination, int length, int frames) {
            Downlink link = linkTo(destination);
            if (link != null) {
                return link == egress ? now : link.book(now, length, frames);
            }
            long start = now;
            for (int i = 0; i < exits.size(); i++) {
                start = exits.get(i) == egress
                        ? start
                        : Math.max(start, exits.get(i).book(now, length, frames));
            }
            return start;
        }
    }
}
