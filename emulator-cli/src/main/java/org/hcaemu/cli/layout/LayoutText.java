package org.hcaemu.cli.layout;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hcaemu.cli.report.FieldPlace;
import org.hcaemu.cli.report.TextTable;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;

/** Layouts for a terminal and for Markdown. */
final class LayoutText {
    private LayoutText() {}

    /** The diagram, the fields and their named values. */
    static String describe(Structure structure) {
        TextTable fields = new TextTable().row("offset", "bits", "field", "meaning");
        for (Field field : structure.fields()) {
            FieldPlace place = FieldPlace.of(field);
            fields.row(place.offsetText(), place.bitsText(), label(field), meaning(field));
        }
        StringBuilder text = new StringBuilder(title(structure))
                .append('\n')
                .append(TextTable.wrap("", structure.description()))
                .append('\n')
                .append(structure.diagram())
                .append('\n')
                .append(fields.text(""));
        for (Enumeration enumeration : enumerations(List.of(structure))) {
            TextTable values = new TextTable();
            for (Enumeration.Value value : enumeration.values()) {
                values.row("0x" + Long.toHexString(value.number()), value.name(), value.description());
            }
            text.append('\n')
                    .append(TextTable.wrap(enumeration.name() + ": ", enumeration.description()))
                    .append(values.text("  "));
        }
        return text.toString();
    }

    /** A line for each structure, under its topic. */
    static String list(List<Structure> structures) {
        Map<String, TextTable> topics = new LinkedHashMap<>();
        for (Structure structure : structures) {
            topics.computeIfAbsent(structure.topic(), topic -> new TextTable())
                    .row(structure.name(), structure.size() + " B", structure.description());
        }
        StringJoiner text = new StringJoiner("\n");
        topics.forEach((topic, table) -> text.add(topic + "\n" + table.text("  ")));
        return text.toString();
    }

    /** A line for each field that a search found, and for each structure that it found by name. */
    static String matches(Map<Structure, List<Field>> found) {
        TextTable table = new TextTable();
        found.forEach((structure, fields) -> {
            if (fields.isEmpty()) {
                table.row(structure.name(), "", "", structure.description());
            }
            for (Field field : fields) {
                FieldPlace place = FieldPlace.of(field);
                table.row(structure.name() + "." + label(field), place.offsetText(), place.bitsText(), meaning(field));
            }
        });
        return table.text("");
    }

    static String markdown(Structure structure) {
        StringBuilder text = new StringBuilder("## " + title(structure) + "\n\n" + structure.description() + "\n\n");
        text.append("| offset | bits | field | meaning |\n| --- | --- | --- | --- |\n");
        for (Field field : structure.fields()) {
            FieldPlace place = FieldPlace.of(field);
            text.append(markdownRow(place.offsetText(), place.bitsText(), "`" + label(field) + "`", meaning(field)));
        }
        for (Enumeration enumeration : enumerations(List.of(structure))) {
            text.append("\n### " + enumeration.name() + "\n\n" + enumeration.description() + "\n\n");
            text.append("| value | name | meaning |\n| --- | --- | --- |\n");
            for (Enumeration.Value value : enumeration.values()) {
                text.append(markdownRow(
                        "0x" + Long.toHexString(value.number()), "`" + value.name() + "`", value.description()));
            }
        }
        return text.toString();
    }

    private static String markdownRow(String... cells) {
        return Arrays.stream(cells)
                .map(cell -> cell.replace("|", "\\|"))
                .collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    static String title(Structure structure) {
        String linuxName = structure.linuxName();
        boolean differs = linuxName != null && !linuxName.equals(structure.name());
        return structure.name() + (differs ? " (Linux: " + linuxName + ")" : "") + ", " + structure.size() + " bytes";
    }

    static String label(Field field) {
        return field.name()
                + (field.count() == 1 ? "" : field.count() == Field.OPEN_ENDED ? "[]" : "[" + field.count() + "]");
    }

    private static String meaning(Field field) {
        Structure nested = field.nested();
        Enumeration values = field.enumeration();
        if (nested != null) {
            return field.description() + " Layout: " + nested.name() + ".";
        }
        return field.description()
                + (field.count() == 1 ? "" : " Each has " + field.bitWidth() + " bits.")
                + (values == null ? "" : " Values: " + values.name() + ".");
    }

    /** The enumerations that the structures' own fields use, each once. */
    static List<Enumeration> enumerations(List<Structure> structures) {
        return structures.stream()
                .flatMap(structure -> structure.fields().stream())
                .flatMap(field -> Stream.ofNullable(field.enumeration()))
                .distinct()
                .toList();
    }
}
