package org.hcaemu.cli.report;

import org.hcaemu.prm.Field;

/**
 * Where a field lies, as the PRM writes it: the byte offset of a big-endian word, and the bits within that word.
 *
 * @param wordBits 32, or 64 for a number that crosses dwords, or 0 for an array or a nested structure
 */
public record FieldPlace(int offset, int wordBits, int high, int low) {
    public static FieldPlace of(Field field) {
        if (!field.isScalar()) {
            return new FieldPlace(field.bitOffset() / Byte.SIZE, 0, 0, 0);
        }
        int before = field.bitOffset() % Integer.SIZE;
        int wordBits = before + field.bitWidth() <= Integer.SIZE ? Integer.SIZE : Long.SIZE;
        int high = wordBits - 1 - before;
        return new FieldPlace(
                field.bitOffset() / Integer.SIZE * Integer.BYTES, wordBits, high, high - field.bitWidth() + 1);
    }

    /** As in {@code 0x0c}. */
    public String offsetText() {
        return offsetText(offset);
    }

    public static String offsetText(int offset) {
        return (offset < 0x10 ? "0x0" : "0x") + Integer.toHexString(offset);
    }

    /** As in {@code 23:16} or {@code 7}; empty for an array or a nested structure. */
    public String bitsText() {
        if (wordBits == 0) {
            return "";
        }
        return high == low ? Integer.toString(high) : high + ":" + low;
    }
}
