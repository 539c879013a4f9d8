package org.hcaemu.kit.storm;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import org.agrona.MutableDirectBuffer;
import org.agrona.collections.LongArrayList;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandOpcode;

/** Spoils fields and bytes, with values that are apt to mean something: limits, neighbours, and live numbers. */
final class Mangler {
    /** The fields by which a driver gives the device memory. */
    private static final Pattern GIVES_MEMORY =
            Pattern.compile("page|pg_sz|dbr_addr|access_mode|rlky|umem|umr_en|mtt|resize_field");

    private static final int REMEMBERED = 128;

    final SplittableRandom random;
    private final boolean fenced;
    private final LongArrayList known = new LongArrayList();
    private final Map<Structure, List<Field>> scalars = new HashMap<>();

    /** Where the storm is fenced, the fields that give memory are left alone. */
    Mangler(long seed, boolean fenced) {
        random = new SplittableRandom(seed);
        this.fenced = fenced;
        known.addLong(0);
    }

    void learn(long value) {
        if (known.size() < REMEMBERED) {
            known.addLong(value);
        } else {
            known.setLong(random.nextInt(REMEMBERED), value);
        }
    }

    boolean oneIn(int odds) {
        return random.nextInt(odds) == 0;
    }

    <T> T oneOf(List<T> values) {
        return values.get(random.nextInt(values.size()));
    }

    /** A value of this many bits, to take the place of another. */
    long near(long old, int bits) {
        long value =
                switch (random.nextInt(8)) {
                    case 0 -> 0;
                    case 1 -> -1 - random.nextInt(2);
                    case 2 -> old + random.nextInt(-4, 5);
                    case 3 -> old ^ 1L << random.nextInt(bits);
                    case 4 -> (1L << random.nextInt(bits)) + random.nextInt(-1, 2);
                    case 5 -> random.nextLong();
                    default -> known.getLong(random.nextInt(known.size()));
                };
        return value & -1L >>> (Long.SIZE - bits);
    }

    /** The fields that may be spoilt. A command's opcode is not among them. */
    List<Field> fieldsOf(Structure structure) {
        return scalars.computeIfAbsent(structure, s -> s.flatFields().stream()
                .filter(field -> field.isScalar()
                        && !(fenced && GIVES_MEMORY.matcher(field.name()).find()))
                .filter(field -> !CommandOpcode.enumeration().equals(field.enumeration()))
                .toList());
    }

    void spoil(Structure structure, MutableDirectBuffer buffer, int offset, int count) {
        for (int i = 0; i < count; i++) {
            Field field = oneOf(fieldsOf(structure));
            if (offset * Byte.SIZE + field.bitOffset() + field.bitWidth() <= buffer.capacity() * Byte.SIZE) {
                field.set(buffer, offset, near(field.get(buffer, offset), field.bitWidth()));
            }
        }
    }

    void spoil(Flyweight<?> structure, int count) {
        spoil(structure.structure(), structure.mutableBuffer(), structure.offset(), count);
    }

    /** Changes some bytes, dwords or qwords from an offset on. */
    byte[] scribble(byte[] bytes, int from, int count) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        for (int i = 0; i < count && bytes.length - from >= Long.BYTES; i++) {
            int at = random.nextInt(from, bytes.length - Long.BYTES + 1);
            switch (random.nextInt(3)) {
                case 0 -> buffer.put(at, (byte) near(buffer.get(at), Byte.SIZE));
                case 1 ->
                    buffer.putInt(at & -Integer.BYTES, (int) near(buffer.getInt(at & -Integer.BYTES), Integer.SIZE));
                default -> buffer.putLong(at & -Long.BYTES, near(buffer.getLong(at & -Long.BYTES), Long.SIZE));
            }
        }
        return bytes;
    }

    byte[] garbage(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
