package org.hcaemu.wire;

import java.nio.ByteBuffer;
import java.util.HexFormat;

/** Addresses as people write them. */
public final class Addresses {
    private static final int MAC_BYTES = 6;

    private Addresses() {}

    /** A MAC address, such as {@code 02:00:00:00:00:01}. */
    public static String formatMac(long mac) {
        byte[] bytes = ByteBuffer.allocate(Long.BYTES).putLong(mac).array();
        return HexFormat.ofDelimiter(":").formatHex(bytes, Long.BYTES - MAC_BYTES, Long.BYTES);
    }
}
