package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each whole program in the docs compiles, runs, and prints the text block that follows it. */
class JavaExamplesTest {
    private static final Pattern PROGRAM =
            Pattern.compile("```java\n(import .*?public class (\\w+).*?)```(.*?)(?=```java|\\z)", Pattern.DOTALL);
    private static final Pattern OUTPUT = Pattern.compile("```text\n(.*?)```", Pattern.DOTALL);

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "README.md",
                "docs/java-api.md",
                "docs/services.md",
                "docs/ethernet.md",
                "docs/dc.md",
                "docs/infiniband.md",
                "docs/signatures.md"
            })
    void programsDoWhatThePageSays(String page) throws Exception {
        List<MatchResult> programs = PROGRAM.matcher(read(page)).results().toList();
        assertThat(programs).isNotEmpty();
        for (MatchResult program : programs) {
            Matcher output = OUTPUT.matcher(program.group(3));
            assertThat(output.find()).as("the output of " + program.group(2)).isTrue();
            assertThat(run(program.group(2), program.group(1))).isEqualToNormalizingNewlines(output.group(1));
        }
    }

    private static String read(String page) throws IOException {
        return Files.readString(Path.of(System.getProperty("hcaemu.root"), page));
    }

    private String run(String name, String source) throws Exception {
        Path file = Files.writeString(folder.resolve(name + ".java"), source);
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        String classPath = System.getProperty("java.class.path");
        int status = javax.tools.ToolProvider.getSystemJavaCompiler()
                .run(null, printed, printed, "-proc:none", "-cp", classPath, file.toString());
        assertThat(status).as(printed.toString(StandardCharsets.UTF_8)).isZero();
        printed.reset();
        PrintStream console = System.out;
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
            loader.loadClass(name).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        } finally {
            System.setOut(console);
        }
        return printed.toString(StandardCharsets.UTF_8);
    }
}
