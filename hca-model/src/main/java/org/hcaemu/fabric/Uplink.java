package org.hcaemu.fabric;

import org.agrona.DirectBuffer;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;

/**
 * A link's way from its port to the switch. A frame sets out only when its destination's link will have room for it,
 * and the port waits until it has gone. As with pause frames, the port's other traffic waits too.
 */
final class Uplink extends Channel {
    private final Switch hub;
    private final Switch.Socket socket;

    Uplink(Switch hub, Switch.Socket socket, Timetable timetable, PacketCodec codec, Trace trace) {
        super(socket, false, timetable, codec, trace);
        this.hub = hub;
        this.socket = socket;
    }

    @Override
    public void packet(Packet packet) {
        if (isPerfect() && !hub.holdsSendersBack()) {
            socket.packet(packet);
        } else {
            carry(packet);
        }
    }

    @Override
    public void frame(DirectBuffer buffer, int offset, int length) {
        if (isPerfect() && !hub.holdsSendersBack()) {
            socket.frame(buffer, offset, length);
        } else {
            carry(buffer, offset, length);
        }
    }

    @Override
    public int longestTrain(long destination, int length) {
        int own = longestTrainOf(length);
        Downlink far = own > 1 ? socket.linkTo(destination) : null;
        return far == null || far == socket.egress || !arrivesUndisturbed(far)
                ? 1
                : Math.min(own, far.longestTrain(destination, length));
    }

    /** A train is committed as a whole, so no outage and no step of the user's may fall within its journey. */
    private boolean arrivesUndisturbed(Downlink far) {
        return !(pace.takesTime() || far.pace.takesTime())
                || timetable.undisturbedFor() > 2 * TRAIN_NANOS + pace.delay() + far.pace.delay();
    }

    @Override
    public void signal(boolean on) {
        socket.signal(on);
    }

    @Override
    public long freeAt() {
        return hub.holdsSendersBack() && isLossless() ? pace.freeAt() : 0;
    }

    @Override
    public long roundTripBytes(long destination) {
        Downlink far = hub.holdsSendersBack() && isLossless() ? socket.linkTo(destination) : null;
        if (far == null || !far.isLossless()) {
            return 0;
        }
        long least = Math.min(pace.rate(), far.pace.rate());
        long rate = least == Link.UNLIMITED ? Math.max(pace.rate(), far.pace.rate()) : least;
        return Pace.bytesIn(2 * (pace.delay() + far.pace.delay()), rate);
    }

    @Override
    long clearance(long now, long destination, int length, int frames) {
        return hub.holdsSendersBack() && isLossless() ? socket.book(now, destination, length, frames) : now;
    }
}
