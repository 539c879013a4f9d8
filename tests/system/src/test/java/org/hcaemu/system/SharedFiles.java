package org.hcaemu.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** The reference material beside the checkout. A test that needs it skips where it is absent, but fails in CI. */
public final class SharedFiles {
    private SharedFiles() {}

    /** The checkout. */
    public static Path root() {
        return Path.of(System.getProperty("hcaemu.root"));
    }

    /** A file or folder of {@code ../shared}. */
    public static Path path(String name) {
        Path path = root().resolveSibling("shared").resolve(name);
        if ("true".equals(System.getenv("CI"))) {
            assertThat(path).as("CI needs the reference material").exists();
        }
        assumeTrue(Files.exists(path), () -> "skipped, as " + path + " is absent");
        return path;
    }

    public static String text(String name) {
        try {
            return Files.readString(path(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The rows of a tab-separated table, without its header. */
    public static List<String[]> table(String name) {
        try (Stream<String> lines = Files.lines(path(name))) {
            return lines.skip(1).map(line -> line.split("\t", -1)).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The bytes of each structure in a numbered dump, as {@code hardware/index.json} gives them. */
    public static List<byte[]> dump(String number) {
        List<byte[]> structures = new ArrayList<>();
        try (JsonParser json =
                new JsonFactory().createParser(path("hardware/index.json").toFile())) {
            String file = "";
            while (json.nextToken() != null) {
                if (json.currentToken() == JsonToken.VALUE_STRING && "file".equals(json.currentName())) {
                    file = json.getText();
                } else if (json.currentToken() == JsonToken.START_ARRAY
                        && "hex".equals(json.currentName())
                        && file.equals("dumps/" + number + ".txt")) {
                    while (json.nextToken() != JsonToken.END_ARRAY) {
                        structures.add(HexFormat.of().parseHex(json.getText()));
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        assertThat(structures).as("dump " + number).isNotEmpty();
        return structures;
    }
}
