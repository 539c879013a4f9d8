package org.hcaemu.wire;

import org.hcaemu.prm.wire.VlanTag;

/** The headers of a RoCE packet below the BTH. A MAC address is the low 48 bits of a long, first byte highest. */
public final class Route {
    /** The value of {@link #vlanTag} for an untagged frame. */
    public static final int UNTAGGED = -1;

    /** The upper 32 bits of a GID's low half when it holds an IPv4 address, {@code ::ffff:a.b.c.d}. */
    public static final long IPV4_MAPPED = 0xffffL << 32;

    private static final int VLAN_MASK = new VlanTag().allocate().tci(0xffff).vid();

    /** What follows the Ethernet header. */
    public enum Network {
        /** RoCE v1. */
        GRH,
        /** RoCE v2; both GIDs are IPv4-mapped. */
        IPV4,
        /** RoCE v2. */
        IPV6
    }

    public Network network = Network.IPV4;
    public long destinationMac;
    public long sourceMac;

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

    /** The VLAN's number, which is 0 for a frame that is untagged or tagged only with a priority. */
    public int vlan() {
        return vlanTag == UNTAGGED ? 0 : vlanTag & VLAN_MASK;
    }

    /** Whether another route has the same version of RoCE and of IP, and the same VLAN. */
    public boolean sharesNetworkWith(Route other) {
        return network == other.network && (vlanTag == other.vlanTag || vlan() == other.vlan());
    }

    public void copyFrom(Route other) {
        network = other.network;
        destinationMac = other.destinationMac;
        sourceMac = other.sourceMac;
        vlanTag = other.vlanTag;
        destinationGidHigh = other.destinationGidHigh;
        destinationGidLow = other.destinationGidLow;
        sourceGidHigh = other.sourceGidHigh;
        sourceGidLow = other.sourceGidLow;
        trafficClass = other.trafficClass;
        flowLabel = other.flowLabel;
        hopLimit = other.hopLimit;
        udpSourcePort = other.udpSourcePort;
    }
}
