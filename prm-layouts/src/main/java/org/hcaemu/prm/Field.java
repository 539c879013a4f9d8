package org.hcaemu.prm;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** One field of a {@link Structure}: a number, an array of numbers or bytes, or a nested structure. */
public final class Field {
    /** The {@link #count()} of an array that runs on for as long as its structure's bytes do. */
    public static final int OPEN_ENDED = 0;

    private final String name;
    private final int bitOffset;
    private final int bitWidth;
    private final int count;
    private final @Nullable Structure nested;
    private final @Nullable Enumeration enumeration;
    private final String description;

    /** For generated code. */
    public Field(
            String name,
            int bitOffset,
            int bitWidth,
            int count,
            @Nullable Structure nested,
            @Nullable Enumeration enumeration,
            String description) {
        this.name = name;
        this.bitOffset = bitOffset;
        this.bitWidth = bitWidth;
        this.count = count;
        this.nested = nested;
        this.enumeration = enumeration;
        this.description = description;
    }

    public String name() {
        return name;
    }

    /** Counted from the most significant bit of the structure's byte 0. */
    public int bitOffset() {
        return bitOffset;
    }

    /** The width of one element. */
    public int bitWidth() {
        return bitWidth;
    }

    /** The number of elements: 1 unless the field is an array. */
    public int count() {
        return count;
    }

    public @Nullable Structure nested() {
        return nested;
    }

    public @Nullable Enumeration enumeration() {
        return enumeration;
    }

    public String description() {
        return description;
    }

    /** Whether the field is one number, which {@link #get} and {@link #set} reach. */
    public boolean isScalar() {
        return nested == null && count == 1;
    }

    /** One element of this array, as a field of its own. */
    public Field element(int index) {
        if (index < 0 || (count != OPEN_ENDED && index >= count)) {
            throw new IndexOutOfBoundsException(name + " has no element " + index);
        }
        int offset = Math.addExact(bitOffset, Math.multiplyExact(index, bitWidth));
        return new Field(name + "[" + index + "]", offset, bitWidth, 1, nested, enumeration, description);
    }

    /** This field as a member of the structure that nests its own as {@code outer}. */
    Field within(Field outer) {
        return new Field(
                outer.name + "." + name,
                outer.bitOffset + bitOffset,
                bitWidth,
                count,
                nested,
                enumeration,
                description);
    }

    /** Reads this scalar from the structure that starts at {@code offset}. */
    public long get(DirectBuffer buffer, int offset) {
        long value = 0;
        int end = bitOffset + bitWidth;
        for (int bit = bitOffset; bit < end; ) {
            int taken = Math.min(end - bit, 8 - bit % 8);
            value = value << taken | (buffer.getByte(offset + bit / 8) & 0xff >> bit % 8) >> (8 - bit % 8 - taken);
            bit += taken;
        }
        return value;
    }

    /**
     * Writes this scalar in the structure that starts at {@code offset}.
     *
     * @throws IllegalArgumentException if the value is too wide
     */
    public void set(MutableDirectBuffer buffer, int offset, long value) {
        if (bitWidth < Long.SIZE && value >>> bitWidth != 0) {
            throw tooWide(name, value, bitWidth);
        }
        for (int i = 0; i < bitWidth; i++) {
            int bit = bitOffset + bitWidth - 1 - i;
            int mask = 0x80 >> (bit % 8);
            int old = buffer.getByte(offset + bit / 8);
            buffer.putByte(offset + bit / 8, (byte) ((value >>> i & 1) == 0 ? old & ~mask : old | mask));
        }
    }

    /** A value as people read it: its name if it has one, else decimal below 10 and hexadecimal from there. */
    public String format(long value) {
        Enumeration.Value named = enumeration == null ? null : enumeration.find(value);
        if (named != null) {
            return named.name();
        }
        return value >= 0 && value < 10 ? Long.toString(value) : "0x" + Long.toHexString(value);
    }

    static IllegalArgumentException tooWide(String field, long value, int bits) {
        return new IllegalArgumentException(
                field + " has " + bits + (bits == 1 ? " bit" : " bits") + ": " + value + " does not fit");
    }

    @Override
    public String toString() {
        return name;
    }
}
