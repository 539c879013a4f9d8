package org.hcaemu.device.port;

import org.hcaemu.wire.Packet;

/** Takes the packets of the transport that reach the function. It must not transmit during the call. */
public interface PacketReceiver {
    /** A looped packet is one that this function sent. */
    void receive(Packet packet, boolean looped);
}
