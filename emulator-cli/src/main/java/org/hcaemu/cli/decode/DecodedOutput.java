package org.hcaemu.cli.decode;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.hcaemu.cli.report.FieldPlace;
import org.hcaemu.cli.report.FieldValue;
import org.hcaemu.cli.report.JsonForm;
import org.hcaemu.cli.report.TextTable;
import org.hcaemu.cli.report.Timeline;
import org.hcaemu.prm.Structure;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Prints what is decoded as it comes, as text or as one JSON document, and problems on standard error. */
final class DecodedOutput implements Closeable {
    private static final int MOST_COMPLAINTS = 20;
    private static final int BYTES_IN_A_ROW = 16;

    /** In a table longer than this, fields that are zero are left out. */
    private static final int LONG_TABLE = 24;

    /** How many failures of one group the text shows. */
    private static final int EXAMPLES = 3;

    private final PrintWriter out;
    private final PrintWriter err;
    private final @Nullable JsonGenerator json;
    private final boolean namesFiles;
    private final Summary summary = new Summary();
    private boolean showsAll;
    private long hidden;
    private long printed;
    private long complaints;

    DecodedOutput(CommandLine command, boolean asJson, boolean namesFiles) throws IOException {
        out = command.getOut();
        err = command.getErr();
        this.namesFiles = namesFiles;
        json = asJson ? JsonForm.open(out) : null;
        if (json != null) {
            json.writeStartObject();
            json.writeArrayFieldStart("structures");
        }
    }

    /** Leaves nothing of the text to the summary. */
    void showAll(boolean all) {
        showsAll = all;
    }

    long printed() {
        return printed;
    }

    long complaints() {
        return complaints;
    }

    /** @param unit what {@code number} counts: "line", "frame", or nothing */
    void print(String file, String unit, long number, Decoded decoded) throws IOException {
        Place place = new Place(namesFiles ? file : "", unit, number);
        Summary.Group group = decoded.failure == null ? null : summary.add(place, decoded.failure);
        if (json != null) {
            json.writeStartObject();
            writeMembers(json, decoded);
            place.writeTo(json);
            json.writeEndObject();
        } else if (group != null && group.count() > EXAMPLES && !showsAll) {
            hidden++;
        } else {
            String heading = "== " + decoded.type + (place.text().isEmpty() ? "" : ", " + place.text());
            out.print((printed == 0 ? "" : "\n") + heading + "\n" + text(decoded));
            out.flush();
        }
        printed++;
    }

    void complain(String message) {
        if (++complaints <= MOST_COMPLAINTS) {
            err.println("hcaemu: " + message);
        }
    }

    private static void writeMembers(JsonGenerator json, Decoded decoded) throws IOException {
        json.writeStringField("type", decoded.type);
        json.writeStringField("hex", decoded.bytes.toString());
        json.writeObjectFieldStart("fields");
        Set<String> written = new HashSet<>();
        for (Decoded.Table table : decoded.tables) {
            for (FieldValue value : table.values()) {
                if (written.add(table.prefix() + value.name())) {
                    json.writeFieldName(table.prefix() + value.name());
                    value.writeTo(json);
                }
            }
        }
        for (Map.Entry<String, Long> alias : decoded.aliases.entrySet()) {
            if (written.add(alias.getKey())) {
                json.writeFieldName(alias.getKey());
                if (alias.getValue() >>> FieldValue.JSON_BITS == 0) {
                    json.writeNumber(alias.getValue());
                } else {
                    json.writeString(Decoded.hex(alias.getValue()));
                }
            }
        }
        json.writeEndObject();
        json.writeStringField("explanation", decoded.explanation());
    }

    private static String text(Decoded decoded) {
        StringBuilder text = new StringBuilder();
        for (String paragraph : decoded.story) {
            text.append(TextTable.wrap("", paragraph));
        }
        appendList(text, "Likely causes:", decoded.causes);
        appendList(text, "What to check:", decoded.checks);
        Structure previous = null;
        for (Decoded.Table table : decoded.tables) {
            if (table.structure().equals(previous)) {
                StringJoiner line = new StringJoiner(" ");
                for (FieldValue value : table.values()) {
                    line.add(value.name() + "=" + value.text());
                }
                text.append(TextTable.wrap(table.prefix().replace('.', ':') + " ", line.toString()));
            } else {
                appendTable(text, table);
            }
            previous = table.structure();
        }
        return text.toString();
    }

    private static void appendList(StringBuilder text, String heading, Collection<String> items) {
        text.append(items.isEmpty() ? "" : "\n" + heading + "\n");
        for (String item : items) {
            text.append(TextTable.wrap("  - ", item));
        }
    }

    private static void appendTable(StringBuilder text, Decoded.Table table) {
        TextTable rows = new TextTable();
        int omitted = 0;
        for (FieldValue value : table.values()) {
            if (table.values().size() > LONG_TABLE && value.isZero() && !Timeline.ALWAYS_SHOWN.contains(value.name())) {
                omitted++;
            } else {
                appendRow(rows, value);
            }
        }
        text.append('\n').append(table.structure().name());
        text.append(omitted == 0 ? "" : " (without " + omitted + " fields that are 0)")
                .append('\n')
                .append(rows.text("  "));
    }

    private static void appendRow(TextTable rows, FieldValue value) {
        FieldPlace place = FieldPlace.of(value.field());
        Bytes bytes = value.bytes();
        if (bytes == null) {
            String number = value.number() >= 0 && value.number() < 10
                    ? Long.toString(value.number())
                    : Decoded.hex(value.number());
            String shown = number.equals(value.text()) ? number : number + " " + value.text();
            rows.row(
                    place.offsetText(),
                    place.bitsText(),
                    value.name(),
                    shown,
                    value.field().description());
            return;
        }
        for (int at = 0; at < bytes.length(); at += BYTES_IN_A_ROW) {
            String digits = bytes.slice(at, Math.min(BYTES_IN_A_ROW, bytes.length() - at))
                    .toString();
            boolean first = at == 0;
            rows.row(
                    FieldPlace.offsetText(place.offset() + at),
                    "",
                    first ? value.name() : "",
                    digits,
                    first ? value.field().description() : "");
        }
    }

    @Override
    public void close() throws IOException {
        if (json != null) {
            json.writeEndArray();
            summary.writeTo(json);
            json.close();
            out.println();
        } else if (summary.total() > 1) {
            out.print("\n== summary of " + summary.total() + " failures\n" + summary.text());
            if (hidden > 0) {
                out.print("\nOnly the first " + EXAMPLES + " of each group are shown above; --all shows the other "
                        + hidden + ".\n");
            }
            out.flush();
        }
        if (complaints > MOST_COMPLAINTS) {
            err.println("hcaemu: and " + (complaints - MOST_COMPLAINTS) + " more dumps that can't be decoded");
        }
    }
}
