package org.hcaemu.wire;

import org.agrona.ExpandableArrayBuffer;

/** A cable that carries only bytes: each packet becomes a frame. */
public abstract class EncodingSink implements WireSink {
    private final PacketCodec codec = new PacketCodec();
    private final ExpandableArrayBuffer encoded = new ExpandableArrayBuffer();

    @Override
    public final void packet(Packet packet) {
        frame(encoded, 0, codec.encode(packet, encoded, 0));
    }
}
