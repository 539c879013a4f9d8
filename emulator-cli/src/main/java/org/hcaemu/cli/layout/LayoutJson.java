package org.hcaemu.cli.layout;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import org.hcaemu.cli.report.JsonForm;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;

/** Layouts for programs. Offsets count from the most significant bit of byte 0, and widths are of one element. */
final class LayoutJson {
    private LayoutJson() {}

    static void write(List<Structure> structures, Writer out) throws IOException {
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
        }
        out.write('\n');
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
        Structure nested = field.nested();
        if (nested != null) {
            json.writeStringField("type", nested.name());
        }
        json.writeEndObject();
    }
}
