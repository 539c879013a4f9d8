package org.hcaemu.cli.report;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hcaemu.bus.Memory;
import org.hcaemu.cli.io.OutputFile;
import org.hcaemu.prm.Structure;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.EqUpdated;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.FrameReceived;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.TraceListener;
import org.hcaemu.trace.misuse.Finding;
import org.jspecify.annotations.Nullable;

/** Keeps a trace's latest events, and writes them as a page on which one steps through the run. */
public final class HtmlReport implements TraceListener {
    /** The most events on a page, and about the most bytes that they may take there. */
    public static final int MOST_EVENTS = 200_000;

    private static final long MOST_BYTES = 96L << 20;
    private static final int MOST_FINDINGS = 1000;
    private static final int FRAMES_IN_FLIGHT = 4096;

    /**
     * An event as the page needs it.
     *
     * @param number its place among all events, from 0
     * @param sent of a frame that arrived, the number of the event in which it was sent, or -1
     * @param again whether it is a retransmitted frame
     * @param forms if its parts are two forms of one WQE, what each is; else empty
     */
    private record Row(
            long number,
            long time,
            String source,
            Topic topic,
            Event.Severity severity,
            String summary,
            List<Event.Part> parts,
            List<RingHistory.Change> changes,
            long sent,
            boolean again,
            List<String> forms) {
        int weight() {
            int weight = summary.length() + 32 * (1 + changes.size());
            for (Event.Part part : parts) {
                weight += 2 * part.bytes().length();
            }
            return weight;
        }
    }

    private record Departure(long number, boolean again) {}

    private final String title;
    private final int mostEvents;
    private final Deque<Row> rows = new ArrayDeque<>();
    private final List<Row> findings = new ArrayList<>();
    private final RingHistory rings = new RingHistory();
    private final Map<Bytes, Departure> inFlight = new LinkedHashMap<>();
    private final Resends resends = new Resends();
    private @Nullable RunFailed failure;
    private long count;
    private long weight;

    /** A report that is to be subscribed to all topics. */
    public HtmlReport(String title) {
        this(title, MOST_EVENTS);
    }

    HtmlReport(String title, int mostEvents) {
        this.title = title;
        this.mostEvents = mostEvents;
    }

    /** Lets the report read a source's doorbell records, which alone show what software has polled and posted. */
    public synchronized void watch(String source, Memory memory) {
        rings.watch(source, memory);
    }

    @Override
    public synchronized void onEvent(long time, String source, Event event) {
        rings.follow(source, event);
        if (event instanceof RunFailed failed) {
            failure = failed;
        }
        if (event.topic() == Topic.PAYLOAD) {
            return; // these move the rings, and say nothing that the WQEs and packets don't
        }
        Topic topic = event instanceof EqUpdated ? Topic.DOORBELL : event.topic(); // the topic gives the arrow its way
        Departure departure = departureOf(source, event);
        Row row = new Row(
                count,
                time,
                source,
                topic,
                event.severity(),
                departure.again()
                        ? event.summary().replaceFirst("^sent", "resent") + " (retransmission)"
                        : event.summary(),
                event.parts(),
                rings.take(),
                event instanceof FrameSent ? -1 : departure.number(),
                departure.again(),
                formsOf(event));
        count++;
        if (row.topic() == Topic.MISUSE && findings.size() < MOST_FINDINGS) {
            findings.add(row);
        }
        rows.add(row);
        weight += row.weight();
        while (rows.size() > mostEvents || weight > MOST_BYTES) {
            weight -= rows.remove().weight();
        }
    }

    /** When the frame that an event sends or receives was sent. */
    private Departure departureOf(String source, Event event) {
        Departure departure = new Departure(event instanceof FrameSent ? count : -1, resends.follow(source, event));
        if (event instanceof FrameSent sent) {
            inFlight.put(sent.frame(), departure);
            if (inFlight.size() > FRAMES_IN_FLIGHT) {
                inFlight.remove(inFlight.keySet().iterator().next());
            }
        }
        return event instanceof FrameReceived received ? inFlight.getOrDefault(received.frame(), departure) : departure;
    }

