package org.hcaemu.cli.report;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.jspecify.annotations.Nullable;

/** A number or a run of bytes, as read from a structure. Nested structures and other arrays are taken apart. */
public record FieldValue(Field field, long number, @Nullable Bytes bytes) {
    /** The widest number that every JSON reader keeps exact. */
    public static final int JSON_BITS = 53;

    /** The values of all the fields that lie within the part's bytes, in the order of their offsets. */
    public static List<FieldValue> of(Event.Part part) {
        List<FieldValue> values = new ArrayList<>();
        DirectBuffer buffer = part.bytes().buffer();
        for (Field leaf : leaves(part.structure(), buffer.capacity())) {
            values.add(
                    leaf.isScalar()
                            ? new FieldValue(leaf, leaf.get(buffer, 0), null)
                            : new FieldValue(leaf, 0, part.bytes().slice(leaf.bitOffset() / Byte.SIZE, leaf.count())));
        }
        return values;
    }

    /** The scalars and byte arrays of a structure of this length, named as in {@code list[2].key}. */
    public static List<Field> leaves(Structure structure, int length) {
        List<Field> leaves = new ArrayList<>();
        collect(structure, "", 0, length * Byte.SIZE, leaves);
        return leaves;
    }

    private static void collect(Structure structure, String prefix, int base, int end, List<Field> leaves) {
        for (Field field : structure.fields()) {
            int start = base + field.bitOffset();
            int room = Math.max(0, end - start) / field.bitWidth();
            int count = field.count() == Field.OPEN_ENDED ? room : field.count();
            String name = prefix + field.name();
            Structure nested = field.nested();
            if (isByteArray(field)) {
                if (Math.min(count, room) > 0) {
                    leaves.add(leaf(field, name, start, Math.min(count, room)));
                }
                continue;
            }
            for (int i = 0; i < count; i++) {
                String element = field.count() == 1 ? name : name + "[" + i + "]";
                int at = start + i * field.bitWidth();
                if (nested != null && at < end) {
                    collect(nested, element + ".", at, end, leaves);
                } else if (i < room) {
                    leaves.add(leaf(field, element, at, 1));
                }
            }
        }
    }

    private static boolean isByteArray(Field field) {
        return field.count() != 1
                && field.nested() == null
                && field.bitWidth() == Byte.SIZE
                && field.enumeration() == null;
    }

    private static Field leaf(Field field, String name, int bitOffset, int count) {
        return new Field(name, bitOffset, field.bitWidth(), count, null, field.enumeration(), field.description());
    }

    public String name() {
        return field.name();
    }

    public boolean isZero() {
        return bytes == null ? number == 0 : bytes.equals(Bytes.copyOf(new byte[bytes.length()]));
    }

    /** The value's name if it has one, else the number or the bytes. */
    public String text() {
        return bytes == null ? field.format(number) : "0x" + bytes;
    }

    /** Writes the value as a JSON number, or as a {@code "0x…"} string if it is bytes or wider than 53 bits. */
    public void writeTo(JsonGenerator json) throws IOException {
        if (bytes != null || field.bitWidth() > JSON_BITS) {
            json.writeString("0x" + (bytes == null ? Long.toHexString(number) : bytes));
        } else {
            json.writeNumber(number);
        }
    }
}
