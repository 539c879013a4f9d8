package org.hcaemu.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One run of the command in this JVM. */
public record Hcaemu(int status, String out, String err) {
    public static Hcaemu run(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Hcaemu(status, out.toString(), err.toString());
    }

    /** The "structures" of standard output, which must be one JSON document. */
    @SuppressWarnings("unchecked")
    public List<Map<String, Object>> structures() {
        try (JsonParser json = new JsonFactory().createParser(out)) {
            json.nextToken();
            Map<String, Object> document = (Map<String, Object>) read(json);
            assertThat(json.nextToken()).isNull();
            return (List<Map<String, Object>>) document.get("structures");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One member of each structure. */
    public List<Object> each(String member) {
        return structures().stream().map(structure -> structure.get(member)).toList();
    }

    @SuppressWarnings("unchecked")
    public Map<String, Object> fields(int structure) {
        return (Map<String, Object>) structures().get(structure).get("fields");
    }

    private static Object read(JsonParser json) throws IOException {
        if (json.isExpectedStartArrayToken()) {
            List<Object> items = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                items.add(read(json));
            }
            return items;
        }
        if (json.isExpectedStartObjectToken()) {
            Map<String, Object> members = new LinkedHashMap<>();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                assertThat(members.put(name, read(json))).as("a second " + name).isNull();
            }
            return members;
        }
        return json.currentToken().isNumeric() ? (Object) json.getLongValue() : json.getText();
    }
}
