package org.hcaemu.fabric;

import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.WholeWords;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.Lrh;
import org.hcaemu.trace.Bytes;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.WireSink;

/** A frame that outlives the call that sent it. A packet stays a packet, with a copy of its payload. */
abstract class Parcel extends Timetable.Entry {
    private static final int ROOM_FOR_A_FRAME = 16 << 10;

    /** For a train, the time from the arrival of its first packet to that of its last. */
    long spread;

    private ExpandableArrayBuffer bytes = new ExpandableArrayBuffer();
    private final Packet packet = new Packet();
    private final EthernetHeader header = new EthernetHeader();
    private final WholeWords words = new WholeWords();
    private boolean isPacket;
    private int length;

    final void fill(Packet from) {
        int payload = Opcodes.hasPayload(from.opcode) ? from.payload.capacity() : 0;
        int size = payload * (1 + from.followers);
        // The payload may lie in a running guest's memory. Kept at the same alignment, it takes one pass to copy.
        int start = (int) from.payload.addressOffset() & (Long.BYTES - 1);
        words.copy(from.followers == 0 ? from.payload : from.cargo, 0, bytes, start, size);
        packet.copyHeaders(from);
        packet.payload.wrap(bytes.byteArray(), start, payload);
        packet.cargo.wrap(bytes.byteArray(), start, size);
        packet.followers = from.followers;
        packet.lastAsks = from.lastAsks;
        spread = 0;
        isPacket = true;
        length = PacketCodec.frameLength(from);
    }

    /** Whether this is a train that it is handing on, whose bytes it still has. */
    final boolean holds(Packet train) {
        return train == packet && packet.cargo.byteArray() == bytes.byteArray();
    }

    /** Takes the train that another {@link #holds}, without a copy: they swap their room. */
    final void takeOver(Parcel other) {
        ExpandableArrayBuffer spare = bytes;
        bytes = other.bytes;
        other.bytes = spare;
        packet.copyTrain(other.packet);
        spread = other.spread;
        isPacket = true;
        length = other.length;
    }

    /** How many frames it stands for. */
    final int frames() {
        return isPacket ? 1 + packet.followers : 1;
    }

    /** Whether it has grown to hold more than any one frame. */
    final boolean isRoomy() {
        return bytes.capacity() > ROOM_FOR_A_FRAME;
    }

    final void forEachFrame(PacketCodec codec, Consumer<Bytes> action) {
        if (isPacket) {
            packet.split(each -> action.accept(Bytes.copyOf(codec.toFrame(each))));
        } else {
            action.accept(Bytes.copyOf(bytes, 0, length));
        }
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
