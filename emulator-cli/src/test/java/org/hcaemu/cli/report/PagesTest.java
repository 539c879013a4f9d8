package org.hcaemu.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.hcaemu.cli.Hcaemu;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.CqeWritten;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.QpStateChanged;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.misuse.Finding;
import org.hcaemu.trace.misuse.Rule;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The run report, as a person uses it. */
@Tag("lane")
@Tag("browser")
class PagesTest {
    private static final String HOSTILE = "</script><img src=x onerror=alert(1)><!-- & \u2028 \"";

    @TempDir
    static Path folder;

    private static Chromium browser;

    private record Note(Topic topic, String summary) implements Event {}

    @BeforeAll
    static void start() throws IOException {
        browser = new Chromium(folder.resolve("profile"));
    }

    @AfterAll
    static void stop() {
        browser.close();
    }

    @AfterEach
    void theConsoleStaysEmpty() {
        browser.resize(Chromium.WIDE);
        assertThat(browser.console()).isEmpty();
    }

    private static void open(HtmlReport report, String name) {
        report.write(folder.resolve(name));
        browser.open(folder.resolve(name));
    }

    private static void openRun(String example) {
        assertThat(run(Path.of(System.getProperty("hcaemu.root"), "examples", example + ".yaml")))
                .isZero();
    }

    /** Opens the page of a run, and returns the run's exit status. */
    private static int run(Path scenario, String... options) {
        Path page = folder.resolve(scenario.getFileName() + ".html");
        List<String> arguments = new ArrayList<>(List.of("run", scenario.toString(), "-q", "--html", page.toString()));
        arguments.addAll(List.of(options));
        int status = Hcaemu.run(arguments.toArray(String[]::new)).status();
        browser.open(page);
        return status;
    }

