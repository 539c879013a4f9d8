package org.hcaemu.cli.run;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import org.hcaemu.cli.report.JsonForm;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.trace.Event;

/** A run as one JSON document. Events are written as they come, so a long run takes no memory. */
final class JsonReport implements RunReport {
    /** Of this document's form. Members are added without a new version. */
    private static final int VERSION = 1;

    private final PrintWriter out;
    private final JsonGenerator json;

    JsonReport(PrintWriter out, String file, long seed) {
        this.out = out;
        try {
            json = JsonForm.open(out);
            json.writeStartObject();
            json.writeNumberField("version", VERSION);
            json.writeStringField("scenario", file);
            json.writeStringField("seed", "0x" + Long.toHexString(seed));
            json.writeArrayFieldStart("events");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void onEvent(long time, String source, Event event) {
        try {
            JsonForm.writeEvent(json, time, source, event);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void writeFindings(List<Observation.CountedFinding> findings) throws IOException {
        json.writeArrayFieldStart("findings");
        for (Observation.CountedFinding counted : findings) {
            json.writeStartObject();
            json.writeStringField("rule", counted.finding().rule().id());
            json.writeStringField("host", counted.finding().host());
            json.writeStringField("object", counted.finding().object());
            json.writeStringField("summary", counted.finding().summary());
            json.writeNumberField("count", counted.count());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    @Override
    public void end(Outcome outcome) {
        try {
            json.writeEndArray();
            writeFindings(outcome.findings());
            json.writeBooleanField("passed", outcome.passed());
            json.writeNumberField("steps", outcome.steps());
            json.writeNumberField("time", outcome.time());
            StepFailure failure = outcome.failure();
            if (failure != null) {
                json.writeObjectFieldStart("failure");
                YamlNode.Place place = Objects.requireNonNull(failure.place());
                json.writeStringField("file", place.file());
                json.writeNumberField("line", place.line());
                json.writeStringField("message", failure.getMessage());
                json.writeEndObject();
            }
            json.writeEndObject();
            json.close();
            out.println();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
