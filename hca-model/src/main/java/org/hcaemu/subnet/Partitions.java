package org.hcaemu.subnet;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/** A port's table of P_Keys. A key's top bit says that the port is a full member, and the rest names the partition. */
public final class Partitions {
    public static final int SIZE = 128;

    /** Full membership of the partition that every port starts in. */
    public static final int DEFAULT = 0xffff;

    static final int BLOCK = 32;

    private static final int FULL_MEMBER = 0x8000;

    private final char[] keys = new char[SIZE];

    public Partitions() {
        keys[0] = DEFAULT;
    }

    /** Whether two ports may talk: they are in one partition, and at least one is a full member. */
    public static boolean match(int one, int other) {
        return ((one ^ other) & ~FULL_MEMBER) == 0 && (one | other) > FULL_MEMBER;
    }

    public int get(int index) {
        return keys[index];
    }

    /** Whether any entry matches. */
    public boolean admits(int pkey) {
        for (char key : keys) {
            if (match(key, pkey)) {
                return true;
            }
        }
        return false;
    }

    /** Takes a block from an SMP. Returns whether that changes it. */
    boolean set(int block, DirectBuffer from, int offset) {
        boolean changes = false;
        for (int i = 0; i < BLOCK; i++) {
            char key = from.getChar(offset + i * Character.BYTES, ByteOrder.BIG_ENDIAN);
            changes |= keys[block * BLOCK + i] != key;
            keys[block * BLOCK + i] = key;
        }
        return changes;
    }

    void copyTo(int block, MutableDirectBuffer to, int offset) {
        for (int i = 0; i < BLOCK; i++) {
            to.putChar(offset + i * Character.BYTES, keys[block * BLOCK + i], ByteOrder.BIG_ENDIAN);
        }
    }
}
