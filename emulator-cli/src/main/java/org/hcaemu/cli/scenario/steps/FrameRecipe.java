package org.hcaemu.cli.scenario.steps;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.ethernet.FrameBuilder;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.prm.wire.Ipv6Header;
import org.hcaemu.prm.wire.TcpHeader;
import org.hcaemu.prm.wire.UdpHeader;
import org.hcaemu.prm.wire.VlanTag;
import org.jspecify.annotations.Nullable;

/** An Ethernet frame that carries UDP or TCP, described by its addresses. Lengths and checksums are worked out. */
final class FrameRecipe {
    private static final String KEYS =
            "frame: to from to_ip from_ip protocol to_port from_port vlan priority sequence checksums text length";
    private static final int MAX_PAYLOAD = 256 << 10;
    private static final int MAX_PORT = 0xffff;
    private static final int DISCARD_PORT = 9;
    private static final int FIRST_DYNAMIC_PORT = 49_152;

    /** From the ranges that are kept for documentation. */
    private static final long STRANGER_MAC = 0x00_00_5e_00_53_01L;

    private static final String STRANGER_IPV4 = "198.51.100.1";
    private static final String STRANGER_IPV6 = "2001:db8::1";

    private record End(LongSupplier mac, Supplier<String> ip, LongSupplier port) {}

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
        int length = keys.integer("length", text.length, text.length, MAX_PAYLOAD);
        scope.reserve(node, length);
        payload = Arrays.copyOf(text, length);
    }

    private static boolean isIpv6(Keys keys, String key) {
        return keys.has(key) && !ScenarioHost.address(keys.get(key)).isIpv4();
    }

    /** A host's name stands for its MAC address and, in IPv4, for its IP address too. */
    private End end(Keys keys, String key, int port, Scope scope) {
        ScenarioHost host = keys.has(key) && scope.isHost(keys.get(key)) ? scope.host(keys.get(key)) : null;
        Supplier<String> ip;
        if (keys.has(key + "_ip")) {
            Gid given = ScenarioHost.address(keys.get(key + "_ip"));
            if (given.isIpv4() == ipv6) {
                throw keys.get(key + "_ip").error("one of the frame's addresses is IPv4, and the other IPv6");
            }
            ip = given::toString;
        } else {
            ip = () -> ipv6
                    ? STRANGER_IPV6
                    : host == null ? STRANGER_IPV4 : host.running().address().toString();
        }
        LongSupplier mac = keys.has(key) ? mac(keys.get(key), scope) : Expression.constant(STRANGER_MAC);
        return new End(mac, ip, scope.value(keys, key + "_port", port, MAX_PORT));
    }

    /** A MAC address, or a host's. */
    static LongSupplier mac(YamlNode node, Scope scope) {
        boolean literal = !scope.isHost(node)
                && node.text().chars().filter(c -> c == ':' || c == '-').count() > 1;
        return literal ? Expression.constant(Quantities.mac(node)) : scope.host(node)::mac;
    }

    int headerLength() {
        return EthernetHeader.SIZE
                + (vlan == null ? 0 : VlanTag.SIZE)
                + (ipv6 ? Ipv6Header.SIZE : Ipv4Header.SIZE)
                + (tcp ? TcpHeader.SIZE : UdpHeader.SIZE);
    }

    int length() {
        return headerLength() + payload.length;
    }

    byte[] bytes() {
        FrameBuilder frame = (tcp ? FrameBuilder.tcp() : FrameBuilder.udp())
                .toMac(to.mac().getAsLong())
                .fromMac(from.mac().getAsLong())
                .to(to.ip().get(), (int) to.port().getAsLong())
                .from(from.ip().get(), (int) from.port().getAsLong())
                .tcpFields(header -> header.sequenceNumber((int) sequence.getAsLong()))
                .payload(payload);
        if (vlan != null) {
            frame.vlan(new VlanTag()
                    .allocate()
                    .pcp(priority)
                    .vid((int) vlan.getAsLong())
                    .tci());
        }
        return (checksums ? frame : frame.withoutChecksums()).bytes();
    }
}
