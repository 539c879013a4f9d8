package org.hcaemu.cli.report;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.TraceListener;

/** Prints each event as one line of JSON, since a server has no end at which a document could be read. */
public final class EventLines implements TraceListener {
    private final PrintWriter out;

    public EventLines(PrintWriter out) {
        this.out = out;
    }

    @Override
    public void onEvent(long time, String source, Event event) {
        StringWriter line = new StringWriter();
        try (JsonGenerator json = JsonForm.compact(line)) {
            JsonForm.writeEvent(json, time, source, event);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        out.println(line);
    }
}
