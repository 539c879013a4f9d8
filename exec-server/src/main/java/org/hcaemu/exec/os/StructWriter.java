package org.hcaemu.exec.os;

import java.nio.ByteOrder;
import java.util.Arrays;
import org.agrona.ExpandableArrayBuffer;

/** Writes the members of a C structure in their order. The caller adds any padding. */
public final class StructWriter {
    private final ExpandableArrayBuffer bytes = new ExpandableArrayBuffer();
    private int length;

    public StructWriter u8(int value) {
        bytes.putByte(take(Byte.BYTES), (byte) value);
        return this;
    }

    public StructWriter u8(boolean value) {
        return u8(value ? 1 : 0);
    }

    public StructWriter u16(int value) {
        bytes.putShort(take(Short.BYTES), (short) value, ByteOrder.LITTLE_ENDIAN);
        return this;
    }

    public StructWriter u32(int value) {
        bytes.putInt(take(Integer.BYTES), value, ByteOrder.LITTLE_ENDIAN);
        return this;
    }

    public StructWriter u64(long value) {
        bytes.putLong(take(Long.BYTES), value, ByteOrder.LITTLE_ENDIAN);
        return this;
    }

    /** Eight bytes in the order of the network. */
    public StructWriter be64(long value) {
        return u64(Long.reverseBytes(value));
    }

    public StructWriter bytes(byte[] values) {
        bytes.putBytes(take(values.length), values);
        return this;
    }

    public StructWriter zeros(int count) {
        return bytes(new byte[count]);
    }

    /** Adds zeros up to an offset. */
    public StructWriter padTo(int offset) {
        return zeros(offset - length);
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes.byteArray(), length);
    }

    private int take(int count) {
        length += count;
        return length - count;
    }
}
