package org.hcaemu.testbed;

import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.hcaemu.wire.EncodingSink;

/** Hands each frame that leaves a port to a network outside the testbed, as bytes of its own. */
final class OutsideCable extends EncodingSink {
    private final Consumer<byte[]> network;

    OutsideCable(Consumer<byte[]> network) {
        this.network = network;
    }

    @Override
    public void frame(DirectBuffer buffer, int offset, int length) {
        byte[] frame = new byte[length];
        buffer.getBytes(offset, frame);
        network.accept(frame);
    }
}
