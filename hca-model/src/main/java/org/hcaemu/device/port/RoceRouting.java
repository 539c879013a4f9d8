package org.hcaemu.device.port;

import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.CapabilityPages;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Limits;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.capability.RoceCapabilities;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeL3Type;
import org.hcaemu.prm.qp.AddressPath;
import org.hcaemu.prm.wire.UdpPort;
import org.hcaemu.prm.wire.VlanTag;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.subnet.Partitions;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/** Routes on Ethernet, which come from the RoCE address table. */
public final class RoceRouting extends Routing {
    /** The lowest UDP source port. */
    public static final int MIN_UDP_PORT = 0xc000;

    /** The ECN bits that hardware sends: capable, and not congested. */
    private static final int ECN_CAPABLE = 2;

    private static final int ECN_BITS = 2;
    private static final int DEFAULT_HOP_LIMIT = 64;
    private static final Mismatch OTHER_PEER = new Mismatch(Reason.WRONG_PEER, 0, 0);
    private static final Mismatch OTHER_ADDRESS = new Mismatch(Reason.WRONG_ADDRESS, 0, 0);

    private final VportSettings settings;
    private final RoceAddresses addresses;
    private final Partitions partitions = new Partitions();
    private final VlanTag tag = new VlanTag().allocate();

    RoceRouting(CommandTable commands, VportSettings settings) {
        this.settings = settings;
        addresses = new RoceAddresses(commands);
    }

    public static void advertise(CapabilityPages pages) {
        pages.general().roce(true).rts2rtsQpUdpSport(true);
        pages.page(CapabilityType.ROCE, new RoceCapabilities())
                .swRRoceSrcUdpPort(true)
                .flRcQpWhenRoceDisabled(true)
                .flRcQpWhenRoceEnabled(true)
                .l3Type(0b111)
                .roceVersion(0b101)
                .rRoceDestUdpPort(UdpPort.ROCE_V2)
                .rRoceMinSrcUdpPort(MIN_UDP_PORT)
                .rRoceMaxSrcUdpPort(0xffff)
                .roceAddressTableSize(Limits.ROCE_ADDRESSES);
    }

    @Override
    public Partitions partitions() {
        return partitions;
    }

    /** RoCE has the default partition alone. */
    @Override
    public int partitionCount() {
        return 1;
    }

    @Override
    public Route of(AddressPath path, int qpn) {
        Route route = new Route();
        if (path.fl()) {
            route.network = Route.Network.GRH;
            route.sourceAddress = settings.mac();
            route.destinationAddress = settings.mac();
            return route;
        }
        if (!settings.isRoceEnabled()) {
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

    @Override
    public @Nullable String fill(Route route, AddressVector vector, int qpn) {
        if (!vector.ext() || vector.flMlid() != 0) {
            return "on RoCE, an address vector needs ext set and fl_mlid clear";
        }
        if (!settings.isRoceEnabled() || !source(route, vector.srcAddrIndex(), vector.sl() >> 1)) {
            return "RoCE is off, or src_addr_index " + vector.srcAddrIndex() + " is not set in the RoCE address table";
        }
        destination(route, vector.rmac(), vector.rgidQword(0), vector.rgidQword(1));
        finish(route, vector.tclass(), vector.flowLabel(), vector.hopLimit(), vector.udpSport(), qpn);
        return null;
    }

    @Override
    public Mismatch explain(Route own, Route arrived) {
        if (own.isAnsweredBy(arrived)) {
            return otherNetwork(own, arrived);
        }
        return addresses.entryFor(arrived) != null ? OTHER_PEER : OTHER_ADDRESS;
    }

    @Override
    public @Nullable Mismatch checkDestination(Route arrived) {
        Route entry = addresses.entryFor(arrived);
        return entry == null ? OTHER_ADDRESS : checkTarget(entry, arrived);
    }

    @Override
    public @Nullable Mismatch checkTarget(Route own, Route arrived) {
        if (arrived.destinationGidLow != own.sourceGidLow || arrived.destinationGidHigh != own.sourceGidHigh) {
            return OTHER_ADDRESS;
        }
        return own.sharesNetworkWith(arrived) ? null : otherNetwork(own, arrived);
    }

    private static Mismatch otherNetwork(Route own, Route arrived) {
        return own.network == arrived.network
                ? new Mismatch(Reason.WRONG_VLAN, arrived.vlan(), own.vlan())
                : new Mismatch(
                        Reason.WRONG_ROCE_VERSION, arrived.network.hasUdp() ? 2 : 1, own.network.hasUdp() ? 2 : 1);
    }

    @Override
    public void describe(Cqe cqe, Route from, boolean datagram) {
        if (!datagram) {
            return;
        }
        cqe.grh(1)
                .rocePacketType(
                        switch (from.network) {
                            case IPV4 -> CqeL3Type.IPV4;
                            case IPV6 -> CqeL3Type.IPV6;
                            default -> CqeL3Type.NONE;
                        });
        if (from.vlanTag != Route.UNTAGGED) {
            cqe.cv(true).vlanInfo(from.vlanTag);
        }
    }

    @Override
    public void countQkeyViolation() {
        settings.countQkeyViolation();
    }

    /** An Ethernet vport has no such counter. */
    @Override
    public void countPkeyViolation() {}

    @Override
    public boolean hasSubnetManagement() {
        return false;
    }

    @Override
    boolean loopsBack(Route route) {
        long destination = route.destinationAddress;
        return destination == route.sourceAddress || destination == settings.mac() || addresses.hasMac(destination);
    }

    @Override
    boolean takes(long destination) {
        return settings.isRoceEnabled()
                && (destination == settings.mac()
                        || addresses.hasMac(destination)
                        || Tally.kindOf(destination) != Tally.UNICAST);
    }

    @Override
    boolean release(Packet packet) {
        return true;
    }

    @Override
    boolean admit(Packet packet, boolean looped) {
        return true;
    }

    private boolean source(Route route, int index, int priority) {
        Route entry = addresses.source(index);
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
        route.destinationAddress = mac;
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
