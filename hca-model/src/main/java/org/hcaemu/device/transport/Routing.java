package org.hcaemu.device.transport;

import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.port.Vport;
import org.hcaemu.prm.qp.AddressPath;
import org.hcaemu.prm.wire.VlanTag;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.wire.Route;

/** Makes a packet's route from a QP's address path or a datagram's address vector, and the RoCE address table. */
public final class Routing {
    /** The lowest UDP source vport. */
    public static final int MIN_UDP_PORT = 0xc000;

    /** The ECN bits that hardware sends: capable, and not congested. */
    private static final int ECN_CAPABLE = 2;

    private static final int ECN_BITS = 2;
    private static final int DEFAULT_HOP_LIMIT = 64;

    private final Vport vport;
    private final VlanTag tag = new VlanTag().allocate();

    Routing(Vport vport) {
        this.vport = vport;
    }

    /** The route of a connection. A path that forces loopback needs no address. */
    Route of(AddressPath path, int qpn) {
        Route route = new Route();
        if (path.fl()) {
            route.network = Route.Network.GRH;
            route.sourceMac = vport.mac();
            route.destinationMac = vport.mac();
            return route;
        }
        if (!vport.isRoceEnabled()) {
            throw CommandFailure.badParameter("roce_en is clear in the vport's context");
        }
        if (!source(route, path.srcAddrIndex(), path.ethPrio())) {
            throw CommandFailure.badParameter(
                    "src_addr_index %d is not set in the RoCE address table", path.srcAddrIndex());
        }
        destination(route, path.rmac(), path.rgidRipQword(0), path.rgidRipQword(1));
        int trafficClass = route.network == Route.Network.GRH ? path.tclass() : path.dscp() << ECN_BITS;
        finish(route, trafficClass, path.flowLabel(), path.hopLimit(), path.udpSport(), qpn);
        return route;
    }

    /** Fills in the route of a datagram. False if its source is not in the table. */
    boolean fill(Route route, AddressVector vector, int qpn) {
        if (!vport.isRoceEnabled() || !source(route, vector.srcAddrIndex(), vector.sl() >> 1)) {
            return false;
        }
        destination(route, vector.rmac(), vector.rgidQword(0), vector.rgidQword(1));
        finish(route, vector.tclass(), vector.flowLabel(), vector.hopLimit(), vector.udpSport(), qpn);
        return true;
    }

    /** Why {@link #fill} has failed. */
    static String noSource(AddressVector vector) {
        return "RoCE is off, or src_addr_index " + vector.srcAddrIndex() + " is not set in the RoCE address table";
    }

    private boolean source(Route route, int index, int priority) {
        Route entry = vport.addresses().source(index);
        if (entry == null) {
            return false;
        }
        route.copyFrom(entry);
        if (entry.vlanTag != Route.UNTAGGED) {
            route.vlanTag = tag.tci(entry.vlanTag).pcp(priority).tci();
        }
        return true;
    }

    private static void destination(Route route, long mac, long gidHigh, long gidLow) {
        boolean ipv4 = route.network == Route.Network.IPV4;
        route.destinationMac = mac;
        route.destinationGidHigh = ipv4 ? 0 : gidHigh;
        route.destinationGidLow = ipv4 ? Route.IPV4_MAPPED | Integer.toUnsignedLong((int) gidLow) : gidLow;
    }

    private static void finish(Route route, int trafficClass, int flowLabel, int hopLimit, int udpPort, int qpn) {
        route.trafficClass = trafficClass >> ECN_BITS << ECN_BITS | ECN_CAPABLE;
        route.flowLabel = flowLabel;
        route.hopLimit = hopLimit == 0 ? DEFAULT_HOP_LIMIT : hopLimit;
        route.udpSourcePort = udpPort == 0 ? Wrapping.to16(MIN_UDP_PORT | qpn) : udpPort;
    }
}
