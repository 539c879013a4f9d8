package org.hcaemu.cli.report;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.FilterWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.hcaemu.cli.io.Resources;
import org.hcaemu.io.FileKind;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;

/** A web page in one file: a template with its styles, scripts and data inside, which loads nothing else. */
public final class Page {
    /** Writes members of the page's data, into an object that is open. */
    @FunctionalInterface
    public interface Data {
        void writeTo(JsonGenerator json) throws IOException;
    }

    public static final FileKind KIND = new FileKind("a web page", "(?i)\\s*<(!doctype )?html");

    private static final String HEAD = """
            <!DOCTYPE html>
            <html lang="en">
            <head>
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy"
                content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
            <title>hcaemu</title>
            <style>
            """;

    private Page() {}

    /**
     * Writes a page.
     *
     * @param name the page's own .html, .css and .js files, which lie beside the class {@code owner}
     * @param structures the layouts that its script draws
     */
    public static void write(Writer out, Class<?> owner, String name, Collection<Structure> structures, Data data)
            throws IOException {
        out.write(HEAD + Resources.text(Page.class, "page.css") + Resources.text(owner, name + ".css"));
        out.write("</style>\n</head>\n<body>\n" + Resources.text(owner, name + ".html"));
        out.write("<script type=\"application/json\" id=\"data\">");
        try (JsonGenerator json = JsonForm.compact(new ScriptSafe(out))) {
            json.writeStartObject();
            writeLayouts(json, structures);
            data.writeTo(json);
        }
        out.write(
                "</script>\n<script>\n" + Resources.text(Page.class, "bits.js") + Resources.text(owner, name + ".js"));
        out.write("</script>\n</body>\n</html>\n");
    }

    private static void writeLayouts(JsonGenerator json, Collection<Structure> structures) throws IOException {
        List<Structure> all = new ArrayList<>(structures);
        Set<Enumeration> enumerations = new LinkedHashSet<>();
        json.writeObjectFieldStart("layouts");
        for (int i = 0; i < all.size(); i++) {
            Structure structure = all.get(i);
            json.writeObjectFieldStart(structure.name());
            json.writeStringField("name", structure.name());
            json.writeStringField("linux", structure.linuxName());
            json.writeStringField("topic", structure.topic());
            json.writeNumberField("size", structure.size());
            json.writeStringField("text", structure.description());
            json.writeArrayFieldStart("fields");
            for (Field field : structure.fields()) {
                writeField(json, field);
                Stream.ofNullable(field.nested())
                        .filter(nested -> !all.contains(nested))
                        .forEach(all::add);
                Stream.ofNullable(field.enumeration()).forEach(enumerations::add);
            }
            json.writeEndArray();
            json.writeEndObject();
        }
        json.writeEndObject();
        writeEnumerations(json, enumerations);
    }

    private static void writeField(JsonGenerator json, Field field) throws IOException {
        Structure nested = field.nested();
        Enumeration values = field.enumeration();
        json.writeStartObject();
        json.writeStringField("name", field.name());
        json.writeNumberField("offset", field.bitOffset());
        json.writeNumberField("width", field.bitWidth());
        json.writeNumberField("count", field.count());
        json.writeStringField("nested", nested == null ? "" : nested.name());
        json.writeStringField("values", values == null ? "" : values.name());
        json.writeStringField("text", field.description());
        json.writeEndObject();
    }

    private static void writeEnumerations(JsonGenerator json, Set<Enumeration> enumerations) throws IOException {
        json.writeObjectFieldStart("enumerations");
        for (Enumeration enumeration : enumerations) {
            json.writeObjectFieldStart(enumeration.name());
            for (Enumeration.Value value : enumeration.values()) {
                json.writeFieldName(Long.toUnsignedString(value.number()));
                json.writeArray(new String[] {value.name(), value.description()}, 0, 2);
            }
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    /** Escapes the one character by which a string in the data could end its script element. */
    private static final class ScriptSafe extends FilterWriter {
        ScriptSafe(Writer out) {
            super(out);
        }

        @Override
        public void write(char[] characters, int offset, int length) throws IOException {
            write(new String(characters, offset, length), 0, length);
        }

        @Override
        public void write(String text, int offset, int length) throws IOException {
            out.write(text.substring(offset, offset + length).replace("<", "\\u003c"));
        }

        @Override
        public void write(int character) throws IOException {
            write(Character.toString(character), 0, 1);
        }
    }
}
