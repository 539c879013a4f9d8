package org.hcaemu.cli.decode;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;

/**
 * Where something was found.
 *
 * @param file empty if there is only one input
 * @param unit what the number counts: "line", "frame", or nothing
 */
record Place(String file, String unit, long number) {
    String text() {
        return unit.isEmpty() ? file : unit + " " + number + (file.isEmpty() ? "" : " of " + file);
    }

    void writeTo(JsonGenerator json) throws IOException {
        if (!file.isEmpty()) {
            json.writeStringField("file", file);
        }
        if (!unit.isEmpty()) {
            json.writeNumberField(unit, number);
        }
    }
}
