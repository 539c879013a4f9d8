package org.hcaemu.wire;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.prm.wire.IpProtocol;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.prm.wire.Ipv6Header;
import org.hcaemu.prm.wire.Lrh;
import org.hcaemu.prm.wire.LrhNext;
import org.hcaemu.prm.wire.UdpHeader;
import org.hcaemu.prm.wire.UdpPort;
import org.hcaemu.prm.wire.VlanTag;
import org.hcaemu.wire.PacketCodec.Result;

/** The headers below the BTH, to and from a {@link Route}. */
final class RouteCodec {
    private static final int MANAGEMENT_LANE = 15;
    private static final int IPV4_VERSION = 4;
    private static final int IPV6_VERSION = 6;
    private static final int IPV4_DWORDS = Ipv4Header.SIZE / Integer.BYTES;

    private final EthernetHeader ethernet = new EthernetHeader();
    private final Lrh lrh = new Lrh();
    private final VlanTag vlan = new VlanTag();
    private final Ipv4Header ipv4 = new Ipv4Header();
    private final Ipv6Header ipv6 = new Ipv6Header();
    private final UdpHeader udp = new UdpHeader();
    private int packetEnd;

    /** The bytes before the IP header or GRH. */
    static int linkLength(Route route) {
        return route.network.link == LinkLayer.INFINIBAND ? Lrh.SIZE : EthernetHeader.SIZE + tagLength(route);
    }

    static int tagLength(Route route) {
        return route.vlanTag == Route.UNTAGGED ? 0 : VlanTag.SIZE;
    }

    /** Writes all headers before the BTH of a packet that has {@code transportLength} bytes from there on. */
    void encode(Packet packet, int transportLength, MutableDirectBuffer buffer, int offset) {
        Route route = packet.route;
        if (route.network.link == LinkLayer.ETHERNET) {
            encodeEthernet(route, buffer, offset);
        } else {
            lrh.wrap(buffer, offset)
                    .clear()
                    .virtualLane(packet.destinationQp == 0 && Opcodes.hasDeth(packet.opcode) ? MANAGEMENT_LANE : 0)
                    .serviceLevel(route.serviceLevel)
                    .nextHeader(route.network == Route.Network.LOCAL ? LrhNext.BTH : LrhNext.GRH)
                    .dlid((int) route.destinationAddress)
                    .packetLength((Lrh.SIZE + route.network.length + transportLength) / Integer.BYTES)
                    .slid((int) route.sourceAddress);
        }
        int at = offset + linkLength(route);
        encodeNetwork(packet, transportLength, buffer, at);
        if (route.network.hasUdp()) {
            udp.wrap(buffer, at + route.network.headerLength)
                    .clear()
                    .sourcePort(route.udpSourcePort)
                    .destinationPort(UdpPort.ROCE_V2)
                    .length(UdpHeader.SIZE + transportLength);
        }
    }

    private void encodeEthernet(Route route, MutableDirectBuffer buffer, int offset) {
        int type =
                switch (route.network) {
                    case IPV4 -> EtherType.IPV4;
                    case IPV6 -> EtherType.IPV6;
                    default -> EtherType.ROCE;
                };
        ethernet.wrap(buffer, offset).clear().dmac(route.destinationAddress).smac(route.sourceAddress);
        ethernet.ethertype(route.vlanTag == Route.UNTAGGED ? type : EtherType.VLAN);
        if (route.vlanTag != Route.UNTAGGED) {
            vlan.wrap(buffer, offset + EthernetHeader.SIZE)
                    .clear()
                    .tci(route.vlanTag)
                    .ethertype(type);
        }
    }

    /** Writes the IP header or GRH alone, if there is one. */
    void encodeNetwork(Packet packet, int transportLength, MutableDirectBuffer buffer, int offset) {
        Route route = packet.route;
        if (route.network == Route.Network.IPV4) {
            ipv4.wrap(buffer, offset)
                    .clear()
                    .version(IPV4_VERSION)
                    .ihl(IPV4_DWORDS)
                    .tos(route.trafficClass)
                    .totalLength(Ipv4Header.SIZE + UdpHeader.SIZE + transportLength)
                    .identification(Wrapping.to16(packet.ipId))
                    .dontFragment(true)
                    .ttl(route.hopLimit)
                    .protocol(IpProtocol.UDP)
                    .sourceIp((int) route.sourceGidLow)
                    .destinationIp((int) route.destinationGidLow);
            ipv4.checksum(InternetChecksum.of(buffer, offset, Ipv4Header.SIZE));
            return;
        }
        if (route.network == Route.Network.LOCAL) {
            return;
        }
        boolean v1 = !route.network.hasUdp();
        ipv6.wrap(buffer, offset)
                .clear()
                .version(IPV6_VERSION)
                .trafficClass(route.trafficClass)
                .flowLabel(route.flowLabel)
                .payloadLength(transportLength + (v1 ? 0 : UdpHeader.SIZE))
                .nextHeader(v1 ? IpProtocol.BTH : IpProtocol.UDP)
                .hopLimit(route.hopLimit)
                .sourceIpQword(0, route.sourceGidHigh)
                .sourceIpQword(1, route.sourceGidLow)
                .destinationIpQword(0, route.destinationGidHigh)
                .destinationIpQword(1, route.destinationGidLow);
    }

