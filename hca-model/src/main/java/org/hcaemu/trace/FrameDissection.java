package org.hcaemu.trace;

import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.register.MadClass;
import org.hcaemu.prm.register.MadMethod;
import org.hcaemu.prm.register.MadStatus;
import org.hcaemu.prm.wire.Aeth;
import org.hcaemu.prm.wire.AethKind;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.AtomicAckEth;
import org.hcaemu.prm.wire.AtomicEth;
import org.hcaemu.prm.wire.Bth;
import org.hcaemu.prm.wire.DcConnect;
import org.hcaemu.prm.wire.DcEth;
import org.hcaemu.prm.wire.Deth;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.prm.wire.Icrc;
import org.hcaemu.prm.wire.Ieth;
import org.hcaemu.prm.wire.ImmDt;
import org.hcaemu.prm.wire.IpProtocol;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.prm.wire.Ipv6Header;
import org.hcaemu.prm.wire.Lrh;
import org.hcaemu.prm.wire.LrhNext;
import org.hcaemu.prm.wire.NodeInfo;
import org.hcaemu.prm.wire.Notice;
import org.hcaemu.prm.wire.PortInfo;
import org.hcaemu.prm.wire.Reth;
import org.hcaemu.prm.wire.Smp;
import org.hcaemu.prm.wire.SubnetAttribute;
import org.hcaemu.prm.wire.SwitchInfo;
import org.hcaemu.prm.wire.TcpHeader;
import org.hcaemu.prm.wire.UdpHeader;
import org.hcaemu.prm.wire.UdpPort;
import org.hcaemu.prm.wire.VlanTag;
import org.hcaemu.prm.wire.XrcEth;
import org.hcaemu.subnet.Mads;
import org.hcaemu.trace.Event.Part;
import org.hcaemu.wire.Addresses;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;

/** Any frame's headers and its description in one line. It shows as much of a short or damaged frame as is there. */
@Internal
public final class FrameDissection {
    private static final int MAX_VLAN_TAGS = 2;

    private final Bytes frame;
    private final DirectBuffer buffer;
    private final List<Part> parts = new ArrayList<>();
    private int at;

    private FrameDissection(Bytes frame) {
        this.frame = frame;
        buffer = frame.buffer();
    }

    /** The frame's headers in order, and last the ICRC of a RoCE packet that is whole. */
    public static List<Part> parts(LinkLayer link, Bytes frame) {
        FrameDissection dissection = new FrameDissection(frame);
        if (link == LinkLayer.ETHERNET) {
            dissection.ethernet();
        } else {
            dissection.infiniband();
        }
        return List.copyOf(dissection.parts);
    }

    /** What the frame is, such as {@code RC SEND_ONLY to QP 0x12 psn 7, 64 bytes}. */
    public static String summary(LinkLayer link, Bytes frame) {
        Packet packet = new Packet();
        PacketCodec.Result result = new PacketCodec().decode(link, frame.buffer(), 0, frame.length(), packet);
        return switch (result) {
            case OK -> isSmp(packet) ? describeSmp(packet) : describe(packet);
            case BAD_VCRC -> bthSummary(packet) + " with a bad VCRC";
            case BAD_ICRC -> bthSummary(packet) + " with a bad ICRC";
            case MALFORMED ->
                (link == LinkLayer.ETHERNET ? "malformed RoCE frame of " : "malformed packet of ") + frame.length()
                        + " bytes";
            case NOT_ROCE -> describeEthernet(frame);
        };
    }

    private static String bthSummary(Packet packet) {
        boolean disconnects = packet.opcode == Opcodes.DC_CONNECT && packet.solicited;
        String name = disconnects ? "DC DISCONNECT" : Opcodes.nameOf(packet.opcode);
        String lid =
                packet.route.network.link == LinkLayer.INFINIBAND ? " at LID " + packet.route.destinationAddress : "";
        return name + " to QP 0x" + Integer.toHexString(packet.destinationQp) + lid + " psn " + packet.psn;
    }

    private static boolean isSmp(Packet packet) {
        return Mads.isSmp(packet) && packet.payload.capacity() == Smp.SIZE;
    }

    private static String describeSmp(Packet packet) {
        Smp smp = new Smp().wrap(packet.payload, 0);
        String way = smp.mgmtClass() == MadClass.SUBNET_DIRECTED
                ? " on a directed route of " + smp.hopCount() + " hop(s)"
                : " to LID " + packet.route.destinationAddress;
        return "SMP " + MadMethod.nameOf(smp.method()) + " " + SubnetAttribute.nameOf(smp.attributeId()) + way
                + (smp.status() == MadStatus.OK ? "" : ", " + MadStatus.nameOf(smp.status()));
    }

    private static String describe(Packet packet) {
        int opcode = packet.opcode;
        StringBuilder line = new StringBuilder(bthSummary(packet));
        if (Opcodes.hasAeth(opcode)) {
            Aeth aeth = new Aeth().allocate().syndrome(packet.syndrome);
            String kind =
                    aeth.kind() == AethKind.NAK ? AethSyndrome.nameOf(aeth.syndrome()) : AethKind.nameOf(aeth.kind());
            line.append(", ").append(kind).append(" msn ").append(packet.msn);
        }
        if (Opcodes.hasReth(opcode) || Opcodes.hasAtomicEth(opcode)) {
            line.append(", va 0x").append(Long.toHexString(packet.virtualAddress));
            line.append(" rkey 0x").append(Integer.toHexString(packet.rkey));
        }
        if (Opcodes.hasReth(opcode)) {
            line.append(" length ").append(packet.dmaLength);
        }
        if (Opcodes.hasPayload(opcode) && opcode != Opcodes.DC_CONNECT) {
            line.append(", ").append(packet.payload.capacity()).append(" bytes");
        }
        return line.toString();
    }

