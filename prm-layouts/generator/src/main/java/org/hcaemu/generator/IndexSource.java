package org.hcaemu.generator;

import static org.hcaemu.generator.JavaText.javadoc;
import static org.hcaemu.generator.JavaText.literal;
import static org.hcaemu.generator.JavaText.qualified;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Structure;

/** The sources that list things: each enumeration's constants, and the index of all structures. */
final class IndexSource {
    private static final String ENUMERATION = """
            // Generated from the layout schema. Do not edit.
            package org.hcaemu.prm.%s;

            import org.hcaemu.prm.Enumeration;

            /** %s */
            public final class %s {
            %s
                private static final Enumeration ENUMERATION = new Enumeration(%s, %s, %s, java.util.List.of(
            %s));

                private %3$s() {}

                /** The descriptor of these values. */
                public static Enumeration enumeration() {
                    return ENUMERATION;
                }

                /** The value's name, or its number in hexadecimal if it has none. */
                public static String nameOf(long value) {
                    return ENUMERATION.nameOf(value);
                }
            }
            """;

    private static final String LAYOUTS = """
            // Generated from the layout schema. Do not edit.
            package org.hcaemu.prm;

            import java.util.List;
            import org.jspecify.annotations.Nullable;

            /** The index of all structures. A look-up loads only the structure that it finds. */
            public final class Layouts {
                private Layouts() {}

                /** Every structure, by topic. */
                public static List<Structure> all() {
                    return List.of(
            %s);
                }

                /** Every enumeration. */
                public static List<Enumeration> enumerations() {
                    return List.of(
            %s);
                }

                /** Finds a structure by its name or its Linux name, in any letter case. */
                public static @Nullable Structure find(String name) {
                    return switch (name.toLowerCase(java.util.Locale.ROOT)) {
            %s            default -> null;
                    };
                }

                /** The input of the command with this opcode, if the schema has it. */
                public static @Nullable Structure commandInput(int opcode) {
                    String stem = stem(opcode);
                    return stem == null ? null : find(stem.concat("_in"));
                }

                /** The output of the command with this opcode, if the schema has it. */
                public static @Nullable Structure commandOutput(int opcode) {
                    String stem = stem(opcode);
                    return stem == null ? null : find(stem.concat("_out"));
                }

                private static @Nullable String stem(int opcode) {
                    return switch (opcode) {
            %s            default -> null;
                    };
                }
            }
            """;

    private IndexSource() {}

    static String enumeration(String topic, Enumeration enumeration) {
        StringBuilder constants = new StringBuilder();
        StringJoiner values = new StringJoiner(",\n");
        for (Enumeration.Value value : enumeration.values()) {
            String suffix = value.number() >>> Integer.SIZE == 0 ? "" : "L";
            constants.append("    /** %s */\n    public static final %s %s = 0x%x%s;\n"
                    .formatted(
                            javadoc(value.description()),
                            suffix.isEmpty() ? "int" : "long",
                            JavaText.constantName(value.name()),
                            value.number(),
                            suffix));
            values.add("        new Enumeration.Value(%s, 0x%xL, %s)"
                    .formatted(literal(value.name()), value.number(), literal(value.description())));
        }
        return ENUMERATION.formatted(
                topic,
                javadoc(enumeration.description()),
                JavaText.className(enumeration.name()),
                constants,
                literal(enumeration.name()),
                literal(enumeration.linuxPrefix()),
                literal(enumeration.description()),
                values);
    }

    static String layouts(Schema schema) {
        List<Structure> structures =
                schema.layouts().stream().map(Schema.Layout::structure).toList();
        Map<String, Structure> byName = new LinkedHashMap<>();
        structures.forEach(structure -> byName.put(structure.name(), structure));
        StringJoiner all = new StringJoiner(",\n");
        for (Structure structure : structures) {
            all.add("            " + qualified(structure) + ".layout()");
            if (structure.linuxName() != null) {
                byName.putIfAbsent(structure.linuxName(), structure);
            }
        }
        StringJoiner enumerations = new StringJoiner(",\n");
        for (Enumeration values : schema.enumerations()) {
            enumerations.add("            " + qualified(schema.topicOf(values), values.name()) + ".enumeration()");
        }
        StringBuilder names = new StringBuilder();
        byName.forEach((name, structure) ->
                names.append("            case %s -> %s.layout();\n".formatted(literal(name), qualified(structure))));
        StringBuilder stems = new StringBuilder();
        for (Schema.Command command : schema.commands()) {
            stems.append("            case 0x%x -> %s;\n".formatted(command.opcode(), literal(command.stem())));
        }
        return LAYOUTS.formatted(all, enumerations, names, stems);
    }
}
