package org.hcaemu.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
}
