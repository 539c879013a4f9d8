package org.hcaemu.wire;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;

/** The ones' complement checksum of IP, UDP and TCP (RFC 1071). */
public final class InternetChecksum {
    private static final int ALL_ONES = 0xffff;

    private InternetChecksum() {}

    /** The sum of these bytes as big-endian numbers, not yet folded. Sums of runs that start evenly can be added. */
    public static long sum(DirectBuffer buffer, int offset, int length) {
        long sum = 0;
        int i = 0;
        for (; i + Integer.BYTES <= length; i += Integer.BYTES) {
            sum += Integer.toUnsignedLong(buffer.getInt(offset + i, ByteOrder.BIG_ENDIAN));
        }
        for (; i < length; i++) {
            sum += Byte.toUnsignedInt(buffer.getByte(offset + i)) << (i % 2 == 0 ? Byte.SIZE : 0);
        }
        return sum;
    }

    /** Folds a sum to 16 bits. */
    public static int fold(long sum) {
        long folded = sum;
        while (folded > ALL_ONES) {
            folded = (folded & ALL_ONES) + (folded >>> Short.SIZE);
        }
        return (int) folded;
    }

    /** The checksum that completes a sum: 0 if the sum included a correct one. */
    public static int complement(long sum) {
        return ALL_ONES - fold(sum);
    }

    /** The checksum of these bytes: 0 if they include a correct one. */
    public static int of(DirectBuffer buffer, int offset, int length) {
        return complement(sum(buffer, offset, length));
    }
}
