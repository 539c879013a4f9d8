package org.hcaemu.prm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.agrona.concurrent.UnsafeBuffer;

/** Holds each generated accessor against a bit-by-bit model of its field, in every structure. */
class FlyweightProperties {
    private static final int MARGIN = 16;

    private record Accessors(Structure structure, Field field, Class<?> type, Method getter, Method setter) {}

    private static final List<Accessors> ALL = findAll();

    /** The static methods that place a field in its word, by class and name. */
    private static final Map<String, Method> BY_WORD = Layouts.all().stream()
            .flatMap(structure -> Arrays.stream(flyweightOf(structure).getDeclaredMethods()))
            .filter(method ->
                    Modifier.isStatic(method.getModifiers()) && method.getName().endsWith("Word"))
            .collect(Collectors.toMap(method -> method.getDeclaringClass().getName() + "." + method.getName(), m -> m));

    private static List<Accessors> findAll() {
        List<Accessors> all = new ArrayList<>();
        for (Structure structure : Layouts.all()) {
            Class<?> type = flyweightOf(structure);
            Map<String, Method> setters = new HashMap<>();
            for (Method method : type.getDeclaredMethods()) {
                if (method.getReturnType() == type && method.getParameterCount() > 0) {
                    setters.put(plain(method.getName()), method);
                }
            }
            for (Field field : structure.fields()) {
                if (field.nested() == null && (field.isScalar() || field.bitWidth() > Byte.SIZE)) {
                    Method setter =
                            setters.getOrDefault(plain(field.name()), setters.get(plain(field.name()) + "field"));
                    all.add(new Accessors(structure, field, type, getterOf(type, setter), setter));
                }
            }
        }
        return all;
    }

    private static String plain(String name) {
        return name.replace("_", "").toLowerCase(Locale.ROOT);
    }

