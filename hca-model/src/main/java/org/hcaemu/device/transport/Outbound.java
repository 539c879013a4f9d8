package org.hcaemu.device.transport;

import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.engine.Awkwardness;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.device.port.Vport;
import org.hcaemu.subnet.Partitions;
import org.hcaemu.wire.Packet;

/** The packet that is being sent. One serves all QPs of a function, as no task runs inside another. */
final class Outbound {
    private static final int MAX_MTU = 4096;

    /** Fewer packets are not worth the asking. */
    private static final int SHORTEST_TRAIN = 3;

    private final Vport vport;
    private final Partitions partitions;
    private final Packet packet = new Packet();
    /** Room for a payload that is not contiguous. */
    private final UnsafeBuffer gathered = new UnsafeBuffer(new byte[MAX_MTU]);

    Outbound(Vport vport, Awkwardness awkward) {
        this.vport = vport;
        packet.ipId = (int) awkward.startOf(Short.SIZE, 3);
        partitions = vport.routing().partitions();
        packet.migrated = true;
    }

    /** Whether a task may send a packet on a path now. If not, it will run again when it is its turn. */
    boolean admits(Task sender, Path path, boolean acknowledges) {
        if (vport.hasRoom()
                || path.forcesLoopback()
                || (path.route() != Path.NONE.route() && vport.loopsBack(path.route()))) {
            return true;
        }
        vport.awaitRoom(sender, acknowledges);
        return false;
    }

    /** The packets that must be on their way along a path, for its links to be kept busy. */
    long roundTripPackets(Path path) {
        return vport.roundTripBytes(path.route()) >> path.logMtu();
    }

    /** Starts a packet for a peer, with no flags. */
    Packet begin(Path path, int opcode, int psn) {
        if (packet.route != path.route()) {
            packet.route = path.route();
        }
        packet.opcode = opcode;
        packet.destinationQp = path.remoteQpn();
        packet.sourceQp = path.localQpn();
        packet.connection = path.connection();
        packet.pkey = partitions.get(path.pkeyIndex());
        packet.psn = psn;
        packet.solicited = false;
        packet.ackRequest = false;
        packet.followers = 0;
        return packet;
    }

    /** Makes the next bytes of a transfer the packet's payload. False if the transfer stops short. */
    boolean carry(DmaTransfer transfer, int bytes) {
        return transfer.view(bytes, packet.payload, gathered) == DmaTransfer.End.DONE;
    }

    /**
     * Makes the packet, which is from the middle of its message, the first of a train of up to so many. Returns how
     * many follow it.
     *
     * @param isAlone no earlier message is unfinished. One that is may complete for a round trip yet, and its program
     *     act on that
     */
    int lengthen(DmaTransfer transfer, Path path, int most, boolean isAlone) {
        int packets = most < SHORTEST_TRAIN || (!isAlone && transfer.offset() < vport.roundTripBytes(path.route()))
                ? 1
                : Math.min(most, vport.longestTrain(path.route(), path.forcesLoopback(), path.mtu()));
        if (packets >= SHORTEST_TRAIN) {
            packet.cargo.wrap(packet.payload);
            packet.followers = packet.payload.byteArray() == gathered.byteArray()
                    ? gatherMore(transfer, packets - 1)
                    : transfer.extend(packet.cargo, packets - 1);
            packet.lastAsks = false;
        }
        return packet.followers;
    }

    /** A payload that had to be copied gets its followers copied too. The room for them is made at the first need. */
    private int gatherMore(DmaTransfer transfer, int most) {
        int unit = packet.payload.capacity();
        if (gathered.capacity() == MAX_MTU) {
            gathered.wrap(Arrays.copyOf(gathered.byteArray(), Packet.LONGEST_TRAIN * MAX_MTU));
            packet.payload.wrap(gathered, 0, unit);
        }
        int followers = transfer.gather(gathered, unit, most);
        packet.cargo.wrap(gathered, 0, (followers + 1) * unit);
        return followers;
    }

    void refuseTrains() {
        vport.refuseTrains();
    }

    /** Those of the packet that was last begun. */
    int followers() {
        return packet.followers;
    }

    /** Sends the packet. Returns the time by which it will have left the port, or 0 if it has. */
    long send(Path path) {
        packet.ipId = Wrapping.to16(packet.ipId + 1);
        long left = vport.transmit(packet, path.forcesLoopback());
        packet.ipId = Wrapping.to16(packet.ipId + packet.followers);
        return left;
    }
}
