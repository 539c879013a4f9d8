package org.hcaemu.device.fields;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.hcaemu.bus.Memory;
import org.hcaemu.device.Adapter;
import org.hcaemu.device.command.CommandQueue;
import org.hcaemu.kit.bus.TestedDevice;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Trace;

/**
 * Two hashes of all that an adapter holds, found by reflection. Stored contexts are hashed apart from the rest, as a
 * field that is only copied along with its context has had no effect yet.
 */
final class Fingerprint {
    /** The host, and the copy of the last command. */
    private static final List<Class<?>> LEFT_OUT =
            List.of(Memory.class, TestedDevice.class, Trace.class, CommandQueue.class, Structure.class);

    private static final ClassValue<Boolean> IS_LEFT_OUT = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return LEFT_OUT.stream().anyMatch(other -> other.isAssignableFrom(type));
        }
    };

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            return Stream.<Class<?>>iterate(type, each -> !isJdk(each), Class::getSuperclass)
                    .flatMap(each -> Arrays.stream(each.getDeclaredFields()))
                    .filter(field -> !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible())
                    .toList();
        }
    };

    long state;
    long contexts;

    private final Map<Object, Integer> seen = new IdentityHashMap<>();

    Fingerprint(Adapter adapter) {
        add(adapter);
    }

    static long mix(long hash, long value) {
        return Long.rotateLeft((hash ^ value) * 0x9e37_79b9_7f4a_7c15L, 29) + 1;
    }

    private static boolean isJdk(Class<?> type) {
        return type.getName().startsWith("java.");
    }

    private void add(Object value) {
        if (value instanceof Number number) {
            state = mix(state, number.longValue());
        } else if (value == null) {
            state++;
        } else if (value instanceof Boolean || value instanceof Enum) {
            state = mix(state, String.valueOf(value).hashCode());
        } else if (seen.containsKey(value)) {
            state = mix(state, seen.get(value));
        } else if (!IS_LEFT_OUT.get(value.getClass())) {
            seen.put(value, seen.size());
            addInsides(value);
        }
    }

    private void addInsides(Object value) {
        if (value instanceof Flyweight<?> context) {
            boolean wrapped = context.buffer().capacity() >= context.offset() + context.size();
            contexts = mix(contexts, wrapped ? Arrays.hashCode(Flyweights.bytes(context)) : 0);
        } else if (value instanceof Bytes context) {
            contexts = mix(contexts, context.hashCode());
        } else if (value instanceof DirectBuffer buffer) {
            state = mix(state, buffer.hashCode());
        } else if (value instanceof byte[] bytes) {
            state = mix(state, Arrays.hashCode(bytes));
        } else if (value instanceof int[] numbers) {
            state = mix(state, Arrays.hashCode(numbers));
        } else if (value instanceof Object[] elements) {
            Arrays.asList(elements).forEach(this::add);
        } else if (value.getClass().isArray()) {
            IntStream.range(0, Array.getLength(value)).forEach(i -> add(Array.get(value, i)));
        } else if (value instanceof Map<?, ?> map && isJdk(map.getClass())) {
            map.keySet().forEach(this::add);
            map.values().forEach(this::add);
        } else if (value instanceof Collection<?> all && isJdk(all.getClass())) {
            all.forEach(this::add);
        } else {
            FIELDS.get(value.getClass()).forEach(field -> add(read(field, value)));
        }
    }

    private static Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new LinkageError(field.toString(), e);
        }
    }
}