    private static String describeEthernet(Bytes frame) {
        FrameDissection dissection = new FrameDissection(frame);
        String protocol = dissection.ethernet();
        if (dissection.parts.isEmpty()) {
            return "runt frame of " + frame.length() + " bytes";
        }
        long destination = new EthernetHeader().wrap(frame.buffer(), 0).dmac();
        return protocol + " to " + Addresses.formatMac(destination) + ", " + frame.length() + " bytes";
    }

    /** Adds a header to the parts and moves past it, unless the frame ends first. */
    private boolean take(Flyweight<?> header) {
        if (at + header.size() > frame.length()) {
            at = frame.length();
            return false;
        }
        header.wrap(buffer, at);
        parts.add(new Part(header.structure(), frame.slice(at, header.size())));
        at += header.size();
        return true;
    }

    /** Takes the frame apart, and returns the name of its innermost known protocol. */
    private String ethernet() {
        EthernetHeader ethernet = new EthernetHeader();
        if (!take(ethernet)) {
            return "";
        }
        int type = ethernet.ethertype();
        VlanTag vlan = new VlanTag();
        for (int i = 0; i < MAX_VLAN_TAGS && (type == EtherType.VLAN || type == EtherType.SERVICE_VLAN); i++) {
            type = take(vlan) ? vlan.ethertype() : type;
        }
        Ipv4Header ipv4 = new Ipv4Header();
        Ipv6Header ipv6 = new Ipv6Header();
        Grh grh = new Grh();
        if (type == EtherType.IPV4 && take(ipv4) && ipv4.fragmentOffset() == 0) {
            at = Math.max(at, ipv4.offset() + ipv4.ihl() * Integer.BYTES);
            return overIp(ipv4.protocol(), ipv4.offset() + ipv4.totalLength());
        } else if (type == EtherType.IPV6 && take(ipv6)) {
            return overIp(ipv6.nextHeader(), at + ipv6.payloadLength());
        } else if (type == EtherType.ROCE && take(grh)) {
            transport(at + grh.payloadLength());
        }
        return (EtherType.enumeration().find(type) == null ? "EtherType " : "") + EtherType.nameOf(type);
    }

    private void infiniband() {
        Lrh lrh = new Lrh();
        if (take(lrh) && (lrh.nextHeader() == LrhNext.BTH || (lrh.nextHeader() == LrhNext.GRH && take(new Grh())))) {
            transport(lrh.packetLength() * Integer.BYTES);
        }
    }

    private String overIp(int protocol, int end) {
        UdpHeader udp = new UdpHeader();
        if (protocol == IpProtocol.TCP) {
            take(new TcpHeader());
        } else if (protocol == IpProtocol.UDP && take(udp) && udp.destinationPort() == UdpPort.ROCE_V2) {
            transport(end);
        }
        return (IpProtocol.enumeration().find(protocol) == null ? "IP protocol " : "") + IpProtocol.nameOf(protocol);
    }

    private void transport(int end) {
        Bth bth = new Bth();
        if (!take(bth)) {
            return;
        }
        int opcode = bth.opcode();
        takeIf(Opcodes.hasDeth(opcode), new Deth());
        takeIf(Opcodes.hasDcEth(opcode), new DcEth());
        takeIf(opcode == Opcodes.DC_CONNECT && !bth.solicited(), new DcConnect());
        takeIf(Opcodes.hasXrcEth(opcode), new XrcEth());
        takeIf(Opcodes.hasReth(opcode), new Reth());
        takeIf(Opcodes.hasAtomicEth(opcode), new AtomicEth());
        takeIf(Opcodes.hasAeth(opcode), new Aeth());
        takeIf(Opcodes.hasAtomicAckEth(opcode), new AtomicAckEth());
        takeIf(Opcodes.hasImmediate(opcode), new ImmDt());
        takeIf(Opcodes.hasInvalidate(opcode), new Ieth());
        if (Opcodes.hasDeth(opcode) && bth.destQp() == 0 && end - Icrc.SIZE - at == Smp.SIZE) {
            takeSmp();
        }
        if (end - Icrc.SIZE >= at) {
            at = end - Icrc.SIZE;
            take(new Icrc());
        }
    }

    /** Its value lies within it, and is shown again where it has a layout. */
    private void takeSmp() {
        Smp smp = new Smp();
        if (take(smp) && smp.method() != MadMethod.GET) {
            at = smp.offset() + Smp.DATA_OFFSET;
            takeIf(smp.attributeId() == SubnetAttribute.PORT_INFO, new PortInfo());
            takeIf(smp.attributeId() == SubnetAttribute.NODE_INFO, new NodeInfo());
            takeIf(smp.attributeId() == SubnetAttribute.SWITCH_INFO, new SwitchInfo());
            takeIf(smp.attributeId() == SubnetAttribute.NOTICE, new Notice());
        }
    }

    private void takeIf(boolean present, Flyweight<?> header) {
        if (present) {
            take(header);
        }
    }
}
