package org.hcaemu.cli.layout;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import org.hcaemu.cli.report.JsonForm;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandOpcode;

/** Layouts for programs. Offsets count from the most significant bit of byte 0, and widths are of one element. */
final class LayoutJson {
    private LayoutJson() {}

    /** The commands are those of the structures, or else all, also those that have only a name and an opcode. */
    static void write(List<Structure> structures, List<Enumeration> enumerations, boolean allCommands, Writer out)
            throws IOException {
        try (JsonGenerator json = JsonForm.open(out)) {
            json.writeStartObject();
            json.writeArrayFieldStart("structures");
            for (Structure structure : structures) {
                json.writeStartObject();
                json.writeStringField("name", structure.name());
                json.writeStringField("linux_name", structure.linuxName());
                json.writeNumberField("bits", structure.size() * Byte.SIZE);
                json.writeArrayFieldStart("fields");
                for (Field field : structure.fields()) {
                    write(field, json);
                }
                json.writeEndArray();
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeArrayFieldStart("enumerations");
            for (Enumeration enumeration : enumerations) {
                write(enumeration, json);
            }
            json.writeEndArray();
            json.writeArrayFieldStart("commands");
            for (Enumeration.Value command : CommandOpcode.enumeration().values()) {
                Structure input = Layouts.commandInput((int) command.number());
                Structure output = Layouts.commandOutput((int) command.number());
                if (allCommands || structures.stream().anyMatch(each -> each.equals(input) || each.equals(output))) {
                    json.writeStartObject();
                    json.writeStringField("name", command.name());
                    json.writeNumberField("opcode", command.number());
                    json.writeStringField("input", input == null ? null : input.name());
                    json.writeStringField("output", output == null ? null : output.name());
                    json.writeEndObject();
                }
            }
        }
        out.write('\n');
    }

    private static void write(Enumeration enumeration, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("name", enumeration.name());
        json.writeStringField("description", enumeration.description());
        json.writeArrayFieldStart("values");
        for (Enumeration.Value value : enumeration.values()) {
            json.writeStartObject();
            json.writeStringField("name", value.name());
            json.writeNumberField("value", value.number());
            json.writeStringField("description", value.description());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static void write(Field field, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("name", field.name());
        json.writeNumberField("bit_offset", field.bitOffset());
        json.writeNumberField("bit_width", field.bitWidth());
        json.writeStringField("description", field.description());
        if (field.count() != 1) {
            json.writeNumberField("count", field.count());
        }
        Enumeration values = field.enumeration();
        if (values != null) {
            json.writeStringField("enumeration", values.name());
        }
        Structure nested = field.nested();
        if (nested != null) {
            json.writeStringField("type", nested.name());
        }
        json.writeEndObject();
    }
}
