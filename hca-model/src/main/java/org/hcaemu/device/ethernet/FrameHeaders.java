package org.hcaemu.device.ethernet;

import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.ethernet.IpsecHeader;
import org.hcaemu.prm.ethernet.IpsecProtocol;
import org.hcaemu.prm.ethernet.Ipv6Extension;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.IpProtocol;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.prm.wire.Ipv6Header;
import org.hcaemu.prm.wire.TcpHeader;
import org.hcaemu.prm.wire.UdpHeader;
import org.hcaemu.prm.wire.VlanTag;

/** Finds the headers of a frame, as the adapter's parser does. A header that is cut short counts as absent. */
final class FrameHeaders {
    /** The most that inline mode L2 asks for. Snabb inlines no more of its tagged frames. */
    private static final int ADDRESSES_AND_TAG = EthernetHeader.ETHERTYPE_OFFSET + VlanTag.SIZE;

    /** The value of {@link #transport} when the frame has no whole TCP or UDP header. */
    static final int NO_TRANSPORT = -1;

    private static final int MOST_TAGS = 2;
    private static final int IPV4_VERSION = 4;
    private static final int IPV6_VERSION = 6;

    /** Exactly the frame. */
    final UnsafeBuffer bytes = new UnsafeBuffer(0L, 0);

    final EthernetHeader ethernet = new EthernetHeader();
    final Ipv4Header ipv4 = new Ipv4Header();
    final Ipv6Header ipv6 = new Ipv6Header();
    final TcpHeader tcp = new TcpHeader();
    final UdpHeader udp = new UdpHeader();
    private final VlanTag tag = new VlanTag();
    private final Ipv6Extension extension = new Ipv6Extension();

    int tags;

    /** The type that follows the tags. */
    int etherType;

    int ipOffset;

    /** 4 or 6, or 0 if the frame has no whole IP header. */
    int ipVersion;

    /** Where the IP header says that its packet ends. That may be past the frame's end. */
    int ipEnd;

    /** Where the address lies that checksums take as the destination: a routing header may hold it. */
    int finalDestinationOffset;

    int protocol;
    boolean fragment;

    /** Where the header of {@link #protocol} starts. */
    int transportOffset;

    /** {@link IpProtocol#TCP}, {@link IpProtocol#UDP} or {@link #NO_TRANSPORT}. */
    int transport;

    /** Where the payload of TCP or UDP starts. */
    int payloadOffset;

    /** Parses a frame that is at least as long as an Ethernet header. */
    FrameHeaders parse(DirectBuffer buffer, int offset, int length) {
        bytes.wrap(buffer, offset, length);
        tags = 0;
        ipVersion = 0;
        protocol = 0;
        fragment = false;
        transport = NO_TRANSPORT;
        etherType = ethernet.wrap(bytes, 0).ethertype();
        ipOffset = EthernetHeader.SIZE;
        while (isTag(etherType) && tags < MOST_TAGS && has(ipOffset, VlanTag.SIZE)) {
            etherType = tag(tags++).ethertype();
            ipOffset += VlanTag.SIZE;
        }
        if (etherType == EtherType.IPV4 && has(ipOffset, Ipv4Header.SIZE)) {
            parseIpv4();
        } else if (etherType == EtherType.IPV6 && has(ipOffset, Ipv6Header.SIZE)) {
            parseIpv6();
        }
        if (ipVersion != 0 && !fragment) {
            parseTransport();
        }
        return this;
    }

    int length() {
        return bytes.capacity();
    }

    boolean isIpv4() {
        return ipVersion == IPV4_VERSION;
    }

    boolean isIpv6() {
        return ipVersion == IPV6_VERSION;
    }

    /** A VLAN tag, the outermost being 0. */
    VlanTag tag(int index) {
        return tag.wrap(bytes, EthernetHeader.SIZE + index * VlanTag.SIZE);
    }

    /** The EtherType that announces a tag, or 0 if the frame has no such tag. */
    int tagType(int index) {
        if (index >= tags) {
            return 0;
        }
        return index == 0 ? ethernet.ethertype() : tag(index - 1).ethertype();
    }

    int addressLength() {
        return isIpv4() ? Integer.BYTES : Ipv6Header.SOURCE_IP_COUNT;
    }

