package org.hcaemu.cli.scenario;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.LongSupplier;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;

/** Values for fields of a layout, by name, to be written or expected. */
public final class FieldValues {
    /** The last element of an open-ended array that can be named. */
    private static final int MAX_INDEX = 4095;

    private record Setting(Field field, Bounds bounds) {}

    private final List<Setting> settings = new ArrayList<>();

    private final boolean areExpected;

    private FieldValues(boolean areExpected) {
        this.areExpected = areExpected;
    }

    /** Reads a mapping from fields to values. A nested structure takes a mapping, and an array a list. */
    public static FieldValues of(YamlNode node, Structure layout, Scope scope) {
        return new FieldValues(false).addAll(node, layout, "", scope);
    }

    /** As {@link #of}, for values that are expected: those may also be ranges. */
    public static FieldValues expected(YamlNode node, Structure layout, Scope scope) {
        return new FieldValues(true).addAll(node, layout, "", scope);
    }

    /** The values that are expected under a key, or none if the key is absent. */
    public static FieldValues expected(Keys keys, String key, Structure layout, Scope scope) {
        return expected(Expectations.optional(keys, key), layout, scope);
    }

    /** The layout that a node names. */
    public static Structure layout(YamlNode name) {
        Structure layout = Layouts.find(name.word());
        if (layout == null) {
            throw name.unknown(
                    "layout", Layouts.all().stream().map(Structure::name).toList());
        }
        return layout;
    }

    /** The field that a path such as {@code cq_context.page_offset} or {@code pas[1]} names. */
    public static Field field(YamlNode path, Structure layout) {
        Structure within = layout;
        StringBuilder name = new StringBuilder();
        int bitOffset = 0;
        Field field = null;
        for (String part : path.word().split("\\.", -1)) {
            if (within == null) {
                throw path.error(name + " has no fields");
            }
            field = member(YamlNode.scalar(path.place(), part), within);
            name.append(name.isEmpty() ? "" : ".").append(field.name());
            bitOffset += field.bitOffset();
            within = field.count() == 1 ? field.nested() : null;
        }
        Field last = Objects.requireNonNull(field);
        return new Field(
                name.toString(), bitOffset, last.bitWidth(), last.count(), last.nested(), last.enumeration(), "");
    }

    /** As {@link #field}, for a field that is one number. */
    public static Field scalar(YamlNode path, Structure layout) {
        Field field = field(path, layout);
        if (!field.isScalar()) {
            throw path.error(field.name() + " is not a single number; name one of its parts");
        }
        return field;
    }

    private static Field member(YamlNode part, Structure layout) {
        String word = part.text();
        int bracket = word.endsWith("]") ? word.indexOf('[') : -1;
        String name = bracket < 0 ? word : word.substring(0, bracket);
        for (Field field : layout.fields()) {
            if (field.name().equalsIgnoreCase(name)) {
                if (bracket < 0) {
                    return field;
                }
                YamlNode index = YamlNode.scalar(part.place(), word.substring(bracket + 1, word.length() - 1));
                return field.element((int) Quantities.number(index, 0, lastIndex(field)));
            }
        }
        for (Field field : layout.flatFields()) {
            if (field.name().endsWith("." + name)) {
                throw part.error("unknown field '" + name + "' of " + layout + "; did you mean '" + field + "'?");
            }
        }
        throw YamlNode.scalar(part.place(), name)
                .unknown(
                        layout + " field",
                        layout.fields().stream().map(Field::name).toList());
    }

    private static int lastIndex(Field array) {
        return array.count() == Field.OPEN_ENDED ? MAX_INDEX : array.count() - 1;
    }

    private FieldValues addAll(YamlNode node, Structure layout, String prefix, Scope scope) {
        for (YamlNode.Entry entry : node.entries()) {
            add(YamlNode.scalar(entry.key().place(), prefix + entry.key().text()), entry.value(), layout, scope);
        }
        return this;
    }

