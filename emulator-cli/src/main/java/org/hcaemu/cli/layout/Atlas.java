package org.hcaemu.cli.layout;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import org.hcaemu.cli.report.Advice;
import org.hcaemu.cli.report.Page;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;

/** All layouts on one page, with a box that decodes what is pasted into it. */
final class Atlas {
    private Atlas() {}

    /** @param first the layout that the page opens with */
    static void write(Writer out, Structure first) throws IOException {
        Page.write(out, Atlas.class, "atlas", Layouts.all(), json -> {
            json.writeStringField("first", first.name());
            json.writeObjectFieldStart("advice");
            for (Map.Entry<String, Advice> subject : Advice.all().entrySet()) {
                json.writeObjectFieldStart(subject.getKey());
                writeList(json, "says", subject.getValue().says());
                writeList(json, "causes", subject.getValue().causes());
                writeList(json, "checks", subject.getValue().checks());
                json.writeEndObject();
            }
            json.writeEndObject();
        });
    }

    private static void writeList(JsonGenerator json, String name, List<String> sentences) throws IOException {
        json.writeFieldName(name);
        json.writeArray(sentences.toArray(String[]::new), 0, sentences.size());
    }
}
