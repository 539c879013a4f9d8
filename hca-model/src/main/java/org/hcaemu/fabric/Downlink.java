package org.hcaemu.fabric;

import org.agrona.DirectBuffer;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.WirePort;

/** A link's way from the switch to its port. Senders book their frames with it, so that few ever wait in the switch. */
final class Downlink extends Channel {
    private final WirePort port;
    /** Runs as the transmitter will, when the frames that are booked reach it. */
    private final Pace bookings = new Pace(timetable.lateness);

    Downlink(WirePort port, Timetable timetable, PacketCodec codec, Trace trace) {
        super(port, true, timetable, codec, trace);
        this.port = port;
    }

    @Override
    public void packet(Packet packet) {
        if (packet.followers > 0 && port.longestTrain(packet.route.destinationAddress, 0) == 1) {
            packet.split(this::packet);
        } else if (isPerfect()) {
            port.packet(packet);
        } else {
            carry(packet);
        }
    }

    @Override
    public void frame(DirectBuffer buffer, int offset, int length) {
        if (isPerfect()) {
            port.frame(buffer, offset, length);
        } else {
            carry(buffer, offset, length);
        }
    }

    /** Senders that compete for it take turns by the packet. */
    @Override
    public int longestTrain(long destination, int length) {
        return bookings.freeAt() > timetable.now()
                ? 1
                : Math.min(longestTrainOf(length), port.longestTrain(destination, length));
    }

    /** Books frames behind those of all senders so far, and returns when they may leave their sender. */
    long book(long now, int length, int frames) {
        if (!isLossless()) {
            return now;
        }
        long start = Math.max(now, bookings.freeAt());
        bookings.take(start, length, frames);
        return start;
    }

    @Override
    long clearance(long now, long destination, int length, int frames) {
        return now;
    }

    @Override
    void shape(long bitsPerSecond, long delay) {
        super.shape(bitsPerSecond, delay);
        bookings.set(bitsPerSecond, delay);
    }

    @Override
    void up(boolean isUp) {
        super.up(isUp);
        bookings.restart();
    }
}
