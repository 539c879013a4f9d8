package org.hcaemu.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.hcaemu.cli.Hcaemu;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class RunCommandTest {
    private static final Path PINGPONG = Runs.ROOT.resolve("examples/pingpong.yaml");
    private static final String LOSSY = """
            hosts: [a, b]
            steps:
              - fault: {host: a, do: drop, probability: 30%}
              - connect: {ends: [a, b], mtu: 256}
              - post_write: {qp: a, to: b}
              - poll: {cq: a, status: any}
            """;

    @TempDir
    Path folder;

    /** Every scalar of a JSON document, as {@code /path=value}. */
    private static List<String> scalars(String json) throws IOException {
        List<String> found = new ArrayList<>();
        try (JsonParser parser = new JsonFactory().createParser(json)) {
            for (JsonToken token; (token = parser.nextToken()) != null; ) {
                if (token.isScalarValue()) {
                    found.add(parser.getParsingContext().pathAsPointer() + "=" + parser.getText());
                }
            }
        }
        return found;
    }

    @Test
    void theTimelineShowsDoorbellsWqesAndCqes() {
        assertThat(Runs.of(PINGPONG).out())
                .containsSubsequence("brought the adapter up", "doorbell", "control_segment:", "cqe:", "polled");
    }

    @Test
    void theOwnerBitIsSeenToFlipAtEachWrap() throws IOException {
        String json =
                Runs.of(Runs.ROOT.resolve("examples/cq-wrap.yaml"), "--json").out();

        assertThat(scalars(json).stream().filter(scalar -> scalar.matches("/events/\\d+/structures/0/fields/owner=.")))
                .extracting(scalar -> scalar.substring(scalar.length() - 1))
                .containsExactly("0", "0", "0", "0", "1", "1", "1", "1", "0", "0");
    }

    @Test
    void aDumpHasFourDwordsALine() {
        assertThat(Runs.of(Runs.ROOT.resolve("examples/bad-lkey.yaml")).out())
                .containsPattern("entry 0: owner=0 opcode=REQ_ERR.*(\\n +[0-9a-f]{8}( [0-9a-f]{8}){3}){4}\\n");
    }

    @Test
    void quietPrintsNothingOfARunThatPasses() {
        assertThat(Runs.of(PINGPONG, "--quiet")).isEqualTo(new Hcaemu(0, "", ""));
    }

    @Test
    void showChoosesTheTopics() {
        assertThat(Runs.of(PINGPONG, "--show", "Command").out())
                .contains("ENABLE_HCA")
                .doesNotContain("cqe:");
        assertThat(Runs.of(PINGPONG, "--show", "pakcet").err()).contains("--show", "did you mean 'packet'?");
    }

    @Test
    void aFailureIsPartOfTheJsonDocument() throws IOException {
        Hcaemu result = Runs.of(folder, "hosts: a\nsteps:\n- poll: a", List.of("--json", "--quiet"));

        assertThat(result.status()).isEqualTo(1);
        assertThat(scalars(result.out())).contains("/passed=false", "/failure/line=3", "/steps=1");
    }

    @Test
    void theSeedDecidesTheRun() throws IOException {
        String first = Runs.of(folder, LOSSY, List.of("--seed", "0x10")).out();

        assertThat(Runs.of(folder, LOSSY + "seed: 16", List.of()).out()).isEqualTo(first);
        assertThat(Runs.of(folder, LOSSY + "seed: 16", List.of("--seed", "17")).out())
                .isNotEqualTo(first);
    }

    @Test
    void letterCaseAndHyphensDoNotMatter() throws IOException {
        String text = "HOSTS: [Alice]\nSteps: [Connect: ALICE, Post-Nop: alice, POLL: {CQ: Alice.CQ, Update-CI: No}]";

        assertThat(Runs.of(folder, text, List.of("-q"))).isEqualTo(new Hcaemu(0, "", ""));
    }

    @Test
    void aCaptureCanBeReplayedIntoAnotherRun() throws IOException {
        String start = "hosts: [a, b]\nsteps:\n- connect: [a, b]\n- post_recv: b\n";
        String capture = folder.resolve("sent.pcap").toString();
        Runs.of(folder, start + "- post_send: {qp: a, text: recorded}", List.of("--pcap", capture));

        String replay = "- replay: {host: b, file: sent.pcap}\n- poll: b\n- expect: {at: b, text: recorded}";
        assertThat(Runs.of(folder, start + replay, List.of("-q"))).isEqualTo(new Hcaemu(0, "", ""));

        byte[] recorded = Files.readAllBytes(Path.of(capture));
        assertThat(Runs.of(folder, start + replay, List.of("--pcap", capture)).err())
                .contains("the scenario reads it");
        assertThat(Path.of(capture)).hasBinaryContent(recorded);
    }

    @Test
    void aRepeatedMistakeIsShownOnceAndCounted() throws IOException {
        String text = "hosts: a\nsteps: [repeat: {times: 3, steps: [command: {name: DEALLOC_PD, status: any}]}]";

        assertThat(Runs.of(folder, text, List.of("--show", "none")).out())
                .containsOnlyOnce("Send well-formed")
                .contains("(3 times)");
        assertThat(scalars(Runs.of(folder, text, List.of("--json", "--strict")).out()))
                .contains("/findings/0/rule=bad-command-or-transition", "/findings/0/count=3", "/passed=false");
        assertThat(Runs.of(folder, text, List.of("--no-check", "-q"))).isEqualTo(new Hcaemu(0, "", ""));
    }

    @Test
    void anAwkwardModeReachesTheAdapters() throws IOException {
        String text = "hosts: a\nsteps: [connect: a, post_nop: a, expect_empty: a]";

        assertThat(Runs.of(folder, text, List.of()).status()).isEqualTo(1);
        assertThat(Runs.of(folder, text, List.of("--awkward", "late-fetch")).status())
                .isZero();
        assertThat(Runs.of(folder, text + "\nawkward: late-fetch", List.of()).status())
                .isZero();
    }

    @Test
    void aPageIsWrittenAlsoOfARunThatFails() throws IOException {
        Path page = folder.resolve("run.html");
        Hcaemu result =
                Runs.of(folder, "title: Waiting\nhosts: a\nsteps: [poll: a]", List.of("--html", page.toString()));

        assertThat(result.status()).isEqualTo(1);
        assertThat(page).content(StandardCharsets.UTF_8).contains("Waiting");
    }

    @Test
    void anOutputNeverReplacesTheScenario() throws IOException {
        Hcaemu result = Runs.of(
                folder, LOSSY, List.of("--pcap", folder.resolve("s.yaml").toString()));

        assertThat(result.status()).isEqualTo(2);
        assertThat(folder.resolve("s.yaml")).hasContent(LOSSY);
    }

    @Test
    void eachOutputNeedsAFileOfItsOwn() throws IOException {
        String file = folder.resolve("out").toString();

        assertThat(Runs.of(folder, LOSSY, List.of("--pcap", file, "--html", file))
                        .err())
                .contains("can't both write");
        assertThat(Runs.of(folder, LOSSY, List.of("--html", "-")).err()).contains("take a file, not '-'");
        assertThat(Path.of(file)).doesNotExist();
    }

    @Test
    void anOutputIsKnownThroughLinksAndBeforeItExists() throws IOException {
        String file = folder.resolve("out").toString();
        String linked = Files.createSymbolicLink(folder.resolve("here"), folder)
                .resolve("out")
                .toString();
        String keyed = "{hosts: {a: {tags: {t: {scalable: true, key_file: out}}}}, steps: []}";

        assertThat(Runs.of(folder, LOSSY, List.of("--pcap", file, "--html", linked))
                        .err())
                .contains("can't both write");
        assertThat(Runs.of(folder, keyed, List.of("--pcap", linked)).err()).contains("the scenario reads it");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aPageThatCannotBeWrittenLeavesTheCaptureAndTheJsonWhole() throws IOException {
        Path capture = folder.resolve("out.pcap");
        Hcaemu result = Runs.of(folder, LOSSY, List.of("--json", "--pcap", capture.toString(), "--html", "/dev/full"));

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.out().strip()).contains("\"passed\"").endsWith("}");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("s.yaml", "out.pcap");
    }

    @Test
    void everyKindOfPostCanBeUnchecked() throws IOException {
        Hcaemu result = Runs.of(folder, """
                hosts: {a: {keys: {k: fast}}}
                steps:
                  - post_recv: {qp: a, unchecked: true}
                  - post_nop: {qp: a, unchecked: true}
                  - post_invalidate: {qp: a, key: k, unchecked: true}
                  - expect_value: {value: $a.qp.rq_head + $a.qp.sq_head, equals: 4}
                  - expect_failure: {message: not ready to send, steps: [post_nop: a]}
                """, List.of());

        assertThat(result.status()).as(result.err()).isZero();
    }

    @Test
    void aFolderIsNoKeyFile() throws IOException {
        assertThat(Runs.of(folder, "{hosts: {a: {tags: {t: {scalable: true, key_file: /}}}}, steps: []}", List.of())
                        .err())
                .contains("key file /: it is not a regular file");
    }

    @Test
    void aTruncatedKeyFileIsBadInput() throws IOException {
        Path keys = Files.write(folder.resolve("keys"), new byte[] {0, 1});
        Hcaemu result =
                Runs.of(folder, "{hosts: {a: {tags: {t: {scalable: true, key_file: keys}}}}, steps: []}", List.of());

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains("s.yaml:1:", keys.toString(), "truncated");
        assertThat(keys).hasBinaryContent(new byte[] {0, 1});
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aCaptureDoesNotShareStandardOutput() throws IOException {
        assertThat(Runs.of(folder, LOSSY, List.of("--json", "--pcap", "/dev/stdout"))
                        .err())
                .contains("cannot write /dev/stdout: the JSON goes there");
    }

    @Test
    void aFileThatCannotBeReadIsBadInput() {
        assertThat(Runs.of(folder.resolve("absent.yaml")).err()).contains("absent.yaml: no such file");
        assertThat(Runs.of(folder).status()).isEqualTo(2);
    }

    @Test
    void anOutputReplacesOnlyAnEmptyFileOrOneOfItsOwnKind() throws IOException {
        String other = Files.writeString(folder.resolve("a.yaml"), LOSSY).toString();
        String page = Files.createFile(folder.resolve("page")).toString();
        String capture = Files.createFile(folder.resolve("capture")).toString();
        for (int again = 0; again < 2; again++) {
            assertThat(Runs.of(folder, LOSSY, List.of("-q", "--html", page, "--pcap", capture))
                            .status())
                    .isZero();
        }

        assertThat(Runs.of(folder, LOSSY, List.of("--html", other)).err())
                .contains("a.yaml: it exists and is not a web page");
        assertThat(Runs.of(folder, LOSSY, List.of("--pcap", other)).err()).contains("is not a capture");
        assertThat(Runs.of(folder, LOSSY, List.of("--pcap", page)).status()).isEqualTo(2);
        assertThat(Runs.of(folder, LOSSY, List.of("--html", capture)).status()).isEqualTo(2);
        assertThat(Hcaemu.run("layout", "--html", other).status()).isEqualTo(2);
        assertThat(Path.of(other)).hasContent(LOSSY);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aCaptureThatCannotBeWrittenIsRefusedBeforeTheRun() throws IOException {
        Hcaemu result = Runs.of(folder, LOSSY, List.of("--pcap", "/dev/full"));

        assertThat(result).isEqualTo(new Hcaemu(2, "", "hcaemu: cannot write /dev/full: No space left on device\n"));
    }
}
