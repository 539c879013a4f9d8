package org.hcaemu.cli.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.hcaemu.cli.Hcaemu;

/** Runs scenarios in this JVM. */
final class Runs {
    static final Path ROOT = Path.of(System.getProperty("hcaemu.root")).normalize();

    private Runs() {}

    static Hcaemu of(Path scenario, String... options) {
        return Hcaemu.run(Stream.concat(Stream.of("run", scenario.toString()), Stream.of(options))
                .toArray(String[]::new));
    }

    static Hcaemu of(Path folder, String text, List<String> options) throws IOException {
        return of(Files.writeString(folder.resolve("s.yaml"), text), options.toArray(String[]::new));
    }
}
