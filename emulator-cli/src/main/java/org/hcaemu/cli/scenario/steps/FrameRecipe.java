package org.hcaemu.cli.scenario.steps;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.IpProtocol;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.prm.wire.Ipv6Header;
import org.hcaemu.prm.wire.TcpHeader;
import org.hcaemu.prm.wire.UdpHeader;
import org.hcaemu.prm.wire.VlanTag;
import org.hcaemu.wire.InternetChecksum;
import org.jspecify.annotations.Nullable;

/** An Ethernet frame that carries UDP or TCP, described by its addresses. Lengths and checksums are worked out. */
final class FrameRecipe {
    private static final String KEYS =
            "frame: to from to_ip from_ip protocol to_port from_port vlan priority sequence checksums text length";
    private static final int MAX_PAYLOAD = 65_000;
    private static final int MAX_16_BITS = 0xffff;
    private static final int HOPS = 64;
    private static final int DISCARD_PORT = 9;
    private static final int FIRST_DYNAMIC_PORT = 49_152;

    /** From the ranges that are kept for documentation: 00:00:5e:00:53:01, 198.51.100.1 and 2001:db8::1. */
    private static final long STRANGER_MAC = 0x00_00_5e_00_53_01L;

    private static final Gid STRANGER_IPV4 = Gid.ipv4(0xc6336401);
    private static final Gid STRANGER_IPV6 = new Gid(0x2001_0db8L << Integer.SIZE, 1);

    private record End(LongSupplier mac, Supplier<Gid> ip, LongSupplier port) {}

    private final boolean ipv6;
    private final boolean tcp;
    private final boolean checksums;
    private final End to;
    private final End from;
    private final @Nullable LongSupplier vlan;
    private final int priority;
    private final LongSupplier sequence;
    private final byte[] payload;

    FrameRecipe(YamlNode node, Scope scope) {
        Keys keys = Signature.of(KEYS).read(node);
        keys.get("to");
        ipv6 = isIpv6(keys, "to_ip") || isIpv6(keys, "from_ip");
        tcp = keys.choice("protocol", "udp", "tcp").equals("tcp");
        checksums = keys.flag("checksums", true);
        to = end(keys, "to", DISCARD_PORT, scope);
        from = end(keys, "from", FIRST_DYNAMIC_PORT, scope);
        vlan = keys.has("vlan") ? scope.value(keys, "vlan", 0, 0xfff) : null;
        if (vlan == null) {
            keys.refuse("needs a 'vlan'", "priority");
        }
        if (!tcp) {
            keys.refuse("is only for TCP", "sequence");
        }
        priority = keys.integer("priority", 0, 0, 7);
        sequence = scope.value(keys, "sequence", 0, 0xffff_ffffL);
        byte[] text = keys.has("text") ? keys.get("text").text().getBytes(StandardCharsets.UTF_8) : new byte[0];
        if (text.length > MAX_PAYLOAD) {
            throw keys.get("text").error("a frame carries at most " + MAX_PAYLOAD + " bytes");
        }
        payload = Arrays.copyOf(text, keys.integer("length", text.length, text.length, MAX_PAYLOAD));
    }

    private static boolean isIpv6(Keys keys, String key) {
        return keys.has(key) && !ScenarioHost.address(keys.get(key)).isIpv4();
    }

    /** A host's name stands for its MAC address and, in IPv4, for its IP address too. */
    private End end(Keys keys, String key, int port, Scope scope) {
        ScenarioHost host = keys.has(key) && !looksLikeMac(keys.get(key)) ? scope.host(keys.get(key)) : null;
        long mac = keys.has(key) && host == null ? ScenarioHost.mac(keys.get(key)) : STRANGER_MAC;
        Supplier<Gid> ip;
        if (keys.has(key + "_ip")) {
            Gid given = ScenarioHost.address(keys.get(key + "_ip"));
            if (given.isIpv4() == ipv6) {
                throw keys.get(key + "_ip").error("one of the frame's addresses is IPv4, and the other IPv6");
            }
            ip = () -> given;
        } else {
            ip = () -> ipv6
                    ? STRANGER_IPV6
                    : host == null ? STRANGER_IPV4 : host.running().address();
        }
        return new End(() -> host == null ? mac : host.mac(), ip, scope.value(keys, key + "_port", port, MAX_16_BITS));
    }

