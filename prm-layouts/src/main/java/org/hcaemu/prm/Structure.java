package org.hcaemu.prm;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The descriptor of a PRM structure, which decoders, diagrams and generators walk. */
public final class Structure {
    private final String name;
    private final @Nullable String linuxName;
    private final String topic;
    private final int size;
    private final String description;
    private final List<Field> fields;

    /** For generated code. */
    public Structure(
            String name, @Nullable String linuxName, String topic, int size, String description, List<Field> fields) {
        this.name = name;
        this.linuxName = linuxName;
        this.topic = topic;
        this.size = size;
        this.description = description;
        this.fields = List.copyOf(fields);
    }

    public String name() {
        return name;
    }

    /** The name in Linux's headers, less {@code mlx5_ifc_} or {@code mlx5_}, if it has one there. */
    public @Nullable String linuxName() {
        return linuxName;
    }

    /** The PRM's chapter, which is also the flyweight's package. */
    public String topic() {
        return topic;
    }

    /** The size in bytes, without an open-ended array at the end. */
    public int size() {
        return size;
    }

    public String description() {
        return description;
    }

    /** The fields, in the order of their offsets. Fields that share bits are alternatives. */
    public List<Field> fields() {
        return fields;
    }

    /** The fields, with the members of each nested structure in its place, named {@code outer.inner}. */
    public List<Field> flatFields() {
        List<Field> flat = new ArrayList<>();
        for (Field field : fields) {
            Structure nested = field.nested();
            if (nested == null || field.count() != 1) {
                flat.add(field);
            } else {
                for (Field member : nested.flatFields()) {
                    flat.add(member.within(field));
                }
            }
        }
        return flat;
    }

    /** Finds one of the {@link #flatFields()} by its name, in any letter case. */
    public @Nullable Field field(String fieldName) {
        for (Field field : flatFields()) {
            if (field.name().equalsIgnoreCase(fieldName)) {
                return field;
            }
        }
        return null;
    }

    /** The scalars that are not zero, as {@code name=value} on one line. Those past the buffer's end are left out. */
    public String summary(DirectBuffer buffer, int offset) {
        StringJoiner line = new StringJoiner(" ");
        long bits = (buffer.capacity() - (long) offset) * Byte.SIZE;
        for (Field field : flatFields()) {
            if (field.isScalar() && field.bitOffset() + field.bitWidth() <= bits) {
                long value = field.get(buffer, offset);
                if (value != 0) {
                    line.add(field.name() + "=" + field.format(value));
                }
            }
        }
        return line.toString();
    }

    /** The PRM's picture of this structure in ASCII: a row of 32 bits for each dword. */
    public String diagram() {
        return BitDiagram.draw(this);
    }

    @Override
    public String toString() {
        return name;
    }
}
