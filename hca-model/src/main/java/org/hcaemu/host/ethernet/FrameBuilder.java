package org.hcaemu.host.ethernet;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.IpProtocol;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.prm.wire.Ipv6Header;
import org.hcaemu.prm.wire.TcpHeader;
import org.hcaemu.prm.wire.UdpHeader;
import org.hcaemu.prm.wire.VlanTag;
import org.hcaemu.wire.InternetChecksum;

/**
 * Builds a TCP or UDP frame, without FCS. Unless told otherwise it is a broadcast from 192.0.2.1 port 1000 to
 * 192.0.2.2 port 2000, with right checksums and no payload. The setters chain.
 */
public final class FrameBuilder {
    public static final long BROADCAST = 0xffff_ffff_ffffL;

    private static final int HOPS = 64;
    private static final int WINDOW = 512;
    private static final Pattern LITERAL = Pattern.compile("(\\d{1,3}\\.){3}\\d{1,3}|[\\p{XDigit}.]*:[\\p{XDigit}:.]*");

    private record Tag(int type, int tci) {}

    private final int protocol;
    private final List<Tag> tags = new ArrayList<>();
    private final Ipv4Header ipv4 = new Ipv4Header().allocate().version(4).ttl(HOPS);
    private final TcpHeader tcp = new TcpHeader().allocate().ack(true).window(WINDOW);
    private long sourceMac = 0x0200_0000_00feL;
    private long destinationMac = BROADCAST;
    private byte[] source = address("192.0.2.1");
    private byte[] destination = address("192.0.2.2");
    private boolean checksums = true;
    private byte[] payload = {};

    private FrameBuilder(int protocol) {
        this.protocol = protocol;
        tcp.sourcePort(1000).destinationPort(2000).dataOffset(TcpHeader.SIZE / Integer.BYTES);
        ipv4.ihl(Ipv4Header.SIZE / Integer.BYTES).protocol(protocol);
    }

    public static FrameBuilder tcp() {
        return new FrameBuilder(IpProtocol.TCP);
    }

    public static FrameBuilder udp() {
        return new FrameBuilder(IpProtocol.UDP);
    }

    public FrameBuilder fromMac(long mac) {
        sourceMac = mac;
        return this;
    }

    public FrameBuilder toMac(long mac) {
        destinationMac = mac;
        return this;
    }

    /** An IPv4 or IPv6 address in numbers, and a port. */
    public FrameBuilder from(String ip, int port) {
        source = address(ip);
        tcp.sourcePort(port);
        return this;
    }

    /** An IPv4 or IPv6 address in numbers, and a port. */
    public FrameBuilder to(String ip, int port) {
        destination = address(ip);
        tcp.destinationPort(port);
        return this;
    }

    /** Adds a customer tag, inside those that the frame has. */
    public FrameBuilder vlan(int tci) {
        tags.add(new Tag(EtherType.VLAN, tci));
        return this;
    }

    /** Adds a service tag, inside those that the frame has. */
    public FrameBuilder serviceVlan(int tci) {
        tags.add(new Tag(EtherType.SERVICE_VLAN, tci));
        return this;
    }

    /** Changes other fields of the IPv4 header. Its traffic class and TTL also serve IPv6. */
    public FrameBuilder ipFields(Consumer<Ipv4Header> change) {
        change.accept(ipv4);
        return this;
    }

    /** Changes other fields of the TCP header. */
    public FrameBuilder tcpFields(Consumer<TcpHeader> change) {
        change.accept(tcp);
        return this;
    }

    /** Leaves the checksums zero, for the adapter to fill in. */
    public FrameBuilder withoutChecksums() {
        checksums = false;
        return this;
    }

    public FrameBuilder payload(byte[] bytes) {
        payload = bytes.clone();
        return this;
    }

    /** The bytes before the payload. */
    public int headerLength() {
        return transportOffset() + (protocol == IpProtocol.TCP ? TcpHeader.SIZE : UdpHeader.SIZE);
    }

