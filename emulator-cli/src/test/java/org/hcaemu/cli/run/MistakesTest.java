package org.hcaemu.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.hcaemu.cli.Hcaemu;
import org.hcaemu.cli.JsonValues;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.trace.misuse.Rule;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each misuse rule names its own mistake and no other, and what is legal gets no finding. */
class MistakesTest {
    /** Runs a scenario whose steps must all hold, and returns the summaries of its findings. */
    private static List<String> findings(Path scenario) {
        Hcaemu run = Hcaemu.run("run", "--json", "--strict", "--show", "misuse", scenario.toString());
        assertThat(JsonValues.member(run.out(), "failure")).as(run.err()).isNull();
        List<String> findings = ((List<?>) JsonValues.member(run.out(), "events"))
                .stream()
                        .map(event -> (Map<?, ?>) event)
                        .filter(event -> event.get("topic").equals("misuse"))
                        .map(event -> (String) event.get("summary"))
                        .toList();
        assertThat(run.status()).isEqualTo(findings.isEmpty() ? ExitStatus.SUCCESS : ExitStatus.FOUND);
        return findings;
    }

    @ParameterizedTest
    // That one takes a real process, so its example is in C, and the lane of exec runs it.
    @EnumSource(value = Rule.class, names = "UNMAPPED_WHILE_REGISTERED", mode = EnumSource.Mode.EXCLUDE)
    void eachRuleHasAnExampleThatTriggersItAloneAndARowInTheManual(Rule rule) throws IOException {
        assertThat(findings(Runs.ROOT.resolve("examples/mistakes/" + rule.id() + ".yaml")))
                .singleElement()
                .asString()
                .startsWith(rule.id() + ": ");
        assertThat(Files.readString(Runs.ROOT.resolve("docs/misuse.md"))).contains("\n| `" + rule.id() + "` |");
    }

    static Stream<Arguments> cases() throws IOException {
        String all = Files.readString(Runs.ROOT.resolve("emulator-cli/src/test/resources/misuse-cases.yaml"));
        Pattern title = Pattern.compile("(?m)^title: \"?(\\S+) \\| ([^\"\n]+)");
        return Stream.of(all.split("\n---\n")).map(scenario -> {
            MatchResult match = title.matcher(scenario).results().findFirst().orElseThrow();
            return Arguments.of(match.group(1), match.group(2), scenario);
        });
    }

    @ParameterizedTest(name = "{0}: {1}")
    @MethodSource("cases")
    void aCaseGetsTheFindingThatItsTitleNames(String rule, String words, String scenario, @TempDir Path folder)
            throws IOException {
        List<String> findings = findings(Files.writeString(folder.resolve("case.yaml"), scenario));
        if (rule.equals("none")) {
            assertThat(findings).isEmpty();
        } else {
            assertThat(findings)
                    .singleElement()
                    .asString()
                    .startsWith(rule + ": ")
                    .contains(words);
        }
    }

    @Test
    void allowSilencesItsRulesAndNoOther() {
        String scenario = Runs.ROOT.resolve("examples/mistakes/cq-overrun.yaml").toString();
        Hcaemu allowed = Hcaemu.run("run", "-q", "--strict", "--allow", "sq-overrun,cq-overrun", scenario);
        assertThat(allowed.status()).isEqualTo(ExitStatus.SUCCESS);
        assertThat(allowed.err()).isEmpty();
        assertThat(Hcaemu.run("run", "-q", "--strict", "--allow", "sq-overrun", scenario)
                        .status())
                .isEqualTo(ExitStatus.FOUND);
        assertThat(Hcaemu.run("run", "--allow", "cq-overun", scenario).err()).contains("cq-overun", "overrun");
    }
}
