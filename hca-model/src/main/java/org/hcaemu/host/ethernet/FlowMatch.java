package org.hcaemu.host.ethernet;

import java.net.InetAddress;
import java.util.stream.Stream;
import org.hcaemu.host.Checks;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.steering.MatchHeaders;
import org.hcaemu.prm.steering.MatchMisc;
import org.hcaemu.prm.steering.MatchParameters;
import org.hcaemu.prm.wire.IpProtocol;

/** The fields that a flow entry compares, and their values. The setters chain. */
public final class FlowMatch {
    private static final int ADDRESS_BYTES = MatchHeaders.SRC_IPV4_SRC_IPV6_COUNT;

    final MatchParameters mask = new MatchParameters().allocate();
    final MatchParameters value = new MatchParameters().allocate();

    private FlowMatch() {}

    /** Matches every frame, until fields are added. */
    public static FlowMatch any() {
        return new FlowMatch();
    }

    public FlowMatch destinationMac(long mac) {
        return field("dmac", mac);
    }

    public FlowMatch vlan(int id) {
        return field("cvlan_tag", 1).field("first_vid", id);
    }

    public FlowMatch untagged() {
        return field("cvlan_tag", 0);
    }

    /** The first {@code prefix} bits of an IPv4 or IPv6 source address. */
    public FlowMatch sourceIp(InetAddress address, int prefix) {
        return ip(MatchHeaders.SRC_IPV4_SRC_IPV6_OFFSET, address.getAddress(), prefix);
    }

    /** The first {@code prefix} bits of an IPv4 or IPv6 destination address. */
    public FlowMatch destinationIp(InetAddress address, int prefix) {
        return ip(MatchHeaders.DST_IPV4_DST_IPV6_OFFSET, address.getAddress(), prefix);
    }

    public FlowMatch tcpPort(int destination) {
        return field("ip_protocol", IpProtocol.TCP).field("tcp_dport", destination);
    }

    public FlowMatch udpPort(int destination) {
        return field("ip_protocol", IpProtocol.UDP).field("udp_dport", destination);
    }

    /** All of any number of {@link MatchHeaders} or {@link MatchMisc}, by its name in the PRM: {@code ip_dscp}. */
    public FlowMatch field(String name, long wanted) {
        return field(name, wanted, -1L >>> (Long.SIZE - find(name).bitWidth()));
    }

    /** Some bits of a field. */
    public FlowMatch field(String name, long wanted, long bits) {
        Field field = find(name);
        field.set(value.mutableBuffer(), 0, wanted);
        field.set(mask.mutableBuffer(), 0, bits);
        field.set(value.mutableBuffer(), 0, wanted & bits);
        return this;
    }

    private static Field find(String name) {
        return Stream.of("outer_headers.", "misc_parameters.")
                .map(part -> MatchParameters.layout().field(part + name))
                .filter(field -> field != null && field.isScalar())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no number '" + name + "' to match on"));
    }

    private FlowMatch ip(int offset, byte[] address, int prefix) {
        Checks.within("the prefix", prefix, 0, address.length * Byte.SIZE);
        for (int i = 0; i < address.length; i++) {
            int bits = 0xff00 >> Math.max(0, Math.min(Byte.SIZE, prefix - i * Byte.SIZE));
            int at = MatchParameters.OUTER_HEADERS_OFFSET + offset + ADDRESS_BYTES - address.length + i;
            mask.mutableBuffer().putByte(at, (byte) bits);
            value.mutableBuffer().putByte(at, (byte) (address[i] & bits));
        }
        return field("ip_version", address.length == ADDRESS_BYTES ? 6 : 4);
    }
}
