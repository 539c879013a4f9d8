package org.hcaemu.kit.rig;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;

/** Moves between structures and arrays of bytes. */
public final class Flyweights {
    private static final Map<Structure, Map<String, Field>> FIELDS = new ConcurrentHashMap<>();

    private Flyweights() {}

    public static byte[] bytes(Flyweight<?> structure) {
        return bytes(structure.buffer(), structure.offset(), structure.size());
    }

    public static byte[] bytes(DirectBuffer buffer, int offset, int length) {
        byte[] bytes = new byte[length];
        buffer.getBytes(offset, bytes);
        return bytes;
    }

    public static <T extends Flyweight<T>> T over(byte[] bytes, T structure) {
        return structure.wrap(new UnsafeBuffer(bytes), 0);
    }

    public static byte[] join(byte[] first, byte[] second) {
        byte[] all = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, all, first.length, second.length);
        return all;
    }

    /** Big-endian qwords, as a list of pages is. */
    public static byte[] qwords(long... values) {
        ByteBuffer buffer = ByteBuffer.allocate(values.length * Long.BYTES);
        buffer.asLongBuffer().put(values);
        return buffer.array();
    }

    public static Field field(Structure structure, String name) {
        return FIELDS.computeIfAbsent(structure, s -> new ConcurrentHashMap<>())
                .computeIfAbsent(name, n -> Objects.requireNonNull(structure.field(n), n));
    }

    public static long get(Flyweight<?> structure, String name) {
        return field(structure.structure(), name).get(structure.buffer(), structure.offset());
    }

    public static void set(Flyweight<?> structure, String name, long value) {
        field(structure.structure(), name).set(structure.mutableBuffer(), structure.offset(), value);
    }
}
