package org.hcaemu.wire;

import java.util.stream.IntStream;
import org.agrona.DirectBuffer;

/** Computes the VCRC, which covers all of an InfiniBand packet on one link. */
final class VariantCrc {
    static final int SIZE = 2;

    /** x^16 + x^12 + x^3 + x + 1, with its lowest power first, as bits go on the wire. */
    private static final int POLYNOMIAL = 0xd008;

    private static final int ONES = 0xffff;
    private static final int[] TABLE =
            IntStream.range(0, 1 << Byte.SIZE).map(VariantCrc::divide).toArray();

    private VariantCrc() {}

    private static int divide(int value) {
        int rest = value;
        for (int bit = 0; bit < Byte.SIZE; bit++) {
            rest = rest >>> 1 ^ (-(rest & 1) & POLYNOMIAL);
        }
        return rest;
    }

    /** Its low byte is sent first. */
    static short of(DirectBuffer buffer, int start, int end) {
        int rest = ONES;
        for (int at = start; at < end; at++) {
            rest = rest >>> Byte.SIZE ^ TABLE[(rest ^ buffer.getByte(at)) & 0xff];
        }
        return (short) ~rest;
    }
}
