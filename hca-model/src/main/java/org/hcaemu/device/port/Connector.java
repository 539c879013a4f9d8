package org.hcaemu.device.port;

import org.agrona.DirectBuffer;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.WirePort;
import org.hcaemu.wire.WireSink;
import org.jspecify.annotations.Nullable;

/** The part of the port that outlives resets: what is plugged in, and whether it has a carrier. */
public final class Connector implements WirePort {
    private @Nullable WireSink cable;
    private @Nullable Port port;
    private boolean carrier = true;

    void serve(Port current) {
        port = current;
    }

    @Nullable
    WireSink cable() {
        return cable;
    }

    boolean hasCarrier() {
        return carrier;
    }

    @Override
    public void plug(WireSink plugged) {
        cable = plugged;
    }

    @Override
    public void carrier(boolean up) {
        boolean changed = carrier != up;
        carrier = up;
        if (changed && port != null) {
            port.linkChanged();
        }
    }

    @Override
    public void packet(Packet packet) {
        if (port != null && carrier) {
            port.arrive(packet);
        }
    }

    @Override
    public void frame(DirectBuffer buffer, int offset, int length) {
        if (port != null && carrier) {
            port.arrive(buffer, offset, length);
        }
    }
}
