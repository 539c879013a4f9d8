package org.hcaemu.wire;

import org.agrona.DirectBuffer;

/**
 * One direction of a cable: takes what is sent into it. Arguments are valid only during the call. An adapter never
 * sends while it receives, so a sink may hand on to another at once.
 */
public interface WireSink {
    /** Takes a RoCE packet that has not been turned into bytes. */
    void packet(Packet packet);

    /** Takes any Ethernet frame, RoCE included, without its FCS. */
    void frame(DirectBuffer buffer, int offset, int length);

    /** How many packets of about this length it takes for an address in one call. See {@link Packet#followers}. */
    default int longestTrain(long destination, int length) {
        return 1;
    }

    /** The sending port has started or stopped its signal. An InfiniBand link is up only while there is one. */
    default void signal(boolean on) {}

    /** The time by which all that was sent has left, and from which the sink takes more. 0 if it takes no time. */
    default long freeAt() {
        return 0;
    }

    /** The bytes that the way to an address carries while a frame goes there and its answer comes back. */
    default long roundTripBytes(long destination) {
        return 0;
    }
}
