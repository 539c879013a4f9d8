package org.hcaemu.prm;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.UnsafeApi;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A typed view of a structure's big-endian bytes in a buffer. It holds no data, and can be wrapped again and again. If
 * the buffer itself is wrapped around other bytes, the flyweight must be wrapped again too.
 *
 * @param <T> the flyweight's own class, so that calls chain
 */
public abstract class Flyweight<T extends Flyweight<T>> {
    static {
        JvmFlag.require();
    }

    private static final DirectBuffer NOTHING = new UnsafeBuffer(0L, 0);
    private static final boolean SWAP = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;

    private DirectBuffer buffer = NOTHING;
    private int offset;

    // If the whole structure lies in an array, wrap() has checked its bounds once and for all. A field is then one
    // load, which the compiler can merge with its neighbours'; through the buffer it is a dozen instructions.
    private byte @Nullable [] array;
    private long base;

    protected Flyweight() {}

    /** Views the structure that starts at {@code offset}. Setters work if the buffer is mutable. */
    @SuppressWarnings("unchecked")
    public final T wrap(DirectBuffer buffer, int offset) {
        byte[] bytes = null;
        if (buffer instanceof UnsafeBuffer unsafe && offset >= 0 && offset <= unsafe.capacity() - size()) {
            bytes = unsafe.byteArray();
            base = unsafe.addressOffset() + offset;
        }
        // A store of a reference costs the collector's barrier.
        if (this.buffer != buffer || array != bytes) {
            this.buffer = buffer;
            array = bytes;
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
    public T clear() {
        mutableBuffer().setMemory(offset, size(), (byte) 0);
        return (T) this;
    }

    /** The XOR of the structure's bytes, of which signatures are made. */
    public int xor() {
        int sum = 0;
        for (int i = 0; i < size(); i++) {
            sum ^= buffer.getByte(offset + i);
        }
        return sum & 0xff;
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

    /** For generated code, which keeps {@code at} within {@link #size()}; so do the methods below. */
    protected final int dword(int at) {
        byte[] bytes = array;
        if (bytes == null) {
            return buffer.getInt(offset + at, ByteOrder.BIG_ENDIAN);
        }
        int value = UnsafeApi.getInt(bytes, base + at);
        return SWAP ? Integer.reverseBytes(value) : value;
    }

    protected final void dword(int at, int value) {
        byte[] bytes = array;
        if (bytes == null) {
            mutableBuffer().putInt(offset + at, value, ByteOrder.BIG_ENDIAN);
        } else {
            UnsafeApi.putInt(bytes, base + at, SWAP ? Integer.reverseBytes(value) : value);
        }
    }

    protected final long qword(int at) {
        byte[] bytes = array;
        if (bytes == null) {
            return buffer.getLong(offset + at, ByteOrder.BIG_ENDIAN);
        }
        long value = UnsafeApi.getLong(bytes, base + at);
        return SWAP ? Long.reverseBytes(value) : value;
    }

    protected final void qword(int at, long value) {
        byte[] bytes = array;
        if (bytes == null) {
            mutableBuffer().putLong(offset + at, value, ByteOrder.BIG_ENDIAN);
        } else {
            UnsafeApi.putLong(bytes, base + at, SWAP ? Long.reverseBytes(value) : value);
        }
    }

    /** An element of an open-ended array, which lies past {@link #size()}. */
    protected final int dwordElement(int at) {
        return buffer.getInt(offset + at, ByteOrder.BIG_ENDIAN);
    }

    protected final void dwordElement(int at, int value) {
        mutableBuffer().putInt(offset + at, value, ByteOrder.BIG_ENDIAN);
    }

    protected final long qwordElement(int at) {
        return buffer.getLong(offset + at, ByteOrder.BIG_ENDIAN);
    }

    protected final void qwordElement(int at, long value) {
        mutableBuffer().putLong(offset + at, value, ByteOrder.BIG_ENDIAN);
    }

    /** The XOR of a number's bytes. */
    protected static int fold(long value) {
        long sum = value ^ (value >>> 32);
        sum ^= sum >>> 16;
        return (int) (sum ^ (sum >>> 8)) & 0xff;
    }

    /** The upper half of a dword whose lower half lies past the structure's end. */
    protected final int halfDword(int at) {
        return buffer.getShort(offset + at, ByteOrder.BIG_ENDIAN) << Short.SIZE;
    }

    protected final void halfDword(int at, int value) {
        mutableBuffer().putShort(offset + at, (short) (value >>> Short.SIZE), ByteOrder.BIG_ENDIAN);
    }

    protected static IllegalArgumentException tooWide(String field, long value, int bits) {
        return Field.tooWide(field, value, bits);
    }
}
