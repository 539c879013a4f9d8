package org.hcaemu.cli.layout;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashSet;
import java.util.Set;
import org.hcaemu.cli.io.NearestWord;
import org.hcaemu.cli.report.Page;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandOpcode;

/** All layouts on one page, with a box that lays pasted bytes over one of them. */
final class Atlas {
    private Atlas() {}

    /** @param first the layout that the page opens with */
    static void write(Writer out, Structure first) throws IOException {
        Page.write(out, Atlas.class, "atlas", Layouts.all(), json -> {
            json.writeStringField("first", first.name());
            writeNames(json);
        });
    }

    /** Writes what {@code hcaemu layout} finds for each name of a structure or a command. */
    private static void writeNames(JsonGenerator json) throws IOException {
        Set<String> names = new LinkedHashSet<>();
        new LayoutNames.Candidates().forEach(names::add);
        CommandOpcode.enumeration().values().forEach(command -> names.add(command.name()));
        json.writeArrayFieldStart("names");
        for (String name : names) {
            String[] found =
                    LayoutNames.named(name).stream().map(Structure::name).toArray(String[]::new);
            json.writeStartArray();
            json.writeString(NearestWord.plain(name));
            json.writeArray(found, 0, found.length);
            json.writeEndArray();
        }
        json.writeEndArray();
    }
}
