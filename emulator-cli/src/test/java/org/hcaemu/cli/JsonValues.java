package org.hcaemu.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a JSON document as maps, lists, longs and strings. */
public final class JsonValues {
    private JsonValues() {}

    /** One member of the object that is the whole text. */
    public static Object member(String text, String name) {
        try (JsonParser json = new JsonFactory().createParser(text)) {
            json.nextToken();
            Map<?, ?> document = (Map<?, ?>) read(json);
            assertThat(json.nextToken()).isNull();
            return document.get(name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
