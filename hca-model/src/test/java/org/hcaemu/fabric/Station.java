package org.hcaemu.fabric;

import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.trace.Bytes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.WirePort;
import org.hcaemu.wire.WireSink;

/** A port that sends what a test tells it to, and notes what arrives and when. */
final class Station implements WirePort {
    record Arrival(long time, PacketCodec.Result result, int psn, Bytes payload) {}

    final List<Arrival> arrivals = new ArrayList<>();
    final List<Boolean> carriers = new ArrayList<>();
    final Packet packet = new Packet();
    final long mac;
    final Link link;
    Packet lastPacket;

    private final NanoClock clock;
    private WireSink cable;

    Station(Fabric fabric, NanoClock clock, long mac) {
        this.clock = clock;
        this.mac = mac;
        packet.route.sourceAddress = mac;
        packet.opcode = BthOperation.SEND_ONLY;
        link = fabric.attach("host" + mac, this);
    }

    void send(long destination, int psn) {
        packet.route.destinationAddress = destination;
        packet.psn = psn;
        cable.packet(packet);
    }

    void sendFrame(byte[] frame) {
        cable.frame(new UnsafeBuffer(frame), 0, frame.length);
    }

    List<Integer> psns() {
        return arrivals.stream().map(Arrival::psn).toList();
    }

    List<Long> times() {
        return arrivals.stream().map(Arrival::time).toList();
    }

    @Override
    public void plug(WireSink cable) {
        this.cable = cable;
    }

    @Override
    public void carrier(boolean up) {
        carriers.add(up);
    }

    @Override
    public void packet(Packet arrived) {
        lastPacket = arrived;
        note(PacketCodec.Result.OK, arrived);
    }

    @Override
    public void frame(DirectBuffer buffer, int offset, int length) {
        Packet decoded = new Packet();
        note(new PacketCodec().decode(buffer, offset, length, decoded), decoded);
    }

    private void note(PacketCodec.Result result, Packet arrived) {
        Bytes payload = Bytes.copyOf(arrived.payload, 0, arrived.payload.capacity());
        arrivals.add(new Arrival(clock.nanoTime(), result, arrived.psn, payload));
    }
}
