package org.hcaemu.wire;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.prm.wire.Bth;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.prm.wire.Icrc;

/** Turns packets into frames, and back: RoCE's into Ethernet frames without FCS, and InfiniBand's from LRH to VCRC. */
public final class PacketCodec {
    /** What a frame turned out to be. */
    public enum Result {
        OK,
        /** An ordinary Ethernet frame. */
        NOT_ROCE,
        /** InfiniBand or addressed as RoCE, but with an impossible length, version, opcode or IP checksum. */
        MALFORMED,
        /** Changed on its way. The packet holds what could be read of it. */
        BAD_ICRC,
        /** Its ICRC is right, but the link has changed something else. */
        BAD_VCRC
    }

    private final RouteCodec routes = new RouteCodec();
    private final TransportCodec transport = new TransportCodec();
    private final InvariantCrc crc = new InvariantCrc();
    private final Icrc icrc = new Icrc();

    /** The length of the frame that {@link #encode} writes. */
    public static int frameLength(Packet packet) {
        Route route = packet.route;
        return route.network.overhead + RouteCodec.tagLength(route) + TransportCodec.length(packet);
    }

    /** Writes a packet with a valid opcode as a frame, and returns its length. */
    public int encode(Packet packet, MutableDirectBuffer buffer, int offset) {
        Route route = packet.route;
        int networkAt = offset + RouteCodec.linkLength(route);
        int bthAt = networkAt + route.network.length;
        int transportLength = TransportCodec.length(packet);
        int icrcAt = bthAt + transportLength - Icrc.SIZE;
        int length = frameLength(packet);
        buffer.checkLimit(offset + length); // an expandable buffer grows here
        routes.encode(packet, transportLength, buffer, offset);
        transport.encode(packet, buffer, bthAt);
        icrc.wrap(buffer, icrcAt).icrc(crc.of(route.network, buffer, networkAt, icrcAt));
        if (route.network.link == LinkLayer.INFINIBAND) {
            int vcrcAt = icrcAt + Icrc.SIZE;
            buffer.putShort(vcrcAt, VariantCrc.of(buffer, offset, vcrcAt), ByteOrder.LITTLE_ENDIAN);
        }
        return length;
    }

    /** The frame of a packet with a valid opcode, in a new array. */
    public byte[] toFrame(Packet packet) {
        byte[] frame = new byte[frameLength(packet)];
        encode(packet, new UnsafeBuffer(frame), 0);
        return frame;
    }

    /** Reads any frame into a packet and its route. The packet's payload becomes a view of {@code buffer}. */
    public Result decode(LinkLayer link, DirectBuffer buffer, int offset, int length, Packet into) {
        if (link == LinkLayer.ETHERNET) {
            return decode(buffer, offset, length, into);
        }
        int end = offset + length - VariantCrc.SIZE;
        Result result = routes.decodeInfiniband(buffer, offset, end, into);
        result = result == Result.OK ? decodeTransport(buffer, offset, into) : result;
        return result != Result.OK
                        || buffer.getShort(end, ByteOrder.LITTLE_ENDIAN) == VariantCrc.of(buffer, offset, end)
                ? result
                : Result.BAD_VCRC;
    }

    /** The same for an Ethernet frame. */
    public Result decode(DirectBuffer buffer, int offset, int length, Packet into) {
        Result result = routes.decode(buffer, offset, offset + length, into);
        return result == Result.OK ? decodeTransport(buffer, offset, into) : result;
    }

    private Result decodeTransport(DirectBuffer buffer, int offset, Packet into) {
        Route route = into.route;
        int networkAt = offset + RouteCodec.linkLength(route);
        int bthAt = networkAt + route.network.length;
        int icrcAt = routes.packetEnd() - Icrc.SIZE;
        if (icrcAt - bthAt < Bth.SIZE) {
            return Result.MALFORMED;
        }
        boolean wellFormed = transport.decode(buffer, bthAt, icrcAt, into);
        if (icrc.wrap(buffer, icrcAt).icrc() != crc.of(route.network, buffer, networkAt, icrcAt)) {
            return Result.BAD_ICRC;
        }
        return wellFormed ? Result.OK : Result.MALFORMED;
    }

    /** Writes the 40 bytes that precede a UD message in its receive buffer. An IPv4 header takes the last 20. */
    public void writeGrh(Packet packet, MutableDirectBuffer buffer, int offset) {
        int unused = Grh.SIZE - packet.route.network.headerLength;
        buffer.setMemory(offset, Grh.SIZE, (byte) 0);
        routes.encodeNetwork(packet, TransportCodec.length(packet), buffer, offset + unused);
    }
}
