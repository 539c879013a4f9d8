package org.hcaemu.exec.os;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads the members of a C structure in their order. The caller skips any padding. */
public final class StructReader {
    private final ByteBuffer bytes;

    public StructReader(byte[] bytes) {
        this.bytes = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    public int u8() {
        return Byte.toUnsignedInt(next(Byte.BYTES).get());
    }

    public int u16() {
        return next(Short.BYTES).getChar();
    }

    public int u32() {
        return next(Integer.BYTES).getInt();
    }

    public long u64() {
        return next(Long.BYTES).getLong();
    }

    public byte[] bytes(int count) {
        byte[] copy = new byte[count];
        next(count).get(copy);
        return copy;
    }

    public StructReader skip(int count) {
        next(count).position(bytes.position() + count);
        return this;
    }

    public int remaining() {
        return bytes.remaining();
    }

    private ByteBuffer next(int count) {
        Errno.require(count <= bytes.remaining(), "the request is too short");
        return bytes;
    }
}
