package org.hcaemu.device.transport;

import org.hcaemu.wire.Route;

/**
 * The way to a peer, as it was resolved when the QP became ready to receive. A datagram QP has only its MTU from here.
 *
 * @param forcesLoopback packets come back to the function, whatever the route says
 */
record Path(Route route, boolean forcesLoopback, int remoteQpn, int logMtu) {
    /** Of a QP that has never been connected. */
    static final Path NONE = new Path(new Route(), false, 0, 0);

    int mtu() {
        return 1 << logMtu;
    }

    /** The packets of a message; an empty one has one. */
    int packets(long bytes) {
        return bytes == 0 ? 1 : (int) ((bytes + mtu() - 1) >>> logMtu);
    }

    /** Whether a packet with this route comes from the peer. */
    boolean isReverseOf(Route arrived) {
        return arrived.sourceGidLow == route.destinationGidLow
                && arrived.sourceGidHigh == route.destinationGidHigh
                && arrived.destinationGidLow == route.sourceGidLow
                && arrived.destinationGidHigh == route.sourceGidHigh;
    }
}
