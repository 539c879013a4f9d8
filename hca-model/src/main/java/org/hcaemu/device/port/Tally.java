package org.hcaemu.device.port;

import org.hcaemu.bus.LinkLayer;
import org.hcaemu.prm.steering.TrafficCounter;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.wire.Lids;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.Route;

/** Counts frames and their bytes, FCS included, by the kind of their destination. */
final class Tally {
    static final int UNICAST = 0;
    static final int MULTICAST = 1;
    static final int BROADCAST = 2;

    private static final long ALL_STATIONS = 0xffff_ffff_ffffL;
    private static final long GROUP =
            new EthernetHeader().allocate().group(true).dmac();

    // Unicast is the data path, and so is counted only as what the other kinds leave of the whole.
    private long frames;
    private long octets;
    private long multicastFrames;
    private long multicastOctets;
    private long broadcastFrames;
    private long broadcastOctets;

    static int kindOf(long destination) {
        if ((destination & GROUP) == 0) {
            return UNICAST;
        }
        return destination == ALL_STATIONS ? BROADCAST : MULTICAST;
    }

    static int kindOf(Route route) {
        if (route.network.link == LinkLayer.INFINIBAND) {
            return Lids.isMulticast(route.destinationAddress) ? MULTICAST : UNICAST;
        }
        return kindOf(route.destinationAddress);
    }

    /** The length to count for a packet. InfiniBand has no FCS, and counts whole dwords, which leaves out the VCRC. */
    static int lengthOf(Packet packet) {
        int length = PacketCodec.frameLength(packet);
        return packet.route.network.link == LinkLayer.ETHERNET ? length : (length & -Integer.BYTES) - Port.FCS_BYTES;
    }

    /** Adds so many frames of one length. */
    void add(int kind, int length, int count) {
        long bytes = (long) count * (length + Port.FCS_BYTES);
        frames += count;
        octets += bytes;
        if (kind == MULTICAST) {
            multicastFrames += count;
            multicastOctets += bytes;
        } else if (kind == BROADCAST) {
            broadcastFrames += count;
            broadcastOctets += bytes;
        }
    }

    void addAll(Tally other) {
        frames += other.frames;
        octets += other.octets;
        multicastFrames += other.multicastFrames;
        multicastOctets += other.multicastOctets;
        broadcastFrames += other.broadcastFrames;
        broadcastOctets += other.broadcastOctets;
    }

    long allFrames() {
        return frames;
    }

    long allOctets() {
        return octets;
    }

    long frames(int kind) {
        return ofKind(kind, frames, multicastFrames, broadcastFrames);
    }

    void writeTo(TrafficCounter counter, int kind) {
        counter.packets(frames(kind)).octets(ofKind(kind, octets, multicastOctets, broadcastOctets));
    }

    void writeAllTo(TrafficCounter counter) {
        counter.packets(frames).octets(octets);
    }

    void clear() {
        frames = 0;
        octets = 0;
        multicastFrames = 0;
        multicastOctets = 0;
        broadcastFrames = 0;
        broadcastOctets = 0;
    }

    private static long ofKind(int kind, long all, long multicast, long broadcast) {
        return switch (kind) {
            case MULTICAST -> multicast;
            case BROADCAST -> broadcast;
            default -> all - multicast - broadcast;
        };
    }
}
