package org.hcaemu.cli.serve.port;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/** Turns runs of bytes into the loads and stores of a little-endian CPU. */
public final class Accesses {
    private Accesses() {}

    /** The size of the widest aligned access at an address, of at most {@code limit} bytes. */
    public static int widest(long address, int remaining, int limit) {
        return (int) Math.min(Long.lowestOneBit(address | limit), Integer.highestOneBit(remaining));
    }

    public static long load(DirectBuffer from, int index, int size) {
        long value = 0;
        for (int i = size - 1; i >= 0; i--) {
            value = value << Byte.SIZE | Byte.toUnsignedLong(from.getByte(index + i));
        }
        return value;
    }

    public static void store(MutableDirectBuffer to, int index, int size, long value) {
        for (int i = 0; i < size; i++) {
            to.putByte(index + i, (byte) (value >>> (i * Byte.SIZE)));
        }
    }
}