    private void add(YamlNode path, YamlNode value, Structure layout, Scope scope) {
        Field field = field(path, layout);
        int before = settings.size();
        if (field.isScalar()) {
            boolean range = areExpected && value.isMapping();
            settings.add(new Setting(
                    field,
                    range ? Bounds.of(value, maxOf(field), scope) : Bounds.exactly(valueOf(value, field, scope))));
        } else if (field.count() == 1) {
            addAll(value, layout, field.name() + ".", scope);
        } else if (value.isScalar() && field.nested() == null && field.bitWidth() == Byte.SIZE) {
            byte[] bytes = Quantities.hex(value);
            requireRoom(value, field, bytes.length);
            for (int i = 0; i < bytes.length; i++) {
                settings.add(new Setting(field.element(i), Bounds.exactly(Expression.constant(bytes[i] & 0xff))));
            }
        } else {
            List<YamlNode> items = value.items();
            requireRoom(value, field, items.size());
            for (int i = 0; i < items.size(); i++) {
                add(YamlNode.scalar(path.place(), field.name() + "[" + i + "]"), items.get(i), layout, scope);
            }
        }
        if (areExpected && settings.size() == before) {
            throw Expectations.refusal(value, "'" + field + "' is empty");
        }
    }

    private static void requireRoom(YamlNode value, Field array, int elements) {
        if (elements - 1 > lastIndex(array)) {
            throw value.error(array + " holds at most " + (lastIndex(array) + 1) + " elements, not " + elements);
        }
    }

    /** A value that fits a field: a number, true or false for one bit, or a name from the field's enumeration. */
    public static LongSupplier valueOf(YamlNode node, Field field, Scope scope) {
        String word = node.word();
        Enumeration names = field.enumeration();

        boolean isWord = !word.isEmpty() && Character.isLetter(word.charAt(0)) && word.indexOf('(') < 0;
        if (names != null && (isWord || names.find(word) != null)) {
            return Expression.constant(Integer.toUnsignedLong(named(node, names)));
        }
        if (isWord && field.bitWidth() == 1) {
            return Expression.constant(node.flag() ? 1 : 0);
        }
        return Expression.of(node, scope, maxOf(field));
    }

    private static long maxOf(Field field) {
        return -1L >>> (Long.SIZE - field.bitWidth());
    }

    /** The number of the enumeration's value that a node names. */
    public static int named(YamlNode node, Enumeration names) {
        Enumeration.Value value = names.find(node.word());
        if (value == null) {
            throw node.unknown(
                    names.name(),
                    names.values().stream()
                            .map(v -> YamlNode.normalise(v.name()))
                            .toList());
        }
        return (int) value.number();
    }

    /** The bytes from the structure's start to the end of the last of these fields. */
    public int extent() {
        int extent = 0;
        for (Setting setting : settings) {
            extent = Math.max(extent, extentOf(setting.field()));
        }
        return extent;
    }

    public static int extentOf(Field field) {
        return (field.bitOffset() + field.bitWidth() + Byte.SIZE - 1) / Byte.SIZE;
    }

    public void writeTo(MutableDirectBuffer buffer, int offset) {
        for (Setting setting : settings) {
            setting.field().set(buffer, offset, setting.bounds().least().getAsLong());
        }
    }

    public void writeTo(Flyweight<?> structure) {
        writeTo(structure.mutableBuffer(), structure.offset());
    }

    /** Fails the step, with every difference, unless the structure holds these values. */
    public void expectIn(DirectBuffer buffer, int offset, String what) {
        StringJoiner differences = new StringJoiner("; ");
        for (Setting setting : settings) {
            Field field = setting.field();
            if (offset + extentOf(field) > buffer.capacity()) {
                differences.add(field + " lies past the end");
            } else if (!setting.bounds().allow(field.get(buffer, offset))) {
                differences.add(field + setting.bounds().complaint(field.get(buffer, offset), field::format));
            }
        }
        if (differences.length() > 0) {
            throw new StepFailure(what + ": " + differences);
        }
    }
}
