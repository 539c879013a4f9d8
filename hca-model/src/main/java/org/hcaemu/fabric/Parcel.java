package org.hcaemu.fabric;

import org.agrona.DirectBuffer;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.WholeWords;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.Lrh;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.WireSink;

/** A frame that outlives the call that sent it. A packet stays a packet, with a copy of its payload. */
abstract class Parcel extends Timetable.Entry {
    private final ExpandableArrayBuffer bytes = new ExpandableArrayBuffer();
    private final Packet packet = new Packet();
    private final EthernetHeader header = new EthernetHeader();
    private final WholeWords words = new WholeWords();
    private boolean isPacket;
    private int length;

    final void fill(Packet from) {
        int payload = Opcodes.hasPayload(from.opcode) ? from.payload.capacity() : 0;
        // The payload may lie in a running guest's memory. Kept at the same alignment, it takes one pass to copy.
        int start = (int) from.payload.addressOffset() & (Long.BYTES - 1);
        words.copy(from.payload, 0, bytes, start, payload);
        packet.copyHeaders(from);
        packet.payload.wrap(bytes.byteArray(), start, payload);
        isPacket = true;
        length = PacketCodec.frameLength(from);
    }

    final void fill(DirectBuffer frame, int offset, int frameLength) {
        bytes.putBytes(0, frame, offset, frameLength);
        isPacket = false;
        length = frameLength;
    }

    final void fill(Parcel other) {
        if (other.isPacket) {
            fill(other.packet);
        } else {
            fill(other.bytes, 0, other.length);
        }
    }

    /** Of the frame, without its FCS. */
    final int length() {
        return length;
    }

    /** A frame that is too short to have one counts as for address 0. */
    final long destination(LinkLayer link) {
        if (isPacket) {
            return packet.route.destinationAddress;
        }
        if (length < EthernetHeader.SIZE) {
            return 0;
        }
        return link == LinkLayer.ETHERNET
                ? header.wrap(bytes, 0).dmac()
                : new Lrh().wrap(bytes, 0).dlid();
    }

    /** Turns it into a frame, if it is a packet, and returns the bytes for reading or changing. */
    final MutableDirectBuffer frame(PacketCodec codec) {
        if (isPacket) {
            bytes.putBytes(0, codec.toFrame(packet));
            isPacket = false;
        }
        return bytes;
    }

    final void handTo(WireSink sink) {
        if (isPacket) {
            sink.packet(packet);
        } else {
            sink.frame(bytes, 0, length);
        }
    }
}
