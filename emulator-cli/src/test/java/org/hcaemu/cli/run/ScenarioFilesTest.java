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
import org.hcaemu.cli.Hcaemu;
import org.hcaemu.cli.scenario.steps.Families;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the examples, and the scenarios that cover the format. Each checks its own results. */
class ScenarioFilesTest {
    private static final Map<String, String> MISTAKES =
            Map.of("bad-lkey.yaml", "mkey-violation", "cq-overrun.yaml", "cq-overrun");

    static List<Path> scenarios() throws IOException {
        List<Path> files = new ArrayList<>();
        for (String folder : List.of("examples", "examples/tutorial", "emulator-cli/src/test/resources/scenarios")) {
            try (Stream<Path> entries = Files.list(Runs.ROOT.resolve(folder))) {
                entries.filter(file -> file.toString().endsWith(".yaml"))
                        .sorted()
                        .forEach(files::add);
            }
        }
        return files;
    }

    @ParameterizedTest
    @MethodSource("scenarios")
    void passesAndMakesNoMistakeButTheOneThatItShows(Path scenario) {
        String rule = MISTAKES.get(scenario.getFileName().toString());
        Hcaemu result = Runs.of(scenario, "--strict", "--quiet");

        assertThat(result.status()).as(result.err()).isEqualTo(rule == null ? 0 : 1);
        assertThat(result.err()).contains(rule == null ? "" : rule).hasLineCount(rule == null ? 0 : 1);
    }

    static List<Path> examples() throws IOException {
        return scenarios().stream()
                .filter(file -> file.getParent().endsWith("examples"))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("examples")
    void passesWhenTheAdaptersAreAwkward(Path example) {
        for (String modes : List.of("all", "early-fetch,trust-blueflame")) {
            Hcaemu result = Runs.of(example, "--quiet", "--awkward", modes);
            assertThat(result.status()).as(result.err()).isZero();
        }
    }

    @Test
    void theReferenceHasARowWithTheKeysOfEachStepAndKind() throws IOException {
        String reference = Files.readString(Runs.ROOT.resolve("docs/scenarios.md"));
        List<Signature> signatures = new ArrayList<>(Families.VOCABULARY.steps());
        Families.VOCABULARY
                .kinds()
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
