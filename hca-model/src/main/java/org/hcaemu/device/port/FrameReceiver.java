package org.hcaemu.device.port;

import org.agrona.DirectBuffer;

/** Takes the frames that reach the function and are not RoCE packets for it. It must not transmit during the call. */
public interface FrameReceiver {
    /** The frame holds at least an Ethernet header, and fits the MTU. */
    void receive(DirectBuffer buffer, int offset, int length);
}
