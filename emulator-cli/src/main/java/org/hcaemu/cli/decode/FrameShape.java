package org.hcaemu.cli.decode;

import java.util.Arrays;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.wire.Aeth;
import org.hcaemu.prm.wire.AethKind;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.Bth;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.prm.wire.Icrc;
import org.hcaemu.prm.wire.IpProtocol;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.prm.wire.Ipv6Header;
import org.hcaemu.prm.wire.UdpHeader;
import org.hcaemu.prm.wire.UdpPort;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.FrameDissection;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/** RoCE frames, from their Ethernet header on, or from their network header as {@code tcpdump -x} prints them. */
final class FrameShape implements Shape {
    /** Enough for the longest headers below the BTH. */
    private static final int HEADERS = 128;

    /** The largest path MTU and its headers. */
    private static final int LONGEST_PACKET = 4096 + HEADERS;

    /** A dump with an Ethernet header, which is made up if {@code added} is not 0. */
    private record Framed(Bytes frame, int added) {}

    private final boolean everyFrame;

    /** @param everyFrame whether frames other than RoCE are of interest too */
    FrameShape(boolean everyFrame) {
        this.everyFrame = everyFrame;
    }

    @Override
    public String name() {
        return "frame";
    }

    @Override
    public Fit fit(Bytes start, @Nullable Announcement announcement) {
        return start.length() > EthernetHeader.SIZE && lengthOf(framed(start).frame()) > 0 ? Fit.CERTAIN : Fit.NONE;
    }

    @Override
    public int needs(Bytes start, @Nullable Announcement announcement) {
        int length = limit(start, announcement);
        if (length == Shape.LARGEST) {
            return EthernetHeader.SIZE;
        }
        return everyFrame || mayBeRoce(framed(start).frame()) ? length : 0;
    }

    @Override
    public int limit(Bytes start, @Nullable Announcement announcement) {
        Framed framed = framed(start);
        int length = lengthOf(framed.frame());
        return length == 0 ? Shape.LARGEST : length - framed.added();
    }

    private static Framed framed(Bytes start) {
        if (start.length() >= Ipv6Header.SIZE + UdpHeader.SIZE && lengthOf(start) == 0) {
            for (int type : new int[] {EtherType.IPV4, EtherType.IPV6, EtherType.ROCE}) {
                Bytes frame = withEthernetHeader(type, start);
                int length = lengthOf(frame) - EthernetHeader.SIZE;
                if (length > 0 && length <= LONGEST_PACKET && length % Integer.BYTES == 0 && mayBeRoce(frame)) {
                    return new Framed(frame, EthernetHeader.SIZE);
                }
            }
        }
        return new Framed(start, 0);
    }

    private static Bytes withEthernetHeader(int type, Bytes packet) {
        UnsafeBuffer frame = new UnsafeBuffer(new byte[EthernetHeader.SIZE + packet.length()]);
        new EthernetHeader().wrap(frame, 0).ethertype(type);
        frame.putBytes(EthernetHeader.SIZE, packet.toArray());
        return Bytes.copyOf(frame, 0, frame.capacity());
    }

    /** The headers of a frame's start, as if zeros followed it. */
    private static List<Event.Part> headersOf(Bytes frame) {
        return FrameDissection.parts(LinkLayer.ETHERNET, Bytes.copyOf(Arrays.copyOf(frame.toArray(), HEADERS)));
    }

    /** The length that a frame's network header gives it, or 0 if it has no sound one. */
    private static int lengthOf(Bytes frame) {
        int at = 0;
        for (Event.Part part : headersOf(frame)) {
            if (part.structure().equals(Ipv4Header.layout())) {
                Ipv4Header ip = new Ipv4Header().wrap(part.bytes().buffer(), 0);
                boolean sound = ip.version() == 4
                        && ip.ihl() * Integer.BYTES >= Ipv4Header.SIZE
                        && ip.totalLength() >= Ipv4Header.SIZE;
                return sound ? at + ip.totalLength() : 0;
            }
            if (part.structure().equals(Ipv6Header.layout()) || part.structure().equals(Grh.layout())) {
                Ipv6Header ip = new Ipv6Header().wrap(part.bytes().buffer(), 0);
                return ip.version() == 6 ? at + Ipv6Header.SIZE + ip.payloadLength() : 0;
            }
            at += part.structure().size();
        }
        return 0;
    }

