package org.hcaemu.kit.rig;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.capability.RoceCapabilities;
import org.hcaemu.prm.command.ModifyNicVportContextIn;
import org.hcaemu.prm.command.QueryNicVportContextIn;
import org.hcaemu.prm.command.QueryNicVportContextOut;
import org.hcaemu.prm.command.RoceL3Type;
import org.hcaemu.prm.command.RoceVersion;
import org.hcaemu.prm.command.SetRoceAddressIn;
import org.hcaemu.prm.qp.AddressPath;
import org.hcaemu.prm.register.AccessRegisterIn;
import org.hcaemu.prm.register.AccessRegisterOut;
import org.hcaemu.prm.register.Paos;
import org.hcaemu.prm.register.Pmtu;
import org.hcaemu.prm.register.PortStatus;
import org.hcaemu.prm.register.RegisterAccess;
import org.hcaemu.prm.register.RegisterId;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.prm.wire.VlanTag;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.wire.PortMtu;
import org.hcaemu.wire.Route;

/** The function's addresses, on either link layer, and those of a neighbour that the rules play. */
public final class RigPort {
    public static final long PEER_MAC = 0x02aa_bbcc_ddeeL;

    private static final long IPV6_PREFIX = 0x2001_0db8_0000_0001L;
    private static final long IPV4_NETWORK = Route.IPV4_MAPPED | 0xc633_6400L;
    private static final int V1 = 1 << RoceVersion.V1;
    private static final int V2 = 1 << RoceVersion.V2;

    public static final int LID = 0x1234;
    public static final int PEER_LID = 0x2468;

    public final LinkLayer link;
    public final long mac;
    public final Rig rig;

    /** The entry of the RoCE address table that is in use. */
    public int index;

    public Route.Network network = Route.Network.GRH;
    public int vlan = Route.UNTAGGED;

    private final List<Route.Network> networks = new ArrayList<>();
    private boolean takesUdpPort;
    private long guid;
    /** The MTU that has been set, or the least that a device starts with. */
    private int carried = 1500;

    RigPort(Rig rig) {
        this.rig = rig;
        mac = rig.firmware
                .run(new QueryNicVportContextIn().allocate(), new QueryNicVportContextOut())
                .nicVportContext()
                .permanentAddress();
        link = rig.link();
        if (link == LinkLayer.INFINIBAND) {
            RigSubnet subnet = new RigSubnet(rig);
            subnet.activate(IPV6_PREFIX, LID);
            guid = subnet.query().portGuid();
            networks.addAll(List.of(Route.Network.LOCAL, Route.Network.GLOBAL));
            setAddress(0, Route.UNTAGGED);
            return;
        }
        // Linux enables the port when it opens the interface, so a device need not start with it enabled.
        Paos up = new Paos().allocate().localPort(1).ase(true).adminStatus(PortStatus.UP);
        rig.firmware.run(
                new AccessRegisterIn().allocate().opMod(RegisterAccess.WRITE).registerId(RegisterId.PAOS),
                Flyweights.bytes(up),
                AccessRegisterOut.SIZE + Paos.SIZE);
        if (rig.general.roce()) {
            RoceCapabilities roce = rig.firmware.capabilities(CapabilityType.ROCE, new RoceCapabilities());
            takesUdpPort = roce.swRRoceSrcUdpPort();
            if ((roce.roceVersion() & V2) != 0) {
                networks.addAll(List.of(Route.Network.IPV4, Route.Network.IPV6));
            }
            if ((roce.roceVersion() & V1) != 0) {
                networks.add(Route.Network.GRH);
            }
            that(!networks.isEmpty(), "the device advertises RoCE, but neither version of it");
            enableRoce(true);
            setAddress(rig.any.from(0, Math.max(0, Math.min(roce.roceAddressTableSize(), 8) - 1)), Route.UNTAGGED);
        }
    }

    /** Raises the port's MTU, if it does not carry packets of a path MTU. */
    public void carry(int pathMtu) {
        int needed = PortMtu.carrying(pathMtu);
        if (needed > carried && link == LinkLayer.ETHERNET) {
            mtu(needed);
        }
    }

    /** Sets the longest frame, with its FCS, of the port and of the vport. */
    public void mtu(int bytes) {
        rig.firmware.run(
                new AccessRegisterIn().allocate().opMod(RegisterAccess.WRITE).registerId(RegisterId.PMTU),
                Flyweights.bytes(new Pmtu().allocate().localPort(1).adminMtu(bytes)),
                AccessRegisterOut.SIZE + Pmtu.SIZE);
        ModifyNicVportContextIn in = new ModifyNicVportContextIn().allocate();
        in.fieldSelect().mtu(true);
        in.nicVportContext().mtu(bytes);
        rig.firmware.run(in);
        carried = bytes;
    }

    public void enableRoce(boolean on) {
        ModifyNicVportContextIn in = new ModifyNicVportContextIn().allocate();
        in.fieldSelect().roceEn(true);
        in.nicVportContext().roceEn(on);
        rig.firmware.run(in);
    }

