package org.hcaemu.kit.conform;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.hcaemu.kit.rules.NumberedRule;
import org.hcaemu.kit.rules.Verdict;
import org.jspecify.annotations.Nullable;

/** The verdicts of one run, as text, JSON and JUnit XML. */
final class ConformanceReport {
    private static final int VERSION = 1;
    private static final long EXACT_IN_JSON = 1L << 53;

    private record Row(Verdict verdict, @Nullable Path scenario) {}

    private final String device;
    private final long seed;
    private final long tries;
    private final List<Row> rows = new ArrayList<>();

    ConformanceReport(String device, long seed, long tries) {
        this.device = device;
        this.seed = seed;
        this.tries = tries;
    }

    /** Returns the verdict's lines of text. */
    String add(Verdict verdict, @Nullable Path scenario) {
        Row row = new Row(verdict, scenario);
        rows.add(row);
        NumberedRule rule = verdict.rule();
        return switch (verdict.result()) {
            case PASSED -> String.format("ok    %-9s%s%n", rule, rule.holds().says());
            case SKIPPED -> String.format("skip  %-9s%s%n", rule, verdict.message());
            case FAILED ->
                String.format(
                        "FAIL  %-9s%s%n%s",
                        rule, rule.holds().says(), details(row).indent(15));
            case NOT_RUN -> "";
        };
    }

    long count(Verdict.Result result) {
        return rows.stream().filter(row -> row.verdict.result() == result).count();
    }

    String summary() {
        long notRun = count(Verdict.Result.NOT_RUN);
        return count(Verdict.Result.PASSED) + " passed, " + count(Verdict.Result.FAILED) + " failed, "
                + count(Verdict.Result.SKIPPED) + " skipped"
                + (notRun == 0 ? "" : ", " + notRun + " not run as the device was lost") + " (seed " + seed + ", "
                + tries + " tries a rule)";
    }

    String json() throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text).useDefaultPrettyPrinter()) {
            json.writeStartObject();
            json.writeNumberField("version", VERSION);
            json.writeStringField("device", device);
            json.writeObjectField(
                    "seed",
                    seed > -EXACT_IN_JSON && seed < EXACT_IN_JSON ? (Object) seed : "0x" + Long.toHexString(seed));
            json.writeNumberField("tries", tries);
            for (Verdict.Result result : Verdict.Result.values()) {
                json.writeNumberField(result.word(), count(result));
            }
            json.writeArrayFieldStart("rules");
            for (Row row : rows) {
                write(json, row);
            }
            json.writeEndArray();
            json.writeEndObject();
        }
        return text.toString();
    }

    String junitXml() throws IOException {
        StringWriter text = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
            xml.writeStartDocument("UTF-8", "1.0");
            xml.writeCharacters("\n");
            xml.writeStartElement("testsuite");
            xml.writeAttribute("name", "conformance, seed " + seed);
            xml.writeAttribute("tests", Integer.toString(rows.size()));
            xml.writeAttribute("failures", Long.toString(count(Verdict.Result.FAILED)));
            xml.writeAttribute("errors", "0");
            xml.writeAttribute("skipped", Long.toString(count(Verdict.Result.SKIPPED) + count(Verdict.Result.NOT_RUN)));
            xml.writeAttribute(
                    "time",
                    seconds(rows.stream().mapToLong(row -> row.verdict.nanos()).sum()));
            for (Row row : rows) {
                write(xml, row);
            }
            xml.writeCharacters("\n");
            xml.writeEndDocument();
            xml.close();
        } catch (XMLStreamException e) {
            throw new IOException(e);
        }
        return text + "\n";
    }

    private static void write(JsonGenerator json, Row row) throws IOException {
        Verdict verdict = row.verdict;
        json.writeStartObject();
        json.writeStringField("id", verdict.rule().id());
        json.writeStringField("statement", verdict.rule().holds().says());
        json.writeStringField("evidence", verdict.rule().holds().evidence());
        json.writeStringField("result", verdict.result().word());
        json.writeNumberField("tries", verdict.tries());
        if (verdict.result() != Verdict.Result.PASSED) {
            json.writeStringField("message", verdict.message());
        }
        if (row.scenario != null) {
            json.writeNumberField("steps", verdict.script().size() - 1);
            json.writeStringField("scenario", row.scenario.toString());
        }
        json.writeEndObject();
    }

    private static void write(XMLStreamWriter xml, Row row) throws XMLStreamException {
        Verdict verdict = row.verdict;
        xml.writeCharacters("\n  ");
        xml.writeStartElement("testcase");
        xml.writeAttribute(
                "classname", "conformance." + verdict.rule().chapter().id());
        xml.writeAttribute("name", verdict.rule().id());
        xml.writeAttribute("time", seconds(verdict.nanos()));
        if (verdict.result() != Verdict.Result.PASSED) {
            boolean failed = verdict.result() == Verdict.Result.FAILED;
            xml.writeStartElement(failed ? "failure" : "skipped");
            xml.writeAttribute("message", verdict.message());
            xml.writeCharacters(failed ? verdict.rule().holds().says() + "\n" + details(row) : "");
            xml.writeEndElement();
        }
        xml.writeEndElement();
    }

    private static String details(Row row) {
        Verdict verdict = row.verdict;
        return "seen:     " + verdict.message() + "\nevidence: "
                + verdict.rule().holds().evidence() + "\ncase:     try " + verdict.tries() + ", shrunk to "
                + (verdict.script().size() - 1) + " step(s); replay with: hcaemu run " + row.scenario;
    }

    private static String seconds(long nanos) {
        return String.format(Locale.ROOT, "%.3f", nanos / 1e9);
    }
}