    private static boolean mayBeRoce(Bytes frame) {
        int at = 0;
        for (Event.Part part : headersOf(frame)) {
            at += part.structure().size();
            if (part.structure().equals(Grh.layout())) {
                return new Grh().wrap(part.bytes().buffer(), 0).nextHeader() == IpProtocol.BTH;
            }
            if (part.structure().equals(UdpHeader.layout())) {
                return at > frame.length()
                        || new UdpHeader().wrap(part.bytes().buffer(), 0).destinationPort() == UdpPort.ROCE_V2;
            }
        }
        return false;
    }

    @Override
    public @Nullable Decoded decode(Bytes bytes, @Nullable Announcement announcement) {
        Framed framed = framed(bytes);
        Bytes frame = framed.frame();
        Packet packet = new Packet();
        PacketCodec.Result result = new PacketCodec().decode(frame.buffer(), 0, frame.length(), packet);
        boolean roce = result != PacketCodec.Result.NOT_ROCE && mayBeRoce(frame);
        if (!roce && !everyFrame) {
            return null;
        }
        Decoded decoded = new Decoded(roce ? "roce" : "frame", bytes);
        String version = packet.route.network == Route.Network.GRH ? "RoCE v1: " : "RoCE v2: ";
        decoded.say((roce ? version : "Not RoCE: ") + FrameDissection.summary(LinkLayer.ETHERNET, frame) + ".");
        switch (result) {
            case OK -> explain(packet, decoded.say("The ICRC is right."));
            case BAD_ICRC -> decoded.advise("packet bad icrc");
            case MALFORMED -> decoded.advise("packet malformed");
            default -> {}
        }
        List<Event.Part> parts = FrameDissection.parts(LinkLayer.ETHERNET, frame);
        return show(parts.subList(framed.added() == 0 ? 0 : 1, parts.size()), decoded);
    }

    static Decoded show(List<Event.Part> parts, Decoded decoded) {
        for (Event.Part part : parts) {
            boolean main =
                    part.structure().equals(Bth.layout()) || part.structure().equals(Icrc.layout());
            decoded.show(main ? "" : part.structure().name() + ".", part);
        }
        return decoded;
    }

    static void explain(Packet packet, Decoded decoded) {
        if (packet.opcode == Opcodes.CNP) {
            decoded.advise("packet cnp");
        } else if (Opcodes.hasAeth(packet.opcode)) {
            Aeth aeth = new Aeth().allocate().syndrome(packet.syndrome);
            decoded.advise("packet "
                    + (aeth.kind() == AethKind.NAK
                            ? AethSyndrome.nameOf(aeth.syndrome())
                            : AethKind.nameOf(aeth.kind())));
            int syndrome =
                    switch (aeth.syndrome()) {
                        case AethSyndrome.NAK_INVALID_REQUEST -> CqeSyndrome.REMOTE_INVAL_REQ_ERR;
                        case AethSyndrome.NAK_REMOTE_ACCESS -> CqeSyndrome.REMOTE_ACCESS_ERR;
                        case AethSyndrome.NAK_REMOTE_OPERATION -> CqeSyndrome.REMOTE_OP_ERR;
                        default -> 0;
                    };
            decoded.advise("syndrome " + Decoded.hex(syndrome));
        }
        if (packet.route.network.link == LinkLayer.ETHERNET
                && new Ipv4Header().allocate().tos(packet.route.trafficClass).ecn() == 3) {
            decoded.advise("packet congestion");
        }
    }
}
