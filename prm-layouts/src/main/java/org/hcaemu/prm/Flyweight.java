package org.hcaemu.prm;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A typed view of a structure's big-endian bytes in a buffer. It holds no data, and can be wrapped again and again.
 *
 * @param <T> the flyweight's own class, so that calls chain
 */
public abstract class Flyweight<T extends Flyweight<T>> {
    private static final DirectBuffer NOTHING = new UnsafeBuffer(0L, 0);

    private DirectBuffer buffer = NOTHING;
    private int offset;

    protected Flyweight() {}

    /** Views the structure that starts at {@code offset}. Setters work if the buffer is mutable. */
    @SuppressWarnings("unchecked")
    public final T wrap(DirectBuffer buffer, int offset) {
        if (this.buffer != buffer) {
            this.buffer = buffer;
        }
        this.offset = offset;
        return (T) this;
    }

    /** Views zeroed bytes of its own. */
    public final T allocate() {
        return wrap(new UnsafeBuffer(new byte[size()]), 0);
    }

    /** Zeroes the structure, but for an open-ended array at its end. */
    @SuppressWarnings("unchecked")
    public final T clear() {
        MutableDirectBuffer bytes = mutableBuffer();
        int size = size();
        int i = 0;
        for (; i + Long.BYTES <= size; i += Long.BYTES) {
            bytes.putLong(offset + i, 0);
        }
        for (; i < size; i++) {
            bytes.putByte(offset + i, (byte) 0);
        }
        return (T) this;
    }

    /** Copies the bytes of another structure of this kind, but for an open-ended array at its end. */
    @SuppressWarnings("unchecked")
    public final T copy(T source) {
        mutableBuffer().putBytes(offset, source.buffer(), source.offset(), size());
        return (T) this;
    }

    public final DirectBuffer buffer() {
        return buffer;
    }

    /** The buffer, which must be mutable. */
    public final MutableDirectBuffer mutableBuffer() {
        return (MutableDirectBuffer) buffer;
    }

    public final int offset() {
        return offset;
    }

    /** The size in bytes, without an open-ended array at the end. */
    public abstract int size();

    /** The descriptor of this structure. */
    public abstract Structure structure();

    @Override
    public String toString() {
        return structure().name() + "{" + structure().summary(buffer, offset) + "}";
    }

    protected final int dword(int at) {
        return buffer.getInt(offset + at, ByteOrder.BIG_ENDIAN);
    }

    protected final void dword(int at, int value) {
        mutableBuffer().putInt(offset + at, value, ByteOrder.BIG_ENDIAN);
    }

    protected final long qword(int at) {
        return buffer.getLong(offset + at, ByteOrder.BIG_ENDIAN);
    }

    protected final void qword(int at, long value) {
        mutableBuffer().putLong(offset + at, value, ByteOrder.BIG_ENDIAN);
    }

    /** The upper half of a dword whose lower half lies past the structure's end. */
    protected final int halfDword(int at) {
        return buffer.getShort(offset + at, ByteOrder.BIG_ENDIAN) << Short.SIZE;
    }

    protected final void halfDword(int at, int value) {
        mutableBuffer().putShort(offset + at, (short) (value >>> Short.SIZE), ByteOrder.BIG_ENDIAN);
    }

    protected final IllegalArgumentException tooWide(String field, long value, int bits) {
        return Field.tooWide(structure().name() + "." + field, value, bits);
    }
}
