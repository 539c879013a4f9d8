package org.hcaemu.generator;

import static org.hcaemu.generator.JavaText.javadoc;
import static org.hcaemu.generator.JavaText.literal;
import static org.hcaemu.generator.JavaText.qualified;

import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;

/** The source of one structure's flyweight, with its descriptor in a class that loads on first use. */
final class FlyweightSource {
    private static final int RING_ENTRY_BYTES = 64;

    private final Schema schema;
    private final Schema.Layout layout;
    private final Structure structure;
    private final String self;
    private final StringBuilder out = new StringBuilder();

    FlyweightSource(Schema schema, Schema.Layout layout) {
        this.schema = schema;
        this.layout = layout;
        structure = layout.structure();
        self = JavaText.className(structure.name());
    }

    String text() {
        line("// Generated from the layout schema. Do not edit.");
        line("package org.hcaemu.prm.%s;\n", structure.topic());
        line("import org.hcaemu.prm.Field;\nimport org.hcaemu.prm.Flyweight;\nimport org.hcaemu.prm.Structure;\n");
        line("/**\n * %s\n *\n * <pre>", javadoc(structure.description()));
        structure.diagram().lines().forEach(row -> line(" * %s", row));
        line(" * </pre>\n */\npublic final class %s extends Flyweight<%1$s> {", self);
        line("    /** The size in bytes. */\n    public static final int SIZE = 0x%x;", structure.size());
        layout.opcode()
                .ifPresent(opcode ->
                        line("    /** The command's opcode. */\n    public static final int OPCODE = 0x%x;", opcode));
        layout.members().forEach(this::accessors);
        unrolled();
        descriptor();
        line("}");
        return out.toString();
    }

    /** What lies in rings is cleared and signed for each entry, so that is done without a loop. */
    private void unrolled() {
        if (structure.size() % Long.BYTES != 0 || structure.size() > RING_ENTRY_BYTES) {
            return;
        }
        line("\n    @Override\n    public %s clear() {", self);
        StringJoiner words = new StringJoiner(" ^ ");
        for (int at = 0; at < structure.size(); at += Long.BYTES) {
            line("        qword(0x%x, 0);", at);
            words.add("qword(0x%x)".formatted(at));
        }
        line("        return this;\n    }");
        line("\n    @Override\n    public int xor() {\n        return fold(%s);\n    }", words);
    }

    private void accessors(Member member) {
        Field field = member.field();
        String constant = JavaText.constantName(field.name());
        int at = member.type() == Member.Type.BYTES ? field.bitOffset() / Byte.SIZE : dwordOffset(field);
        line("\n    /** The offset in bytes of the word that holds {@code %s}. */", field.name());
        line("    public static final int %s_OFFSET = 0x%x;", constant, at);
        if (field.count() > 1) {
            line("    /** The number of elements of {@code %s}. */", field.name());
            line("    public static final int %s_COUNT = %d;", constant, field.count());
        }
        switch (member.type()) {
            case BYTES -> bytes(field, at);
            case STRUCTURE -> nested(field, Objects.requireNonNull(field.nested()));
            default -> number(member);
        }
    }

    private static int dwordOffset(Field field) {
        return field.bitOffset() / Integer.SIZE * Integer.BYTES;
    }

    private static String address(Field field) {
        if (field.count() == 1) {
            return "0x%x".formatted(dwordOffset(field));
        }
        int limit = field.count() == Field.OPEN_ENDED ? Integer.MAX_VALUE / field.bitWidth() : field.count();
        return "0x%x + java.util.Objects.checkIndex(index, %d) * %d"
                .formatted(dwordOffset(field), limit, field.bitWidth() / Byte.SIZE);
    }

    /** A call, less its closing bracket, that reaches the word around a field. */
    private String wordOf(Field field, boolean qword) {
        if (field.count() == Field.OPEN_ENDED) {
            return (qword ? "qwordElement(" : "dwordElement(") + address(field);
        }
        boolean cut = field.count() == 1 && dwordOffset(field) + Integer.BYTES > structure.size();
        return (qword ? "qword(" : cut ? "halfDword(" : "dword(") + address(field);
    }

    private void number(Member member) {
        Field field = member.field();
        Bits bits = new Bits(member);
        String word = wordOf(field, bits.inQword());
        String name = JavaText.methodName(field.name());
        comment(field);
        line("    public %s %s(%s) {", bits.type(), name, field.count() == 1 ? "" : "int index");
        line("        return %s;\n    }", bits.takenFrom(word + ")"));

        comment(field);
        line("    public %s %s(%s%s value) {", self, name, field.count() == 1 ? "" : "int index, ", bits.type());
        checkWidth(field, bits);
        if (bits.fillsWord()) {
            line("        %s, %s);", word, bits.placed());
        } else {
            line("        %s, %1$s) & ~%s | %s);", word, bits.mask(), bits.placed());
        }
        line("        return this;\n    }");
        if (member.byWord()) {
            wordAccessors(field, bits);
        }
    }

