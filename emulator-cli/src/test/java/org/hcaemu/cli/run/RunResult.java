package org.hcaemu.cli.run;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.hcaemu.cli.Main;

/** What {@code hcaemu run} printed and returned. */
record RunResult(int status, String out, String err) {
    static final Path ROOT = Path.of(System.getProperty("hcaemu.root"));

    static RunResult of(Path scenario, String... options) {
        List<String> arguments = new ArrayList<>(List.of("run", scenario.toString()));
        arguments.addAll(List.of(options));
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments.toArray(String[]::new));
        return new RunResult(status, out.toString(), err.toString());
    }

    static RunResult of(Path folder, String text, List<String> options) throws IOException {
        return of(Files.writeString(folder.resolve("s.yaml"), text), options.toArray(String[]::new));
    }
}
