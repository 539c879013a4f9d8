package org.hcaemu.wire;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.wire.Bth;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.prm.wire.Icrc;
import org.hcaemu.prm.wire.Ipv4Header;

/** Turns RoCE packets, of version 1 and 2, into Ethernet frames without FCS, and back.  */
public final class RoceCodec {
    /** What a frame turned out to be. */
    public enum Result {
        OK,
        /** An ordinary Ethernet frame. */
        NOT_ROCE,
        /** Addressed as RoCE, but with an impossible length, version, opcode or IP checksum. */
        MALFORMED,
        /** Changed on its way. The packet holds what could be read of it. */
        BAD_ICRC
    }

    private final RouteCodec routes = new RouteCodec();
    private final TransportCodec transport = new TransportCodec();
    private final InvariantCrc crc = new InvariantCrc();
    private final Icrc icrc = new Icrc();

    /** The length of the frame that {@link #encode} writes. */
    public static int frameLength(Packet packet) {
        Route route = packet.route;
        return RouteCodec.linkLength(route) + RouteCodec.networkLength(route.network) + TransportCodec.length(packet);
    }

    /** Writes a packet with a valid opcode as a frame, and returns its length. */
    public int encode(Packet packet, MutableDirectBuffer buffer, int offset) {
        Route route = packet.route;
        int networkAt = offset + RouteCodec.linkLength(route);
        int bthAt = networkAt + RouteCodec.networkLength(route.network);
        int transportLength = TransportCodec.length(packet);
        int icrcAt = bthAt + transportLength - Icrc.SIZE;
        buffer.checkLimit(icrcAt + Icrc.SIZE); // an expandable buffer grows here
        routes.encode(packet, transportLength, buffer, offset);
        transport.encode(packet, buffer, bthAt);
        icrc.wrap(buffer, icrcAt).icrc(crc.of(route.network, buffer, networkAt, icrcAt));
        return icrcAt + Icrc.SIZE - offset;
    }

    /** The frame of a packet with a valid opcode, in a new array. */
    public byte[] toFrame(Packet packet) {
        byte[] frame = new byte[frameLength(packet)];
        encode(packet, new UnsafeBuffer(frame), 0);
        return frame;
    }

    /** Reads any frame into a packet and its route. The packet's payload becomes a view of {@code buffer}. */
    public Result decode(DirectBuffer buffer, int offset, int length, Packet into) {
        Result result = routes.decode(buffer, offset, offset + length, into);
        if (result != Result.OK) {
            return result;
        }
        Route route = into.route;
        int networkAt = offset + RouteCodec.linkLength(route);
        int bthAt = networkAt + RouteCodec.networkLength(route.network);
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
        int unused = packet.route.network == Route.Network.IPV4 ? Grh.SIZE - Ipv4Header.SIZE : 0;
        buffer.setMemory(offset, Grh.SIZE, (byte) 0);
        routes.encodeNetwork(packet, TransportCodec.length(packet), buffer, offset + unused);
    }
}