    /** For a field that the data path moves in a register, where wrapping a buffer would cost more than the work. */
    private void wordAccessors(Field field, Bits bits) {
        String name = JavaText.methodName(field.name());
        line("    /** Takes {@code %s} from the word that holds it. */", field.name());
        line("    @org.hcaemu.prm.Internal\n    public static %s %sIn(%s word) {", bits.type(), name, bits.wordType());
        line("        return %s;\n    }", bits.takenFrom("word"));
        line("    /** The word that holds this {@code %s} and nothing else. */", field.name());
        line(
                "    @org.hcaemu.prm.Internal\n    public static %s %sWord(%s value) {",
                bits.wordType(), name, bits.type());
        checkWidth(field, bits);
        line("        return %s;\n    }", bits.placed());
    }

    private void checkWidth(Field field, Bits bits) {
        if (bits.canOverflow()) {
            String name = literal(structure.name() + "." + field.name());
            line("        if (value >>> %d != 0) {", field.bitWidth());
            line("            throw tooWide(%s, value, %d);\n        }", name, field.bitWidth());
        }
    }

    private void bytes(Field field, int at) {
        String name = JavaText.methodName(field.name());
        String limit = field.count() == Field.OPEN_ENDED ? "Integer.MAX_VALUE" : String.valueOf(field.count());
        String check = "        java.util.Objects.checkFromIndexSize(0, bytes.length, " + limit + ");";
        comment(field);
        line("    public byte[] get%s(byte[] bytes) {\n%s", JavaText.className(field.name()), check);
        line("        buffer().getBytes(offset() + 0x%x, bytes);\n        return bytes;\n    }", at);
        comment(field);
        line("    public %s %s(byte[] bytes) {\n%s", self, name, check);
        line("        mutableBuffer().putBytes(offset() + 0x%x, bytes);\n        return this;\n    }", at);
        if (field.count() > 0 && field.count() % Long.BYTES == 0) {
            String address = "0x%x + java.util.Objects.checkIndex(index, %d) * 8".formatted(at, field.count() / 8);
            line("    /** Eight bytes of {@code %s}, the first as the most significant. */", field.name());
            line("    public long %sQword(int index) {\n        return qword(%s);\n    }", name, address);
            line("    /** Sets eight bytes of {@code %s}, the first from the most significant. */", field.name());
            line("    public %s %sQword(int index, long value) {", self, name);
            line("        qword(%s, value);\n        return this;\n    }", address);
        }
    }

    private void nested(Field field, Structure nested) {
        String name = JavaText.methodName(field.name());
        line("    private %s %s;", qualified(nested), name);
        line("    /** %s Each call returns the same flyweight, wrapped anew. */", javadoc(field.description()));
        line("    public %s %s(%s) {", qualified(nested), name, field.count() == 1 ? "" : "int index");
        line("        if (%s == null) {\n            %1$s = new %s();\n        }", name, qualified(nested));
        line("        return %s.wrap(buffer(), offset() + %s);\n    }", name, address(field));
    }

    private void comment(Field field) {
        Enumeration values = field.enumeration();
        String see = values == null ? "" : " See {@link " + qualified(schema.topicOf(values), values.name()) + "}.";
        line("    /** %s%s */", javadoc(field.description()), see);
    }

    private void descriptor() {
        line("\n    @Override\n    public int size() {\n        return SIZE;\n    }");
        line("\n    @Override\n    public Structure structure() {\n        return Descriptor.STRUCTURE;\n    }");
        line("\n    /** The descriptor of this structure. */");
        line("    public static Structure layout() {\n        return Descriptor.STRUCTURE;\n    }");
        line("\n    private static final class Descriptor {");
        line("        static final Structure STRUCTURE = new Structure(");
        line(
                "            %s, %s, %s, SIZE,",
                literal(structure.name()), literal(structure.linuxName()), literal(structure.topic()));
        line("            %s,\n            java.util.List.of(", literal(structure.description()));
        line("%s));\n    }", structure.fields().stream().map(this::descriptorOf).collect(Collectors.joining(",\n")));
    }

    private String descriptorOf(Field field) {
        Structure nested = field.nested();
        Enumeration values = field.enumeration();
        return "                new Field(%s, %d, %d, %d, %s, %s, %s)"
                .formatted(
                        literal(field.name()),
                        field.bitOffset(),
                        field.bitWidth(),
                        field.count(),
                        nested == null ? "null" : qualified(nested) + ".layout()",
                        values == null ? "null" : qualified(schema.topicOf(values), values.name()) + ".enumeration()",
                        literal(field.description()));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void line(String format, Object... arguments) {
        out.append(String.format(Locale.ROOT, format, arguments)).append('\n');
    }
}