    /** Reads the headers before the BTH. If they are OK, {@link #packetEnd} tells where the ICRC ends. */
    Result decode(DirectBuffer buffer, int offset, int end, Packet into) {
        if (end - offset < EthernetHeader.SIZE + VlanTag.SIZE) {
            return Result.NOT_ROCE;
        }
        Route route = into.route;
        int type = ethernet.wrap(buffer, offset).ethertype();
        route.destinationAddress = ethernet.dmac();
        route.sourceAddress = ethernet.smac();
        route.vlanTag = Route.UNTAGGED;
        if (type == EtherType.VLAN) {
            route.vlanTag = vlan.wrap(buffer, offset + EthernetHeader.SIZE).tci();
            type = vlan.ethertype();
        }
        into.ipId = 0;
        int at = offset + linkLength(route);
        return switch (type) {
            case EtherType.ROCE -> decodeGrh(buffer, at, end, route);
            case EtherType.IPV4 -> decodeIpv4(buffer, at, end, into);
            case EtherType.IPV6 -> decodeIpv6(buffer, at, end, route);
            default -> Result.NOT_ROCE;
        };
    }

    /** As {@link #decode}, for an InfiniBand packet without its VCRC. */
    Result decodeInfiniband(DirectBuffer buffer, int offset, int end, Packet into) {
        if (end - offset < Lrh.SIZE
                || lrh.wrap(buffer, offset).linkVersion() != 0
                || lrh.nextHeader() < LrhNext.BTH
                || lrh.packetLength() * Integer.BYTES != end - offset) {
            return Result.MALFORMED;
        }
        Route route = into.route.local(lrh.slid(), lrh.dlid(), lrh.serviceLevel());
        packetEnd = end;
        if (lrh.nextHeader() == LrhNext.BTH) {
            return Result.OK;
        }
        Result result = decodeGrh(buffer, offset + Lrh.SIZE, end, route);
        route.network = Route.Network.GLOBAL;
        return packetEnd == end ? result : Result.MALFORMED;
    }

    /** Where the packet that was last decoded ends. Ethernet's padding may follow it. */
    int packetEnd() {
        return packetEnd;
    }

    private Result decodeGrh(DirectBuffer buffer, int at, int end, Route route) {
        if (end - at < Grh.SIZE || ipv6.wrap(buffer, at).nextHeader() != IpProtocol.BTH) {
            return Result.MALFORMED;
        }
        route.network = Route.Network.GRH;
        route.udpSourcePort = 0;
        return readIpv6(end, route) ? Result.OK : Result.MALFORMED;
    }

    private Result decodeIpv6(DirectBuffer buffer, int at, int end, Route route) {
        if (end - at < Ipv6Header.SIZE
                || ipv6.wrap(buffer, at).nextHeader() != IpProtocol.UDP
                || !isRocePort(buffer, at + Ipv6Header.SIZE, end)) {
            return Result.NOT_ROCE;
        }
        route.network = Route.Network.IPV6;
        return readIpv6(end, route) ? readUdp(route) : Result.MALFORMED;
    }

    private boolean readIpv6(int end, Route route) {
        route.trafficClass = ipv6.trafficClass();
        route.flowLabel = ipv6.flowLabel();
        route.hopLimit = ipv6.hopLimit();
        route.sourceGidHigh = ipv6.sourceIpQword(0);
        route.sourceGidLow = ipv6.sourceIpQword(1);
        route.destinationGidHigh = ipv6.destinationIpQword(0);
        route.destinationGidLow = ipv6.destinationIpQword(1);
        packetEnd = ipv6.offset() + Ipv6Header.SIZE + ipv6.payloadLength();
        return ipv6.version() == IPV6_VERSION && packetEnd <= end;
    }

    private Result decodeIpv4(DirectBuffer buffer, int at, int end, Packet into) {
        if (end - at < Ipv4Header.SIZE
                || ipv4.wrap(buffer, at).protocol() != IpProtocol.UDP
                || ipv4.fragmentOffset() != 0
                || ipv4.ihl() < IPV4_DWORDS
                || !isRocePort(buffer, at + ipv4.ihl() * Integer.BYTES, end)) {
            return Result.NOT_ROCE;
        }
        packetEnd = at + ipv4.totalLength();
        // RoCE allows neither options nor fragments.
        if (ipv4.version() != IPV4_VERSION
                || ipv4.ihl() != IPV4_DWORDS
                || ipv4.moreFragments()
                || packetEnd > end
                || InternetChecksum.of(buffer, at, Ipv4Header.SIZE) != 0) {
            return Result.MALFORMED;
        }
        Route route = into.route;
        into.ipId = ipv4.identification();
        route.network = Route.Network.IPV4;
        route.trafficClass = ipv4.tos();
        route.flowLabel = 0;
        route.hopLimit = ipv4.ttl();
        route.sourceGidHigh = 0;
        route.sourceGidLow = Route.IPV4_MAPPED | Integer.toUnsignedLong(ipv4.sourceIp());
        route.destinationGidHigh = 0;
        route.destinationGidLow = Route.IPV4_MAPPED | Integer.toUnsignedLong(ipv4.destinationIp());
        return readUdp(route);
    }

    private boolean isRocePort(DirectBuffer buffer, int at, int end) {
        return end - at >= UdpHeader.SIZE && udp.wrap(buffer, at).destinationPort() == UdpPort.ROCE_V2;
    }

    private Result readUdp(Route route) {
        route.udpSourcePort = udp.sourcePort();
        return udp.offset() + udp.length() == packetEnd ? Result.OK : Result.MALFORMED;
    }
}
