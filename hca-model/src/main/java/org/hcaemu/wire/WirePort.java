package org.hcaemu.wire;

/** A port, as a cable sees it. It takes what arrives; what leaves goes to the sink that is plugged in. */
public interface WirePort extends WireSink {
    /** Sends all that leaves the port to this sink from now on. */
    void plug(WireSink cable);

    /** Tells the port whether its cable has a carrier. It starts with one. */
    void carrier(boolean up);
}
