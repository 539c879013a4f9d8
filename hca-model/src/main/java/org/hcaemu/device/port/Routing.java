package org.hcaemu.device.port;

import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.qp.AddressPath;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.subnet.Partitions;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/**
 * All that differs between the link layers, as far as the transport is concerned: how a route is made of what a driver
 * wrote, which routes lead to the function, and what a CQE tells of one. The transport knows no more of the link.
 */
public abstract class Routing {
    /** Why a packet's addresses are not those that its QP takes. */
    public static final class Mismatch {
        public final PacketRefused.Reason reason;
        public final long seen;
        public final long expected;

        Mismatch(PacketRefused.Reason reason, long seen, long expected) {
            this.reason = reason;
            this.seen = seen;
            this.expected = expected;
        }
    }

    /** The port's P_Keys. */
    public abstract Partitions partitions();

    /** How many of those a QP may name. */
    public abstract int partitionCount();

    /** The route of a connection. A path that forces loopback needs no address. */
    public abstract Route of(AddressPath path, int qpn);

    /** Fills in the route of a datagram or a dynamic connection. Returns why that can't be done, or null. */
    public abstract @Nullable String fill(Route route, AddressVector vector, int qpn);

    /** Why a connection on a route does not take a packet that is not its exact reverse. */
    public abstract Mismatch explain(Route own, Route arrived);

    /** Why a packet is not addressed to the port, or null. */
    public abstract @Nullable Mismatch checkDestination(Route arrived);

    /** Why a packet is not addressed to a DC target that has this route as its source, or null. */
    public abstract @Nullable Mismatch checkTarget(Route own, Route arrived);

    /** The route on which such a target answers a packet. */
    public Route back(Route own, Route arrived) {
        Route route = new Route();
        route.copyFrom(own);
        route.destinationAddress = arrived.sourceAddress;
        route.destinationGidHigh = arrived.sourceGidHigh;
        route.destinationGidLow = arrived.sourceGidLow;
        route.udpSourcePort = arrived.udpSourcePort;
        return route;
    }

    /** Adds to the CQE of a received message what it says of the link. */
    public abstract void describe(Cqe cqe, Route from, boolean datagram);

    /** Counts a datagram that was dropped for its Q_Key. */
    public abstract void countQkeyViolation();

    /** Counts a packet that was dropped for its P_Key. */
    public abstract void countPkeyViolation();

    /** Whether the port has a QP0. */
    public abstract boolean hasSubnetManagement();

    /** Whether packets of this route come back to the function, and never reach the link. */
    abstract boolean loopsBack(Route route);

    /** Whether a packet for this address is for the transport, and not an ordinary frame. */
    abstract boolean takes(long destination);

    /** Gives a packet what the port has yet to add. Returns false if the port may not send it. */
    abstract boolean release(Packet packet);

    /** Whether a packet that has arrived goes on to the transport. */
    abstract boolean admit(Packet packet, boolean looped);
}
