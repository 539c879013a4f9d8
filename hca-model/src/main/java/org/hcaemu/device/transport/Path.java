package org.hcaemu.device.transport;

import org.hcaemu.wire.Route;

/**
 * The way to a peer, as it was resolved when the QP became ready to receive. A datagram QP has only its MTU from here,
 * and a DC initiator has a path for each connection.
 *
 * @param forcesLoopback packets come back to the function, whatever the route says
 * @param localQpn the own number, which only DC packets carry
 * @param connection the number of a dynamic connection
 * @param pkeyIndex the entry of the port's partition table
 */
record Path(
        Route route, boolean forcesLoopback, int remoteQpn, int logMtu, int localQpn, int connection, int pkeyIndex) {
    /** Of a QP that has never been connected. */
    static final Path NONE = new Path(new Route(), false, 0, 0, 0, 0, 0);

    int mtu() {
        return 1 << logMtu;
    }

    /** The packets of a message; an empty one has one. */
    int packets(long bytes) {
        return bytes == 0 ? 1 : (int) ((bytes + mtu() - 1) >>> logMtu);
    }
}