    private static List<String> formsOf(Event event) {
        if (!(event instanceof Finding finding) || secondForm(finding.parts()) == 0) {
            return List.of();
        }
        return switch (finding.rule()) {
            case BLUEFLAME_MISMATCH -> List.of("in the ring", "as copied by BlueFlame");
            case WQE_CHANGED_IN_FLIGHT -> List.of("at its doorbell", "as changed before its completion");
            default -> List.of();
        };
    }

    /** Where the first structure comes again, or 0. */
    private static int secondForm(List<Event.Part> parts) {
        List<Structure> structures = parts.stream().map(Event.Part::structure).toList();
        return structures.isEmpty() ? 0 : structures.lastIndexOf(structures.get(0));
    }

    public synchronized void write(Path file) {
        Set<Structure> structures = new LinkedHashSet<>();
        for (Row row : rows) {
            row.parts().forEach(part -> structures.add(part.structure()));
        }
        OutputFile.write(
                file, Page.KIND, out -> Page.write(out, HtmlReport.class, "report", structures, this::writeData));
    }

    private void writeData(JsonGenerator json) throws IOException {
        json.writeStringField("title", title);
        if (failure != null) {
            json.writeObjectFieldStart("failure");
            json.writeStringField("place", failure.place());
            json.writeStringField("cause", failure.cause());
            json.writeEndObject();
        }
        json.writeNumberField("dropped", count - rows.size());
        json.writeArrayFieldStart("findings");
        for (Row finding : findings) {
            json.writeStartArray();
            json.writeNumber(finding.number());
            json.writeString(finding.source());
            json.writeString(finding.summary());
            json.writeEndArray();
        }
        json.writeEndArray();
        Map<RingHistory.Ring, Integer> ringNumbers = new LinkedHashMap<>();
        json.writeArrayFieldStart("events");
        for (Row row : rows) {
            writeRow(json, row, ringNumbers);
        }
        json.writeEndArray();
        json.writeArrayFieldStart("rings");
        for (RingHistory.Ring ring : ringNumbers.keySet()) {
            json.writeStartObject();
            json.writeStringField("source", ring.source);
            json.writeStringField("kind", JsonForm.lowerCase(ring.created.kind()));
            json.writeStringField("name", ring.created.kind().label(ring.created.number()));
            json.writeNumberField("entries", ring.created.ring().entries());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    /** Rows are arrays, which halves the page; report.js names their members. */
    private static void writeRow(JsonGenerator json, Row row, Map<RingHistory.Ring, Integer> ringNumbers)
            throws IOException {
        json.writeStartArray();
        json.writeNumber(row.time());
        json.writeString(row.source());
        json.writeString(JsonForm.lowerCase(row.topic()));
        json.writeString(row.severity() == Event.Severity.NORMAL ? "" : JsonForm.lowerCase(row.severity()));
        json.writeString(row.summary());
        json.writeNumber(row.sent());
        json.writeNumber(row.again() ? 1 : 0);
        json.writeStartArray();
        for (int i = 0; i < row.parts().size(); i++) {
            Event.Part part = row.parts().get(i);
            json.writeStartArray();
            json.writeString(part.structure().name());
            json.writeString(part.bytes().toString());
            if (!row.forms().isEmpty()) {
                json.writeString(row.forms().get(i < secondForm(row.parts()) ? 0 : 1));
            }
            json.writeEndArray();
        }
        json.writeEndArray();
        json.writeStartArray();
        for (RingHistory.Change change : row.changes()) {
            ringNumbers.putIfAbsent(change.ring(), ringNumbers.size());
            json.writeStartArray();
            json.writeNumber(ringNumbers.getOrDefault(change.ring(), 0));
            json.writeString(change.fate() == RingHistory.Fate.MOVED ? "" : JsonForm.lowerCase(change.fate()));
            for (int value :
                    new int[] {change.producer(), change.consumer(), change.slot(), change.span(), change.mark()}) {
                json.writeNumber(value);
            }
            json.writeEndArray();
        }
        json.writeEndArray();
        json.writeEndArray();
    }
}