    int sourceAddressOffset() {
        return ipOffset + (isIpv4() ? Ipv4Header.SOURCE_IP_OFFSET : Ipv6Header.SOURCE_IP_OFFSET);
    }

    int destinationAddressOffset() {
        return sourceAddressOffset() + addressLength();
    }

    int sourcePort() {
        return transport == IpProtocol.TCP ? tcp.sourcePort() : udp.sourcePort();
    }

    int destinationPort() {
        return transport == IpProtocol.TCP ? tcp.destinationPort() : udp.destinationPort();
    }

    /** Where the security parameter index of ESP or AH lies, or 0 if the frame has none. */
    int spiOffset() {
        if (ipVersion == 0 || fragment || !has(transportOffset, IpsecHeader.SIZE)) {
            return 0;
        }
        return switch (protocol) {
            case IpsecProtocol.ESP -> transportOffset + IpsecHeader.ESP_SPI_OFFSET;
            case IpsecProtocol.AH -> transportOffset + IpsecHeader.AH_SPI_OFFSET;
            default -> 0;
        };
    }

    /** How many bytes of headers an inline mode asks for. */
    int headerLength(int inlineMode) {
        if (inlineMode == InlineMode.NONE) {
            return 0;
        }
        int length = ipOffset;
        if (inlineMode == InlineMode.TCP_UDP && transport != NO_TRANSPORT) {
            length = payloadOffset;
        } else if (inlineMode == InlineMode.L2) {
            length = Math.min(length, ADDRESSES_AND_TAG);
        } else if (ipVersion != 0) {
            length = transportOffset;
        }
        return Math.min(length, length());
    }

    private static boolean isTag(int type) {
        return type == EtherType.VLAN || type == EtherType.SERVICE_VLAN;
    }

    private boolean has(int offset, int size) {
        return offset + size <= length();
    }

    private void parseIpv4() {
        int size = ipv4.wrap(bytes, ipOffset).ihl() * Integer.BYTES;
        if (ipv4.version() == IPV4_VERSION && size >= Ipv4Header.SIZE && has(ipOffset, size)) {
            ipVersion = IPV4_VERSION;
            ipEnd = ipOffset + ipv4.totalLength();
            finalDestinationOffset = destinationAddressOffset();
            protocol = ipv4.protocol();
            fragment = ipv4.moreFragments() || ipv4.fragmentOffset() != 0;
            transportOffset = ipOffset + size;
        }
    }

    private void parseIpv6() {
        if (ipv6.wrap(bytes, ipOffset).version() != IPV6_VERSION) {
            return;
        }
        ipVersion = IPV6_VERSION;
        transportOffset = ipOffset + Ipv6Header.SIZE;
        ipEnd = transportOffset + ipv6.payloadLength();
        finalDestinationOffset = destinationAddressOffset();
        protocol = ipv6.nextHeader();
        while (isExtension(protocol) && !fragment && has(transportOffset, Ipv6Extension.SIZE)) {
            extension.wrap(bytes, transportOffset);
            fragment = protocol == IpProtocol.FRAGMENT;
            int size = Ipv6Extension.SIZE * (fragment ? 1 : 1 + extension.length());
            if (protocol == IpProtocol.ROUTING && extension.segmentsLeft() != 0 && size > addressLength()) {
                finalDestinationOffset = transportOffset + Ipv6Extension.SIZE;
            }
            protocol = extension.nextHeader();
            transportOffset += size;
        }
    }

    private static boolean isExtension(int header) {
        return header == IpProtocol.HOP_BY_HOP
                || header == IpProtocol.ROUTING
                || header == IpProtocol.FRAGMENT
                || header == IpProtocol.DESTINATION_OPTIONS;
    }

    private void parseTransport() {
        if (protocol == IpProtocol.UDP && has(transportOffset, UdpHeader.SIZE)) {
            udp.wrap(bytes, transportOffset);
            transport = IpProtocol.UDP;
            payloadOffset = transportOffset + UdpHeader.SIZE;
        } else if (protocol == IpProtocol.TCP && has(transportOffset, TcpHeader.SIZE)) {
            int size = tcp.wrap(bytes, transportOffset).dataOffset() * Integer.BYTES;
            if (size >= TcpHeader.SIZE && has(transportOffset, size)) {
                transport = IpProtocol.TCP;
                payloadOffset = transportOffset + size;
            }
        }
    }
}