    static boolean looksLikeMac(YamlNode node) {
        return node.text().contains(":")
                || node.word().isEmpty()
                || Character.isDigit(node.word().charAt(0));
    }

    private int ipOffset() {
        return EthernetHeader.SIZE + (vlan == null ? 0 : VlanTag.SIZE);
    }

    private int transportOffset() {
        return ipOffset() + (ipv6 ? Ipv6Header.SIZE : Ipv4Header.SIZE);
    }

    private int transportLength() {
        return (tcp ? TcpHeader.SIZE : UdpHeader.SIZE) + payload.length;
    }

    int length() {
        return transportOffset() + transportLength();
    }

    byte[] bytes() {
        UnsafeBuffer frame = new UnsafeBuffer(new byte[length()]);
        frame.putBytes(length() - payload.length, payload);
        int type = ipv6 ? EtherType.IPV6 : EtherType.IPV4;
        new EthernetHeader()
                .wrap(frame, 0)
                .dmac(to.mac().getAsLong())
                .smac(from.mac().getAsLong())
                .ethertype(vlan == null ? type : EtherType.VLAN);
        if (vlan != null) {
            new VlanTag()
                    .wrap(frame, EthernetHeader.SIZE)
                    .pcp(priority)
                    .vid((int) vlan.getAsLong())
                    .ethertype(type);
        }
        int protocol = tcp ? IpProtocol.TCP : IpProtocol.UDP;
        writeIp(frame, protocol);
        // Both IP headers end in their two addresses.
        int addresses =
                ipv6 ? Ipv6Header.SIZE - Ipv6Header.SOURCE_IP_OFFSET : Ipv4Header.SIZE - Ipv4Header.SOURCE_IP_OFFSET;
        writeTransport(
                frame,
                InternetChecksum.sum(frame, transportOffset() - addresses, addresses) + protocol + transportLength());
        return frame.byteArray();
    }

    private void writeIp(UnsafeBuffer frame, int protocol) {
        if (ipv6) {
            new Ipv6Header()
                    .wrap(frame, ipOffset())
                    .version(6)
                    .payloadLength(transportLength())
                    .nextHeader(protocol)
                    .hopLimit(HOPS)
                    .sourceIp(bytesOf(from.ip().get()))
                    .destinationIp(bytesOf(to.ip().get()));
            return;
        }
        Ipv4Header ip = new Ipv4Header()
                .wrap(frame, ipOffset())
                .version(4)
                .ihl(Ipv4Header.SIZE / Integer.BYTES)
                .totalLength(Ipv4Header.SIZE + transportLength())
                .dontFragment(true)
                .ttl(HOPS)
                .protocol(protocol)
                .sourceIp((int) from.ip().get().low())
                .destinationIp((int) to.ip().get().low());
        ip.checksum(checksums ? InternetChecksum.of(frame, ipOffset(), Ipv4Header.SIZE) : 0);
    }

    private void writeTransport(UnsafeBuffer frame, long pseudoHeader) {
        int source = (int) from.port().getAsLong();
        int destination = (int) to.port().getAsLong();
        if (tcp) {
            TcpHeader header = new TcpHeader()
                    .wrap(frame, transportOffset())
                    .sourcePort(source)
                    .destinationPort(destination)
                    .sequenceNumber((int) sequence.getAsLong())
                    .dataOffset(TcpHeader.SIZE / Integer.BYTES)
                    .ack(true)
                    .window(MAX_16_BITS);
            header.checksum(checksums ? checksum(frame, pseudoHeader) : 0);
        } else {
            UdpHeader header = new UdpHeader()
                    .wrap(frame, transportOffset())
                    .sourcePort(source)
                    .destinationPort(destination)
                    .length(transportLength());
            int checksum = checksum(frame, pseudoHeader);
            // In UDP a checksum of 0 says that there is none.
            header.checksum(!checksums ? 0 : checksum == 0 ? MAX_16_BITS : checksum);
        }
    }

    private int checksum(UnsafeBuffer frame, long pseudoHeader) {
        return InternetChecksum.complement(
                pseudoHeader + InternetChecksum.sum(frame, transportOffset(), transportLength()));
    }

    static byte[] bytesOf(Gid address) {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(address.high())
                .putLong(address.low())
                .array();
    }
}
