package org.hcaemu.wire;

import org.hcaemu.prm.qp.PathMtu;

/** How a port's MTU, which counts a whole frame with its FCS, relates to the path MTUs of RoCE. */
public final class PortMtu {
    /** The Ethernet header, a tag and the FCS, and the 96 bytes that Linux sets aside for RoCE's own headers. */
    private static final int OVERHEAD = 22 + 96;

    private static final int SMALLEST = 256;
    private static final int LARGEST = 4096;

    private PortMtu() {}

    /** The logarithm of the bytes that a {@link PathMtu} stands for. */
    public static int logOf(int code) {
        return Integer.numberOfTrailingZeros(SMALLEST) + code - PathMtu.BYTES_256;
    }

    /** The largest path MTU that a port carries, which Linux shows as {@code active_mtu}. */
    public static int activeMtu(int portMtu) {
        return Integer.highestOneBit(Math.max(SMALLEST, Math.min(LARGEST, portMtu - OVERHEAD)));
    }

    /** The least MTU of a port that carries a path MTU. */
    public static int carrying(int pathMtu) {
        return pathMtu + OVERHEAD;
    }
}
