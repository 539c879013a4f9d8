package org.hcaemu.wire;

import org.hcaemu.bus.LinkLayer;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.prm.wire.Ipv6Header;
import org.hcaemu.prm.wire.Lrh;
import org.hcaemu.prm.wire.UdpHeader;
import org.hcaemu.prm.wire.VlanTag;

/** The headers of a packet below the BTH. */
public final class Route {
    /** The value of {@link #vlanTag} for an untagged frame. */
    public static final int UNTAGGED = -1;

    /** The upper 32 bits of a GID's low half when it holds an IPv4 address, {@code ::ffff:a.b.c.d}. */
    public static final long IPV4_MAPPED = 0xffffL << 32;

    private static final int VLAN_MASK = new VlanTag().allocate().tci(0xffff).vid();

    /** The kinds of header. */
    public enum Network {
        /** RoCE v1. */
        GRH(LinkLayer.ETHERNET, Grh.SIZE, 0),
        /** RoCE v2; both GIDs are IPv4-mapped. */
        IPV4(LinkLayer.ETHERNET, Ipv4Header.SIZE, UdpHeader.SIZE),
        /** RoCE v2. */
        IPV6(LinkLayer.ETHERNET, Ipv6Header.SIZE, UdpHeader.SIZE),
        /** InfiniBand without a GRH; both GIDs are 0. */
        LOCAL(LinkLayer.INFINIBAND, 0, 0),
        /** InfiniBand with a GRH. */
        GLOBAL(LinkLayer.INFINIBAND, Grh.SIZE, 0);

        public final LinkLayer link;

        /** The bytes of its IP header or GRH. */
        public final int headerLength;

        /** The bytes from the end of the link's header to the BTH. */
        final int length;

        /** The bytes of an untagged frame that are neither the transport's nor its ICRC. */
        final int overhead;

        Network(LinkLayer link, int headerLength, int udpLength) {
            this.link = link;
            this.headerLength = headerLength;
            length = headerLength + udpLength;
            overhead = length + (link == LinkLayer.ETHERNET ? EthernetHeader.SIZE : Lrh.SIZE + VariantCrc.SIZE);
        }

        /** Whether it is RoCE v2. */
        public boolean hasUdp() {
            return length > headerLength;
        }
    }

    public Network network = Network.IPV4;

    /** A MAC address, in the low 48 bits with its first byte highest; or a LID. */
    public long destinationAddress;

    public long sourceAddress;

    /** The 16 bits of an 802.1Q tag (priority, DEI, VLAN), or {@link #UNTAGGED}. */
    public int vlanTag = UNTAGGED;

    public long destinationGidHigh;
    public long destinationGidLow;
    public long sourceGidHigh;
    public long sourceGidLow;

    /** DSCP and ECN. */
    public int trafficClass;

    public int flowLabel;
    public int hopLimit;
    public int udpSourcePort;

    /** That of an LRH. */
    public int serviceLevel;

    /** The VLAN's number, which is 0 for a frame that is untagged or tagged only with a priority. */
    public int vlan() {
        return vlanTag == UNTAGGED ? 0 : vlanTag & VLAN_MASK;
    }

    /** Whether another route has the same kind of header, and the same VLAN. */
    public boolean sharesNetworkWith(Route other) {
        return network == other.network && (vlanTag == other.vlanTag || vlan() == other.vlan());
    }

    /** Whether a packet has come from where this route leads. A MAC address says nothing, as routers change it. */
    public boolean isAnsweredBy(Route arrived) {
        return arrived.sourceGidLow == destinationGidLow
                && arrived.sourceGidHigh == destinationGidHigh
                && arrived.destinationGidLow == sourceGidLow
                && arrived.destinationGidHigh == sourceGidHigh
                && (arrived.sourceAddress == destinationAddress || network.link == LinkLayer.ETHERNET);
    }

    public void copyFrom(Route other) {
        network = other.network;
        destinationAddress = other.destinationAddress;
        sourceAddress = other.sourceAddress;
        vlanTag = other.vlanTag;
        destinationGidHigh = other.destinationGidHigh;
        destinationGidLow = other.destinationGidLow;
        sourceGidHigh = other.sourceGidHigh;
        sourceGidLow = other.sourceGidLow;
        trafficClass = other.trafficClass;
        flowLabel = other.flowLabel;
        hopLimit = other.hopLimit;
        udpSourcePort = other.udpSourcePort;
        serviceLevel = other.serviceLevel;
    }

    /** Makes it a route between two LIDs, with no GRH. */
    public Route local(long source, long destination, int level) {
        network = Network.LOCAL;
        sourceAddress = source;
        destinationAddress = destination;
        serviceLevel = level;
        vlanTag = UNTAGGED;
        destinationGidHigh = 0;
        destinationGidLow = 0;
        sourceGidHigh = 0;
        sourceGidLow = 0;
        return this;
    }
}