    private static Path scenario(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name + ".yaml"), text);
    }

    @Test
    void steppingByKeyboardShowsTheOwnerBitFlip() {
        openRun("cq-wrap");
        browser.type("/cqe owner=" + Chromium.ENTER);
        browser.type(Chromium.HOME + Chromium.DOWN.repeat(3));
        assertThat(browser.texts(".ring.cqe .entry")).containsExactly("0", "0", "0", "0");
        assertThat(browser.text("#detail .box.changed")).contains("wqe_counter").doesNotContain("owner");
        browser.type(Chromium.DOWN);
        assertThat(browser.texts(".ring.cqe .entry")).containsExactly("1", "0", "0", "0");
        assertThat(browser.texts(".ring.cqe .pointer")).containsExactly("C", "P", "", "");
        assertThat(browser.text(".ring.cqe p")).contains("P 5, C 4");
        assertThat(browser.texts("#detail .box.changed")).contains("owner1");
        browser.type(Chromium.ENTER);
        assertThat(browser.text("#detail tr.changed")).contains("1 (was 0)");
        browser.click(".ring.cqe .slot:nth-child(3) a");
        assertThat(browser.text("#detail .summary")).contains("[2] owner=0");
    }

    @Test
    void aPingPongIsDrawnAcrossItsHostsInLightAndDark() throws IOException {
        browser.preferColours("light");
        openRun("pingpong");
        assertThat(browser.texts("#lanes b")).hasSize(2);
        assertThat((long) browser.evaluate("Math.max(...[...document.querySelectorAll('#arrows .packet')]"
                        + ".map(path => path.getBBox().width))"))
                .isGreaterThan(30);
        browser.screenshot("report");
        Object light = browser.evaluate("getComputedStyle(document.body).backgroundColor");
        browser.preferColours("dark");
        assertThat(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
                .isNotEqualTo(light);
        browser.type("/sent" + Chromium.ENTER);
        assertThat(browser.text("#detail h3")).contains("ethernet_header", "bth");
        browser.screenshot("report-dark");
        browser.type("t");
        assertThat(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
                .isEqualTo(light);
        browser.preferColours("light");
    }

    @Test
    void aFindingLeadsToItsMoment() throws IOException {
        openRun("cq-overrun");
        browser.type(Chromium.HOME);
        assertThat(browser.text("#rings")).doesNotContain("failed");
        browser.click("#findings a");
        assertThat(browser.text(".row[aria-selected=true]")).contains("cq-overrun");
        browser.screenshot("report-finding");
        browser.type(Chromium.HOME + "f");
        assertThat(browser.text("#detail .summary")).contains("cq-overrun");
        assertThat(browser.text("#rings")).contains("P 4, C 0 failed");
    }

    @Test
    void aUsersTextStaysText() {
        HtmlReport report = new HtmlReport(HOSTILE);
        report.onEvent(0, HOSTILE, new Note(Topic.MISUSE, HOSTILE));
        open(report, "hostile.html");
        for (String place : List.of("#title", "#lanes b", "#findings a", "#detail .summary", ".row span")) {
            assertThat(browser.text(place)).endsWith(HOSTILE);
        }
        assertThat(browser.texts("img")).isEmpty();
    }

    @Test
    void aLongRunKeepsItsLatestEventsAndDrawsOnlyThoseInView() {
        HtmlReport report = new HtmlReport("long", 100_000);
        report.onEvent(0, "alice", new Note(Topic.MISUSE, "an early finding"));
        for (int i = 0; i < 120_000; i++) {
            Cqe cqe = new Cqe().allocate().wqeCounter(i & 0xffff).owner(i / 64 % 2);
            report.onEvent(i, "alice", new CqeWritten(1, i, i % 64, Bytes.copyOf(cqe.buffer(), 0, Cqe.SIZE)));
        }
        open(report, "long.html");
        assertThat(browser.text("#dropped")).isEqualTo("The run had 120001 events. This page keeps the latest 100000.");
        assertThat(browser.text("#findings")).contains("an early finding");
        browser.type(Chromium.END + Chromium.UP);
        assertThat(browser.text(".row[aria-selected=true]")).contains("wqe_counter=" + 119_998 % 65_536);
        browser.click("#scrubber");
        assertThat(browser.text("#position")).matches("event (69|70)\\d\\d\\d of 120001");
        assertThat((long) browser.evaluate("document.querySelectorAll('*').length"))
                .isLessThan(1000);
    }

    @Test
    void aRunWithoutEventsSaysSo() {
        open(new HtmlReport("empty"), "empty.html");
        browser.type(Chromium.DOWN + "fe");
        assertThat(browser.text("#detail")).contains("no events");
    }

    @Test
    void aFailedRunSaysFirstWhereAndWhy() throws IOException {
        Path scenario = scenario("refused", """
                hosts:
                  alice: {memory: {source: 4KiB}}
                  bob: {memory: {target: 4KiB}}
                steps:
                  - connect: [alice, bob]
                  - post_send: {qp: alice, from: source}
                  - expect: {at: target, text: hello}
                """);
        assertThat(run(scenario)).isOne();
        assertThat(browser.inView("#failure").get(0)).startsWith("The run failed at " + scenario + ":7");
        assertThat(browser.text("#failure"))
                .contains(browser.text("#detail .summary").replace("failed: ", ""));
        assertThat(browser.evaluate("document.title")).asString().startsWith("Failed");
        browser.screenshot("report-failed");
        browser.click("#failure a");
        assertThat(browser.text("#detail .summary")).startsWith("line 7: expect");
        openRun("pingpong");
        assertThat(browser.text("#failure")).isEmpty();
    }

    @Test
    void aRunThatFailsByItsFindingsSaysSo() throws IOException {
        Path scenario = scenario("strict", """
                hosts:
                  alice: {memory: {source: 4KiB}}
                  bob: {memory: {target: 4KiB}}
                steps:
                  - connect: [alice, bob]
                  - fault: {host: alice, do: drop}
                """);
        assertThat(run(scenario, "--strict")).isOne();
        assertThat(browser.text("#failure")).contains("The run failed", "--strict", "fault-never-strikes");
    }

    @Test
    void aNumberInHexHasItsPrefix() {
        HtmlReport report = new HtmlReport("hex");
        ErrorCqe cqe = new ErrorCqe().allocate().opcode(CqeOpcode.REQ_ERR).syndrome(0x12);
        report.onEvent(0, "alice", new CqeWritten(1, 0, 0, Bytes.copyOf(cqe.buffer(), 0, Cqe.SIZE)));
        open(report, "hex.html");
        assertThat(browser.texts("#detail .box b")).contains("0x12").doesNotContain("12");
    }

    @Test
    void nothingIsCutInANarrowWindowWithFourHosts() throws IOException {
        browser.resize(1000);
        assertThat(run(scenario("four", """
                hosts:
                  alice: {memory: {source: 8}}
                  bob: {memory: {target: 8}}
                  charlotte: {memory: {third: 8}}
                  dominique: {memory: {fourth: 8}}
                steps:
                  - connect: [alice, bob]
                  - connect: [charlotte, dominique]
                  - repeat:
                      times: 1012
                      steps:
                        - post_write: {qp: alice, from: source, to: target}
                        - poll: alice
                """))).isZero();
        browser.type("/cqe wqe_counter 1007" + Chromium.ENTER + Chromium.ENTER);
        assertThat(browser.texts("#lanes b")).containsExactly("alice", "bob", "charlotte", "dominique");
        assertThat(browser.texts(".ring.wqe .entry")).contains("999", "1007");
        assertThat(browser.texts("#detail td")).isNotEmpty();
        browser.screenshot("report-narrow");
        assertThat(browser.clipped("#lanes *, .ring p, .entry, #detail, #detail td, #detail .box b"))
                .isEmpty();
    }

    @Test
    void theFilterTakesNumbersWholeAndKnowsTopicsAndSeverities() {
        HtmlReport report = new HtmlReport("filter");
        for (String summary : List.of("psn 26, 8 bytes", "psn 126", "psn 260", "psn 3, msn 26", "to QP 0x1a0")) {
            report.onEvent(0, "alice", new Note(Topic.PACKET, summary));
        }
        report.onEvent(0, "alice", new QpStateChanged(0x1a, 3, 6, "a cause", Bytes.copyOf(new byte[0])));
        open(report, "filter.html");
        browser.paste("#search", "psn 26");
        assertThat(browser.texts(".row span")).containsExactly("psn 26, 8 bytes");
        for (String words : List.of("0x1a", "state", "error")) {
            browser.paste("#search", words);
            assertThat(browser.texts(".row span")).singleElement().asString().endsWith("a cause");
        }
        browser.paste("#search", "psn (27");
        assertThat(browser.inView("#nothing:not([hidden])")).containsExactly("No event matches \"psn (27\".");
    }

    @Test
    void aRetransmissionDoesNotLookLikeAFirstSend() throws IOException {
        openRun("lossy-link");
        List<?> sends = (List<?>) browser.evaluate("events.filter(event => event.source === 'alice')"
                + ".map(event => event.summary).filter(summary => /^(re)?sent /.test(summary))");
        Set<String> seen = new HashSet<>();
        for (Object send : sends) {
            boolean first = seen.add(send.toString().replaceFirst(".* psn (\\d+).*", "$1"));
            assertThat(send.toString()).startsWith(first ? "sent" : "resent");
        }
        assertThat(sends.size()).isGreaterThan(seen.size());
        browser.type("/received retransmission" + Chromium.ENTER + Chromium.HOME);
        browser.paste("#search", " ");
        assertThat(browser.evaluate("getComputedStyle(document.querySelector('#arrows .again')).strokeDasharray"))
                .isNotEqualTo("none");
        browser.screenshot("report-resent");
    }

    @Test
    void backAndReloadKeepThePlace() {
        openRun("cq-overrun");
        browser.type(Chromium.HOME + Chromium.DOWN.repeat(250) + Chromium.HOME + Chromium.DOWN.repeat(5));
        browser.await("location.hash === linkTo(5)");
        browser.reload();
        assertThat(browser.text("#position")).startsWith("event 6 of");
        browser.type(Chromium.DOWN.repeat(2));
        browser.click("#findings a");
        assertThat(browser.text("#detail .summary")).contains("cq-overrun");
        browser.back();
        assertThat(browser.text("#position")).startsWith("event 8 of");
    }

    @Test
    void twoFormsOfAWqeAreLabelledAndTheirDifferencesMarked() throws IOException {
        List<Event.Part> forms = Stream.of(5, 6)
                .map(immediate -> new ControlSegment().allocate().imm(immediate).buffer())
                .map(wqe -> new Event.Part(ControlSegment.layout(), Bytes.copyOf(wqe, 0, ControlSegment.SIZE)))
                .toList();
        HtmlReport report = new HtmlReport("forms");
        report.onEvent(0, "alice", new Finding(Rule.WQE_CHANGED_IN_FLIGHT, "alice", "QP 0x1", "it changed", forms));
        open(report, "forms.html");
        assertThat(browser.texts("#detail .form"))
                .containsExactly("The WQE at its doorbell", "The WQE as changed before its completion");
        assertThat(browser.texts("#detail .box.changed")).containsExactly("imm5", "imm6");
        openRun("mistakes/blueflame-mismatch");
        assertThat(browser.texts("#detail .form"))
                .containsExactly("The WQE in the ring", "The WQE as copied by BlueFlame");
        assertThat(browser.texts("#detail .box.changed")).hasSizeGreaterThan(1).doesNotHaveDuplicates();
        browser.screenshot("report-compared");
    }
}
