package org.hcaemu.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hcaemu.cli.Hcaemu;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Keeps the README and the pages under docs/ true. Each scenario in a yaml block must pass. Each hcaemu command in a
 * console block must print what is shown, where a line {@code ...} stands for any lines, and a line that ends in
 * {@code ...} for any that starts so. Those in an sh block must succeed, if they need nothing from outside.
 */
class DocumentationTest {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w+)\\n(.*?)^```$");

    private static final Pattern LINK = Pattern.compile("]\\(([\\w./-]*)(?:#([\\w-]+))?\\)");

    /** What feeds the command, its arguments, and what it feeds. */
    private static final Pattern COMMAND = Pattern.compile("(?s)(?:(.*)\\|\\s+)?(?:bin/)?hcaemu ([^|>]*)(?:\\| (.*))?");

    private static final Set<String> OUTPUT_OPTIONS = Set.of("--pcap", "--html");

    @TempDir
    Path folder;

    private static List<Named<String>> blocks(String language) throws IOException {
        List<Named<String>> blocks = new ArrayList<>();
        for (Path page : pages()) {
            BLOCK.matcher(Files.readString(page))
                    .results()
                    .filter(block -> block.group(1).equals(language))
                    .forEach(block -> blocks.add(Named.of(page.getFileName().toString(), block.group(2))));
        }
        return blocks;
    }

    static List<Path> pages() throws IOException {
        try (Stream<Path> top = Files.list(Runs.ROOT);
                Stream<Path> docs = Files.list(Runs.ROOT.resolve("docs"))) {
            return Stream.concat(top, docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }

    /** A table without its head, or a link to a section that is gone, is the sign of an edit that has gone wrong. */
    @ParameterizedTest
    @MethodSource("pages")
    void aPageIsWholeAndLinksOnlyToWhatTheArchiveHas(Path page) throws IOException {
        String prose = BLOCK.matcher(Files.readString(page)).replaceAll("");
        assertThat(prose.split("\n\n+"))
                .filteredOn(paragraph -> paragraph.startsWith("|"))
                .allMatch(table -> table.matches("(?s)[^\n]*\n\\| ---.*"));
        for (MatchResult link : LINK.matcher(prose).results().toList()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            assertThat(link.group(1)).doesNotContain("/src/");
            if (link.group(2) != null) {
                assertThat(Files.readAllLines(target))
                        .filteredOn(line -> line.startsWith("#"))
                        .map(line -> line.replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'))
                        .as(link.group())
                        .anyMatch(link.group(2)::equalsIgnoreCase);
            }
        }
    }

    static Stream<Named<String>> scenarios() throws IOException {
        return blocks("yaml").stream().filter(block -> block.getPayload().matches("(?sm).*^hosts:.*^steps:.*"));
    }

    static Stream<Named<String>> commands() throws IOException {
        return blocks("console").stream().flatMap(block -> Arrays.stream(
                        block.getPayload().replace("\\\n", " ").split("(?m)^\\$ "))
                .filter(session ->
                        COMMAND.matcher(session.lines().findFirst().orElse("")).matches())
                .filter(session -> !session.contains("--vfio-user"))
                .map(session -> Named.of(
                        block.getName() + ": " + session.lines().findFirst().orElseThrow(), session)));
    }

    @ParameterizedTest
    @MethodSource("scenarios")
    void aScenarioThatIsShownPasses(String text) throws IOException {
        Hcaemu result = Runs.of(folder, text, List.of("--quiet"));

        assertThat(result.status()).as(result.err()).isZero();
    }

    static Stream<String> commandsWithoutOutput() throws IOException {
        return blocks("sh").stream()
                .flatMap(block -> block.getPayload().lines())
                .map(line -> line.replaceFirst(" +#.*", ""))
                .filter(line -> line.matches("(bin/)?hcaemu (run examples/|layout|encode)[^|>]*"))
                .distinct();
    }

    @ParameterizedTest
    @MethodSource({"commands", "commandsWithoutOutput"})
    void aCommandPrintsWhatIsShown(String session) throws Exception {
        List<String> lines = session.lines().toList();
        Matcher command = COMMAND.matcher(lines.get(0));
        assertThat(command.matches()).isTrue();

        Hcaemu result = run(command.group(2), command.group(1) == null ? "" : shell(command.group(1), ""));

        String printed =
                (command.group(3) == null ? result.out() : shell(command.group(3), result.out())) + result.err();
        String shown = printed.replace(Runs.ROOT + "/", "").replace(folder + "/", "");
        if (lines.size() == 1) {
            assertThat(result.status()).as(shown).isZero();
        } else {
            assertThat(firstDifference(lines.subList(1, lines.size()), shown))
                    .as("%s%n%s", lines.get(0), shown)
                    .isEmpty();
        }
    }

    @Test
    void aDifferenceIsNoticed() {
        assertThat(firstDifference(List.of("a", "...", "c ..."), "a\nb\nb\nc d\n"))
                .isEmpty();
        assertThat(firstDifference(List.of("a", "c"), "a\nb\nc\n")).contains("c");
        assertThat(firstDifference(List.of("...", "c", "a"), "a\nb\nc\n")).contains("a");
        assertThat(firstDifference(List.of("a"), "a\nb\n")).contains("(the end)");
    }

    /** The first line of those shown that the output does not have in its place. */
    private static Optional<String> firstDifference(List<String> shown, String output) {
        StringBuilder pattern = new StringBuilder();
        String actual = output.lines().map(line -> line.strip() + "\n").collect(Collectors.joining());
        for (String line : shown.stream().map(String::strip).toList()) {
            if (line.equals("...")) {
                pattern.append("(?s:.*?)(?m:^|\\z)");
            } else {
                boolean cut = line.endsWith(" ...");
                pattern.append(Pattern.quote(cut ? line.substring(0, line.length() - " ...".length()) : line));
                pattern.append(cut ? ".*\\n" : "\\n");
            }
            if (!Pattern.compile(pattern.toString()).matcher(actual).lookingAt()) {
                return Optional.of(line);
            }
        }
        return actual.matches(pattern.toString()) ? Optional.empty() : Optional.of("(the end)");
    }

    /** Runs hcaemu in this JVM as if in the checkout's root, but with the files that it writes kept out of there. */
    private Hcaemu run(String words, String input) throws Exception {
        String[] arguments = shell("printf '%s\\0' " + words, "").split("\0", 0);
        for (int i = 1; i < arguments.length; i++) {
            if (OUTPUT_OPTIONS.contains(arguments[i - 1])) {
                arguments[i] = folder.resolve(arguments[i]).toString();
            } else if (arguments[i].startsWith("examples/")) {
                arguments[i] = Runs.ROOT.resolve(arguments[i]).toString();
            }
        }
        InputStream original = System.in;
        System.setIn(new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)));
        try {
            return Hcaemu.run(arguments);
        } finally {
            System.setIn(original);
        }
    }

    private String shell(String command, String input) throws Exception {
        Process process = new ProcessBuilder("sh", "-c", command)
                .directory(Runs.ROOT.toFile())
                .redirectInput(Files.writeString(folder.resolve("input"), input).toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as("%s: %s", command, output).isZero();
        return output;
    }
}
