package org.hcaemu.cli.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.hcaemu.trace.Event;
import org.jspecify.annotations.Nullable;

/** The JSON of events and structures, the same in every subcommand. */
public final class JsonForm {
    private static final Pattern WORD_START = Pattern.compile("(?<=[a-z0-9])(?=[A-Z])");

    private static final ClassValue<Map<String, RecordComponent>> COMPONENTS = new ClassValue<>() {
        @Override
        protected Map<String, RecordComponent> computeValue(Class<?> type) {
            Map<String, RecordComponent> components = new LinkedHashMap<>();
            for (RecordComponent component : type.getRecordComponents()) {
                component.getAccessor().setAccessible(true);
                components.put(snakeCase(component.getName()), component);
            }
            return components;
        }
    };

    private JsonForm() {}

    /** A generator of an indented document. Closing it ends open arrays and objects, but leaves the writer open. */
    public static JsonGenerator open(Writer out) throws IOException {
        Separators separators = Separators.createDefaultInstance()
                .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                .withArrayEmptySeparator("")
                .withObjectEmptySeparator("");
        DefaultPrettyPrinter printer =
                new DefaultPrettyPrinter(separators).withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
        return compact(out).setPrettyPrinter(printer);
    }

    /** Like {@link #open}, without white space. */
    static JsonGenerator compact(Writer out) throws IOException {
        return new JsonFactory().createGenerator(out).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET);
    }

    /** A record as an indented document, with its components' names in snake case. */
    public static String of(Record value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = open(text)) {
            writeValue(json, "", value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** Writes an event as an object: time, source, type, topic, severity, summary, details and structures. */
    public static void writeEvent(JsonGenerator json, long time, String source, Event event) throws IOException {
        json.writeStartObject();
        json.writeNumberField("time", time);
        json.writeStringField("source", source);
        json.writeStringField("type", typeOf(event));
        json.writeStringField("topic", lowerCase(event.topic()));
        json.writeStringField("severity", lowerCase(event.severity()));
        json.writeStringField("summary", event.summary());
        json.writeFieldName("details");
        writeValue(json, "", event instanceof Record ? event : Map.of());
        json.writeFieldName("structures");
        writeValue(json, "", event.parts());
        json.writeEndObject();
    }

    /** The name of an event's kind: {@code cqe_written} for a CqeWritten. */
    public static String typeOf(Event event) {
        return snakeCase(event.getClass().getSimpleName());
    }

    /** Writes the members type, hex and fields into the object that is open. */
    public static void writeStructureMembers(JsonGenerator json, Event.Part part) throws IOException {
        json.writeStringField("type", part.structure().name());
        json.writeStringField("hex", part.bytes().toString());
        json.writeObjectFieldStart("fields");
        for (FieldValue value : FieldValue.of(part)) {
            json.writeFieldName(value.name());
            value.writeTo(json);
        }
        json.writeEndObject();
    }

    private static void writeValue(JsonGenerator json, String name, @Nullable Object value) throws IOException {
        if (value instanceof Event.Part part) {
            json.writeStartObject();
            writeStructureMembers(json, part);
            json.writeEndObject();
        } else if (value instanceof Record record) {
            writeValue(json, name, componentsOf(record));
        } else if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                json.writeFieldName(entry.getKey().toString());
                writeValue(json, entry.getKey().toString(), entry.getValue());
            }
            json.writeEndObject();
        } else if (value instanceof Iterable<?> items) {
            json.writeStartArray();
            for (Object item : items) {
                writeValue(json, name, item);
            }
            json.writeEndArray();
        } else {
            writeScalar(json, name, value);
        }
    }

    private static void writeScalar(JsonGenerator json, String name, @Nullable Object value) throws IOException {
        if (value instanceof Long wide
                && (name.endsWith("address") || (wide != -1 && wide >>> FieldValue.JSON_BITS != 0))) {
            json.writeString("0x" + Long.toHexString(wide));
        } else if (value instanceof Integer key && name.endsWith("key")) {
            json.writeNumber(Integer.toUnsignedLong(key));
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            json.writeObject(value);
        } else {
            json.writeString(value instanceof Enum<?> constant ? lowerCase(constant) : value.toString());
        }
    }

    private static Map<String, @Nullable Object> componentsOf(Record record) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        try {
            for (Map.Entry<String, RecordComponent> component :
                    COMPONENTS.get(record.getClass()).entrySet()) {
                values.put(
                        component.getKey(), component.getValue().getAccessor().invoke(record));
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(record.getClass().getName(), e);
        }
        return values;
    }

    static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static String snakeCase(String name) {
        return WORD_START.matcher(name).replaceAll("_").toLowerCase(Locale.ROOT);
    }
}
