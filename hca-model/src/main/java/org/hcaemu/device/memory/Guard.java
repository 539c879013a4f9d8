package org.hcaemu.device.memory;

import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.agrona.DirectBuffer;

/** The sums that guard a block. A field is held in a long, with its first byte in the top bits. */
enum Guard {
    T10_CRC(Short.SIZE, 0x8bb7),
    IP_CHECKSUM(Short.SIZE, 0),
    CRC32(Integer.SIZE, 0xedb88320L),
    CRC32C(Integer.SIZE, 0x82f63b78L),
    CRC64_XP10(Long.SIZE, 0x9a6c9329ac4bc9b5L);

    private static final int BYTE = 0xff;
    private static final int WORD = 0xffff;

    private final int bits;

    /** For each byte, what it does to a sum of 0. T10's CRC takes a byte's top bit first, and the others its lowest. */
    @SuppressWarnings("ImmutableEnumChecker") // it is never written again
    private final long[] table = new long[BYTE + 1];

    Guard(int bits, long polynomial) {
        this.bits = bits;
        for (int value = 0; value < table.length; value++) {
            long sum = isDif() ? (long) value << Byte.SIZE : value;
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                sum = isDif()
                        ? ((sum << 1) ^ ((short) sum < 0 ? polynomial : 0)) & WORD
                        : (sum >>> 1) ^ ((sum & 1) != 0 ? polynomial : 0);
            }
            table[value] = sum;
        }
    }

    /** Whether two tags follow it in the field. */
    boolean isDif() {
        return bits == Short.SIZE;
    }

    int fieldBytes() {
        return isDif() ? Long.BYTES : bits / Byte.SIZE;
    }

    /** The sum of no bytes. */
    long seed(boolean ones) {
        return ones ? -1L >>> (Long.SIZE - bits) : 0;
    }

    /** Adds bytes to a sum that has taken {@code before} of them. */
    long add(long sum, long before, DirectBuffer data, int at, int bytes) {
        long next = sum;
        for (int i = 0; i < bytes; i++) {
            int value = data.getByte(at + i) & BYTE;
            if (this == IP_CHECKSUM) {
                next += (before + i) % 2 == 0 ? value << Byte.SIZE : value;
                next = (next & WORD) + (next >>> Short.SIZE);
            } else if (this == T10_CRC) {
                next = ((next << Byte.SIZE) & WORD) ^ table[(int) (next >>> Byte.SIZE) ^ value];
            } else {
                next = (next >>> Byte.SIZE) ^ table[((int) next ^ value) & BYTE];
            }
        }
        return next;
    }

    /** A block's sum as its field has it. A card stores a CRC32 with the bits of each byte the other way round. */
    long toField(long sum) {
        return switch (this) {
            case T10_CRC -> sum << (Long.SIZE - bits);
            case IP_CHECKSUM -> ~sum << (Long.SIZE - bits);
            case CRC32 -> Long.reverse(sum ^ seed(true));
            case CRC32C, CRC64_XP10 -> Long.reverseBytes(sum ^ seed(true));
        };
    }
}