    /**
     * Fills an entry with an address of any kind that the device has, and uses it from now on. On InfiniBand, only the
     * kind changes.
     */
    public void setAddress(int entry, int vlanId) {
        if (link == LinkLayer.INFINIBAND) {
            network = rig.any.of(networks);
            return;
        }
        index = entry;
        vlan = vlanId;
        network = rig.any.of(networks);
        SetRoceAddressIn in = new SetRoceAddressIn().allocate().roceAddressIndex(index);
        in.roceAddress()
                .sourceL3AddressQword(0, gidHigh())
                .sourceL3AddressQword(1, gidLow(false))
                .sourceMac(mac)
                .vlanValid(vlan != Route.UNTAGGED)
                .vlanId(Math.max(vlan, 0))
                .roceVersion(network == Route.Network.GRH ? RoceVersion.V1 : RoceVersion.V2)
                .roceL3Type(network == Route.Network.IPV4 ? RoceL3Type.IPV4 : RoceL3Type.IPV6);
        rig.firmware.run(in);
    }

    public long gidHigh() {
        return network == Route.Network.IPV4 || network == Route.Network.LOCAL ? 0 : IPV6_PREFIX;
    }

    public long gidLow(boolean ofPeer) {
        if (link == LinkLayer.INFINIBAND) {
            return network == Route.Network.LOCAL ? 0 : guid + (ofPeer ? 1 : 0);
        }
        return (network == Route.Network.IPV4 ? IPV4_NETWORK : 0x1234_5678_9abc_de00L) + (ofPeer ? 2 : 1);
    }

    /** The MAC address or the LID. */
    public long address(boolean ofPeer) {
        return link == LinkLayer.ETHERNET ? (ofPeer ? PEER_MAC : mac) : (ofPeer ? PEER_LID : LID);
    }

    /** Points a path at the neighbour, or else at the function itself. */
    public void aim(AddressPath path, boolean atPeer) {
        if (link == LinkLayer.ETHERNET) {
            path.rmac(address(atPeer));
        } else {
            path.rlid((int) address(atPeer)).grh(network == Route.Network.GLOBAL);
        }
        path.srcAddrIndex(index).rgidRipQword(0, gidHigh()).rgidRipQword(1, gidLow(atPeer));
    }

    /** The address of a datagram for the neighbour, or else for the function itself. */
    public AddressVector vector(boolean toPeer, int qpn, int qkey) {
        AddressVector vector = new AddressVector().allocate();
        return (link == LinkLayer.ETHERNET
                        ? vector.udpSport(0xc000).rmac(address(toPeer))
                        : vector.rlid((int) address(toPeer)))
                .ext(true)
                .grh(network != Route.Network.LOCAL)
                .dqpDctNumber(qpn)
                .qkey(qkey)
                .hopLimit(64)
                .srcAddrIndex(index)
                .rgidQword(0, gidHigh())
                .rgidQword(1, gidLow(toPeer));
    }

    /** Checks the headers of a frame that has left for the neighbour on a path. */
    public void expectRoute(Route seen, AddressPath path) {
        same("the kind of header", network, seen.network);
        same("the source address", address(false), seen.sourceAddress);
        same("the destination address", address(true), seen.destinationAddress);
        if (link == LinkLayer.INFINIBAND) {
            same("the service level", path.sl(), seen.serviceLevel);
        }
        if (network == Route.Network.LOCAL) {
            return;
        }
        same(
                "the source and destination GID",
                List.of(gidHigh(), gidLow(false), gidHigh(), gidLow(true)),
                List.of(seen.sourceGidHigh, seen.sourceGidLow, seen.destinationGidHigh, seen.destinationGidLow));
        same(
                "the VLAN tag",
                vlan == Route.UNTAGGED
                        ? vlan
                        : new VlanTag().allocate().vid(vlan).pcp(path.ethPrio()).tci(),
                seen.vlanTag);
        same("the hop limit", path.hopLimit(), seen.hopLimit);
        same(
                "the DSCP",
                path.dscp(),
                new Ipv4Header().allocate().tos(seen.trafficClass).dscp());
        if (network != Route.Network.IPV4) {
            same("the flow label", path.flowLabel(), seen.flowLabel);
        }
        if (network.hasUdp() && takesUdpPort) {
            same("the UDP source port", path.udpSport(), seen.udpSourcePort);
        }
    }

    /** The route from the neighbour to the function. */
    public Route inbound() {
        Route route = new Route();
        route.network = network;
        route.vlanTag = vlan;
        route.sourceAddress = address(true);
        route.destinationAddress = address(false);
        route.sourceGidHigh = gidHigh();
        route.sourceGidLow = gidLow(true);
        route.destinationGidHigh = gidHigh();
        route.destinationGidLow = gidLow(false);
        route.hopLimit = 64;
        route.udpSourcePort = 0xc123;
        return route;
    }
}
