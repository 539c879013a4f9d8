package org.hcaemu.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.hcaemu.cli.Hcaemu;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The step {@code include}, and the exercises that rest on it. */
class IncludeTest {
    @TempDir
    Path folder;

    private void write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.writeString(folder.resolve(name), text);
    }

    private Hcaemu run(String steps, String... options) throws IOException {
        return Runs.of(folder, "hosts: a\nsteps: [" + steps + "]", List.of(options));
    }

    @Test
    void stepsShareVariablesAndNameFilesFromWhereTheyStand() throws IOException {
        write("sub/one.yaml", "- let: {name: n, value: $n + 1}\n- include: two.yaml");
        write("sub/two.yaml", "version: 1\nsteps: [let: {name: n, value: $n * 10}]");
        write("empty.yaml", "# to do");

        Hcaemu result = run("let: {name: n, value: 1}, include: sub/one.yaml, include: empty.yaml,"
                + " expect_value: {value: $n, equals: 20}");

        assertThat(result.status()).as(result.err()).isZero();
        assertThat(result.out()).contains("line 2 of " + folder.resolve("sub/two.yaml") + ": let", "passed: 7 steps");
    }

    @Test
    void aMistakeAndAFailureNameTheFileThatHoldsThem() throws IOException {
        write("wrong.yaml", "\n- pol: a");
        write("failing.yaml", "\n\n- poll: a");

        assertThat(run("include: wrong.yaml").err()).contains("wrong.yaml:2:3: unknown step 'pol'");
        assertThat(run("include: failing.yaml").err()).contains("failing.yaml:3:3: a completion");
        assertThat(run("include: failing.yaml", "--json").out()).contains("failing.yaml\",");
    }

    @Test
    void anIncludedFileIsNoOutputEvenIfItIsEmpty() throws IOException {
        write("empty.yaml", "");

        assertThat(run("include: empty.yaml", "--html", folder + "/empty.yaml").err())
                .contains("the scenario reads it");
    }

    @Test
    void refusesCirclesAndFloods() throws IOException {
        write("ping.yaml", "- include: pong.yaml");
        write("pong.yaml", "- include: ./ping.yaml");
        for (int i = 0; i < 9; i++) {
            write("deep" + i, "- include: deep" + (i + 1));
            write("wide" + i, i == 4 ? "" : ("- include: wide" + (i + 1) + "\n").repeat(50));
        }
        write("heavy", "- note: " + "x".repeat(3 << 20));

        assertThat(run("include: ping.yaml").err()).contains("includes itself").hasLineCount(1);
        assertThat(run("include: deep0").err()).contains("limit of 8 levels").hasLineCount(1);
        assertThat(run("include: wide0").err()).contains("limit of 1000 files").hasLineCount(1);
        assertThat(run("include: heavy,".repeat(3)).err())
                .contains("limit of 8388608 bytes")
                .hasLineCount(1);
    }

    static List<Path> exercises() throws IOException {
        try (Stream<Path> entries = Files.list(Runs.ROOT.resolve("examples/exercises"))) {
            return entries.filter(Files::isDirectory).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("exercises")
    void anExerciseFailsAsItIsSetAndPassesWithItsSolution(Path exercise) throws IOException {
        Hcaemu unsolved = Runs.of(exercise.resolve("check.yaml"), "-q");
        Files.copy(exercise.resolve("solution.yaml"), folder.resolve("answer.yaml"));
        Hcaemu solved =
                Runs.of(Files.copy(exercise.resolve("check.yaml"), folder.resolve("check.yaml")), "-q", "--strict");

        assertThat(unsolved.status()).as(unsolved.err()).isOne();
        assertThat(solved).isEqualTo(new Hcaemu(0, "", ""));
    }
}
