package org.hcaemu.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hcaemu.cli.scenario.Vocabulary;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.device.AwkwardMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the examples, and the scenarios that cover the format. Each checks its own results. */
class ScenarioFilesTest {
    private static final Map<String, String> MISTAKES =
            Map.of("bad-lkey.yaml", "mkey-violation", "cq-overrun.yaml", "cq-overrun");

    static List<Path> scenarios() throws IOException {
        List<Path> files = new ArrayList<>();
        for (String folder : List.of("examples", "emulator-cli/src/test/resources/scenarios")) {
            try (Stream<Path> entries = Files.list(RunResult.ROOT.resolve(folder))) {
                entries.filter(file -> file.toString().endsWith(".yaml"))
                        .sorted()
                        .forEach(files::add);
            }
        }
        return files;
    }

    @ParameterizedTest
    @MethodSource("scenarios")
    void passes(Path scenario) {
        RunResult result = RunResult.of(scenario);

        assertThat(result.err()).isEmpty();
        assertThat(result.status()).isZero();
        assertThat(result.out()).contains("\npassed: ");
    }

    @ParameterizedTest
    @MethodSource("scenarios")
    void onlyTheExamplesOfMistakesFailUnderStrict(Path scenario) {
        String rule = MISTAKES.get(scenario.getFileName().toString());
        RunResult result = RunResult.of(scenario, "--strict", "--quiet");

        assertThat(result.status()).as(result.err()).isEqualTo(rule == null ? 0 : 1);
        assertThat(result.err()).contains(rule == null ? "" : rule).hasLineCount(rule == null ? 0 : 1);
    }

    @ParameterizedTest
    @EnumSource(AwkwardMode.class)
    void theExamplesPassInEveryAwkwardMode(AwkwardMode mode) throws IOException {
        for (Path scenario : scenarios()) {
            if (scenario.getParent().endsWith("examples")) {
                RunResult result = RunResult.of(scenario, "--quiet", "--awkward", mode.name());
                assertThat(result.status()).as(result.err()).isZero();
            }
        }
    }

    @Test
    void theReferenceHasARowWithTheKeysOfEachStepAndKind() throws IOException {
        String reference = Files.readString(RunResult.ROOT.resolve("docs/scenarios.md"));
        List<Signature> signatures = new ArrayList<>(Vocabulary.steps());
        Vocabulary.kinds()
                .forEach(kind -> signatures.add(
                        new Signature(kind.section(), kind.signature().keys())));

        for (Signature signature : signatures) {
            String row = reference
                    .lines()
                    .filter(line -> line.startsWith("| `" + signature.name() + "` |"))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError("no row for " + signature.name()));
            String described = row + groupsNamedIn(row, reference);
            assertThat(signature.keys()).as(signature.name()).allMatch(key -> described.contains("`" + key + "`"));
        }
    }

    /** The sections that a row links to, which describe keys that several steps share. */
    private static String groupsNamedIn(String row, String reference) {
        return Arrays.stream(reference.split("\n#+ "))
                .filter(section -> row.contains("(#"
                        + section.lines()
                                .findFirst()
                                .orElseThrow()
                                .toLowerCase(Locale.ROOT)
                                .replace(' ', '-') + ")"))
                .collect(Collectors.joining());
    }
}