    /** The frame. An IP packet of more than 65535 bytes, which is one for LSO, has lengths of zero. */
    public byte[] bytes() {
        if (source.length != destination.length) {
            throw new IllegalArgumentException("one address is of IPv4 and the other of IPv6");
        }
        UnsafeBuffer frame = new UnsafeBuffer(new byte[headerLength() + payload.length]);
        frame.putBytes(headerLength(), payload);
        IntConsumer nextType =
                new EthernetHeader().wrap(frame, 0).dmac(destinationMac).smac(sourceMac)::ethertype;
        for (int i = 0; i < tags.size(); i++) {
            nextType.accept(tags.get(i).type());
            nextType = new VlanTag()
                    .wrap(frame, EthernetHeader.SIZE + i * VlanTag.SIZE)
                    .tci(tags.get(i).tci())::ethertype;
        }
        nextType.accept(isIpv4() ? EtherType.IPV4 : EtherType.IPV6);
        writeIp(frame);
        writeTransport(frame);
        return frame.byteArray();
    }

    private void writeIp(UnsafeBuffer frame) {
        frame.putBytes(transportOffset() - 2 * source.length, source);
        frame.putBytes(transportOffset() - source.length, destination);
        if (isIpv4()) {
            frame.putBytes(ipOffset(), ipv4.buffer(), 0, Ipv4Header.SOURCE_IP_OFFSET);
            Ipv4Header header = new Ipv4Header().wrap(frame, ipOffset()).totalLength(lengthFrom(ipOffset()));
            header.checksum(checksums ? InternetChecksum.of(frame, ipOffset(), Ipv4Header.SIZE) : 0);
        } else {
            new Ipv6Header()
                    .wrap(frame, ipOffset())
                    .version(6)
                    .trafficClass(ipv4.tos())
                    .payloadLength(lengthFrom(transportOffset()))
                    .nextHeader(protocol)
                    .hopLimit(ipv4.ttl());
        }
    }

    private void writeTransport(UnsafeBuffer frame) {
        int at = transportOffset();
        IntConsumer checksum = protocol == IpProtocol.TCP
                ? new TcpHeader().wrap(frame, at).copy(tcp)::checksum
                : new UdpHeader()
                        .wrap(frame, at)
                        .sourcePort(tcp.sourcePort())
                        .destinationPort(tcp.destinationPort())
                        .length(lengthFrom(at))::checksum;
        if (checksums) {
            int addresses = at - 2 * source.length;
            long sum = InternetChecksum.sum(frame, addresses, frame.capacity() - addresses) + protocol + lengthFrom(at);
            int value = InternetChecksum.complement(sum);
            checksum.accept(value == 0 && protocol == IpProtocol.UDP ? Character.MAX_VALUE : value);
        }
    }

    private int lengthFrom(int offset) {
        int end = headerLength() + payload.length;
        return end - ipOffset() > Character.MAX_VALUE ? 0 : end - offset;
    }

    private boolean isIpv4() {
        return source.length == Integer.BYTES;
    }

    private int ipOffset() {
        return EthernetHeader.SIZE + tags.size() * VlanTag.SIZE;
    }

    private int transportOffset() {
        return ipOffset() + (isIpv4() ? Ipv4Header.SIZE : Ipv6Header.SIZE);
    }

    /** Only numbers are passed on, so no name is ever looked up. */
    private static byte[] address(String literal) {
        String complaint = "'" + literal + "' is not an IP address";
        boolean sound = LITERAL.matcher(literal).matches()
                && (literal.contains(":")
                        || Stream.of(literal.split("\\.", -1)).allMatch(n -> Integer.parseInt(n) <= 0xff));
        try {
            if (sound) {
                return InetAddress.getByName(literal.contains(":") ? "[" + literal + "]" : literal)
                        .getAddress();
            }
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(complaint, e);
        }
        throw new IllegalArgumentException(complaint);
    }
}
