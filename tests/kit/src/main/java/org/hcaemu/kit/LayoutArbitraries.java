package org.hcaemu.kit;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;

/** Generates any structure of the PRM. Each shrinks towards zeros. */
public final class LayoutArbitraries {
    private LayoutArbitraries() {}

    /** Flyweights over bytes of their own, as in {@code of(CqContext::new)}. */
    public static <T extends Flyweight<T>> Arbitrary<T> of(Supplier<T> flyweight) {
        return bytesOf(flyweight.get().structure()).map(bytes -> Flyweights.over(bytes, flyweight.get()));
    }

    /** A structure's bytes. Reserved bits are zero, and a field with named values has one of them. */
    public static Arbitrary<byte[]> bytesOf(Structure structure) {
        List<Field> scalars = new ArrayList<>();
        List<Field> byteArrays = new ArrayList<>();
        structure.fields().forEach(field -> collect(field, 0, scalars, byteArrays));
        List<Arbitrary<Consumer<MutableDirectBuffer>>> writers = new ArrayList<>();
        byteArrays.forEach(field -> writers.add(Arbitraries.bytes()
                .array(byte[].class)
                .ofSize(field.count())
                .map(bytes -> buffer -> buffer.putBytes(field.bitOffset() / Byte.SIZE, bytes))));
        // Where alternatives share bits, the first is written last.
        Collections.reverse(scalars);
        scalars.forEach(field -> writers.add(valuesOf(field).map(value -> buffer -> field.set(buffer, 0, value))));
        if (writers.isEmpty()) {
            return Arbitraries.create(() -> new byte[structure.size()]);
        }
        return Combinators.combine(writers)
                .as(all -> {
                    byte[] bytes = new byte[structure.size()];
                    all.forEach(writer -> writer.accept(new UnsafeBuffer(bytes)));
                    return bytes;
                })
                .withoutEdgeCases();
    }

    /** The values of one scalar field: its named ones if it has any, and else all that fit. */
    public static Arbitrary<Long> valuesOf(Field field) {
        Enumeration names = field.enumeration();
        long widest = -1L >>> (Long.SIZE - field.bitWidth());
        if (names != null) {
            return Arbitraries.of(names.values().stream()
                    .map(Enumeration.Value::number)
                    .filter(number -> (number & ~widest) == 0)
                    .toList());
        }
        return field.bitWidth() == Long.SIZE
                ? Arbitraries.longs()
                : Arbitraries.longs().between(0, widest);
    }

    private static void collect(Field member, int base, List<Field> scalars, List<Field> byteArrays) {
        Structure nested = member.nested();
        if (nested == null && member.count() > 1 && member.bitWidth() == Byte.SIZE) {
            byteArrays.add(placed(member, base + member.bitOffset(), member.count()));
            return;
        }
        for (int i = 0; i < member.count(); i++) {
            int offset = base + member.element(i).bitOffset();
            if (nested == null) {
                scalars.add(placed(member, offset, 1));
            } else {
                nested.fields().forEach(inner -> collect(inner, offset, scalars, byteArrays));
            }
        }
    }

    private static Field placed(Field field, int bitOffset, int count) {
        return new Field(field.name(), bitOffset, field.bitWidth(), count, null, field.enumeration(), "");
    }
}
