package org.hcaemu.testbed;

import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.ExpandableArrayBuffer;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.RoceCodec;
import org.hcaemu.wire.WireSink;

/** Hands each frame that leaves a port to a network outside the testbed, as bytes of its own. */
final class OutsideCable implements WireSink {
    private final Consumer<byte[]> network;
    private final RoceCodec codec = new RoceCodec();
    private final ExpandableArrayBuffer encoded = new ExpandableArrayBuffer();

    OutsideCable(Consumer<byte[]> network) {
        this.network = network;
    }

    @Override
    public void packet(Packet packet) {
        frame(encoded, 0, codec.encode(packet, encoded, 0));
    }

    @Override
    public void frame(DirectBuffer buffer, int offset, int length) {
        byte[] frame = new byte[length];
        buffer.getBytes(offset, frame);
        network.accept(frame);
    }
}
