package org.hcaemu.cli.layout;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;

/** Layouts as a Rust module: constants of the type {@code Field}, which reads and writes their bits. */
final class LayoutRust {
    private LayoutRust() {}

    static String of(List<Structure> structures, List<Enumeration> enumerations) throws IOException {
        StringBuilder text = new StringBuilder();
        try (InputStream preface = Objects.requireNonNull(LayoutRust.class.getResourceAsStream("field.rs"))) {
            text.append(new String(preface.readAllBytes(), StandardCharsets.UTF_8));
        }
        structures.forEach(structure -> text.append('\n').append(module(structure)));
        text.append("\n/// The named values of fields.\npub mod values {");
        enumerations.forEach(
                enumeration -> text.append('\n').append(module(enumeration).indent(4)));
        return text.append("}\n").toString();
    }

    private static String module(Structure structure) {
        StringBuilder items = new StringBuilder(
                "pub const SIZE_IN_BYTES: usize = 0x" + Integer.toHexString(structure.size()) + ";\n");
        for (Field field : structure.fields()) {
            String value = "super::Field { bit_offset: %s, bit_width: %s, count: %s }"
                    .formatted(field.bitOffset(), field.bitWidth(), field.count());
            items.append(constant(field.name(), field.description(), "super::Field", value));
        }
        return module(structure.name(), structure.description(), items);
    }

    private static String module(Enumeration enumeration) {
        StringBuilder items = new StringBuilder();
        for (Enumeration.Value value : enumeration.values()) {
            items.append(constant(value.name(), value.description(), "u64", "0x" + Long.toHexString(value.number())));
        }
        return module(enumeration.name(), enumeration.description(), items);
    }

    private static String module(String name, String description, CharSequence items) {
        return "/// " + description + "\npub mod " + name + " {\n"
                + items.toString().indent(4) + "}\n";
    }

    /** A name such as 2ERR_QP gets an underscore before its digit. */
    private static String constant(String name, String description, String type, String value) {
        String identifier = (Character.isDigit(name.charAt(0)) ? "_" : "") + name.toUpperCase(Locale.ROOT);
        return "/// " + description + "\npub const " + identifier + ": " + type + " = " + value + ";\n";
    }
}