    private static Class<?> flyweightOf(Structure structure) {
        String name = Pattern.compile("(?<![0-9])_(.)|_([a-z])|^(.)")
                .matcher(structure.name())
                .replaceAll(match -> match.group().replace("_", "").toUpperCase(Locale.ROOT));
        try {
            return Class.forName("org.hcaemu.prm." + structure.topic() + "." + name);
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    private static Method getterOf(Class<?> type, Method setter) {
        try {
            return type.getMethod(
                    setter.getName(), Arrays.copyOf(setter.getParameterTypes(), setter.getParameterCount() - 1));
        } catch (NoSuchMethodException e) {
            throw new AssertionError(e);
        }
    }

    @Property(tries = 20, seed = "1", shrinking = ShrinkingMode.OFF)
    void aFieldRoundTripsAndDisturbsNoOtherBit(@ForAll long seed) throws ReflectiveOperationException {
        Random random = new Random(seed);
        for (Accessors accessors : ALL) {
            Field field = accessors.field();
            int index = field.isScalar() ? 0 : random.nextInt(field.count() == Field.OPEN_ENDED ? 2 : field.count());
            long value = random.nextLong() >>> (Long.SIZE - field.bitWidth());
            byte[] bytes = new byte[accessors.structure().size() + 3 * MARGIN];
            random.nextBytes(bytes);
            byte[] expected = bytes.clone();
            byte[] byDescriptor = bytes.clone();
            for (int i = 0; i < field.bitWidth(); i++) {
                int bit = MARGIN * Byte.SIZE + field.bitOffset() + (index + 1) * field.bitWidth() - 1 - i;
                int mask = 0x80 >>> (bit % 8);
                expected[bit / 8] =
                        (byte) ((value >>> i & 1) == 1 ? expected[bit / 8] | mask : expected[bit / 8] & ~mask);
            }

            Object flyweight = wrap(accessors, bytes);
            set(accessors, flyweight, index, value);
            field.element(index).set(new UnsafeBuffer(byDescriptor), MARGIN, value);

            if (!Arrays.equals(bytes, expected)
                    || !Arrays.equals(byDescriptor, expected)
                    || get(accessors, flyweight, index) != value
                    || field.element(index).get(new UnsafeBuffer(expected), MARGIN) != value) {
                throw new AssertionError(accessors.structure() + "." + field + " with 0x" + Long.toHexString(value));
            }
        }
    }

    @Property(tries = 20, seed = "1", shrinking = ShrinkingMode.OFF)
    void aFieldHasTheSamePlaceInItsWordAsInItsStructure(@ForAll long seed) throws ReflectiveOperationException {
        int checked = 0;
        for (Accessors accessors : ALL) {
            Method place = BY_WORD.get(
                    accessors.type().getName() + "." + accessors.setter().getName() + "Word");
            if (place != null) {
                Field field = accessors.field();
                UnsafeBuffer bytes =
                        new UnsafeBuffer(new byte[accessors.structure().size() + 3 * MARGIN]);
                new Random(seed).nextBytes(bytes.byteArray());
                Object value = accessors.getter().invoke(wrap(accessors, bytes.byteArray()));
                Method take = accessors.type().getMethod(accessors.getter().getName() + "In", place.getReturnType());
                assertThat(take.invoke(null, wordOf(field, bytes, place))).isEqualTo(value);

                bytes.setMemory(0, bytes.capacity(), (byte) 0);
                accessors.setter().invoke(wrap(accessors, bytes.byteArray()), value);
                assertThat(place.invoke(null, value)).isEqualTo(wordOf(field, bytes, place));
                checked++;
            }
        }
        assertThat(checked).isPositive().isEqualTo(BY_WORD.size());
    }

    private static Object wordOf(Field field, UnsafeBuffer bytes, Method place) {
        int at = MARGIN + field.bitOffset() / Integer.SIZE * Integer.BYTES;
        return place.getReturnType() == long.class
                ? (Object) bytes.getLong(at, ByteOrder.BIG_ENDIAN)
                : (Object) bytes.getInt(at, ByteOrder.BIG_ENDIAN);
    }

    @Example
    void aValueThatIsTooWideIsRefusedAndChangesNothing() throws ReflectiveOperationException {
        int refused = 0;
        for (Accessors accessors : ALL) {
            Class<?> type = accessors.getter().getReturnType();
            int width = accessors.field().bitWidth();
            if (type != boolean.class && width < (type == long.class ? Long.SIZE : Integer.SIZE)) {
                byte[] bytes = new byte[accessors.structure().size() + 3 * MARGIN];
                Object flyweight = wrap(accessors, bytes);
                assertThatThrownBy(() -> set(accessors, flyweight, 0, 1L << width))
                        .cause()
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining(accessors.field().name());
                assertThat(bytes).isEqualTo(new byte[bytes.length]);
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(500);
    }

    private static Object wrap(Accessors accessors, byte[] bytes) throws ReflectiveOperationException {
        return ((Flyweight<?>) accessors.type().getConstructor().newInstance()).wrap(new UnsafeBuffer(bytes), MARGIN);
    }

    private static void set(Accessors accessors, Object flyweight, int index, long value)
            throws ReflectiveOperationException {
        Class<?> type = accessors.getter().getReturnType();
        Object argument =
                type == boolean.class ? (Object) (value != 0) : type == int.class ? (Object) (int) value : value;
        accessors
                .setter()
                .invoke(
                        flyweight,
                        accessors.field().isScalar() ? new Object[] {argument} : new Object[] {index, argument});
    }

    private static long get(Accessors accessors, Object flyweight, int index) throws ReflectiveOperationException {
        Object value = accessors
                .getter()
                .invoke(flyweight, accessors.field().isScalar() ? new Object[0] : new Object[] {index});
        if (value instanceof Boolean flag) {
            return flag ? 1 : 0;
        }
        return value instanceof Integer number ? Integer.toUnsignedLong(number) : (Long) value;
    }
}
