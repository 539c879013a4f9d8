package org.hcaemu.device.transport;

import org.hcaemu.wire.Packet;

/** What an arriving packet is addressed to: a QP, a DC target, or a multicast group. */
interface Endpoint {
    /** Takes a packet, and sends none. A looped one is one that this function sent. */
    void receive(Packet packet, boolean looped);
}
