package org.hcaemu.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.hcaemu.cli.Hcaemu;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.CqeWritten;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The run report and the atlas, as a person uses them. */
@Tag("lane")
@Tag("browser")
class PagesTest {
    private static final String HOSTILE = "</script><img src=x onerror=alert(1)><!-- & \u2028 \"";
    private static final String ERROR_CQE = """
            > [  408.380181] infiniband mlx5_0: dump_cqe:272:(pid 0): dump error cqe
            > [  408.380187] 00000000: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
            > [  408.380189] 00000010: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
            > [  408.380191] 00000020: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
            > [  408.380192] 00000030: 00 00 00 00 00 00 88 13 10 00 01 A2 00 07 5A D3
            """;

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
        assertThat(browser.console()).isEmpty();
    }

    private static void open(HtmlReport report, String name) {
        report.write(folder.resolve(name));
        browser.open(folder.resolve(name));
    }

    private static void openRun(String example) {
        Path page = folder.resolve(example + ".html");
        String scenario = Path.of(System.getProperty("hcaemu.root"), "examples", example + ".yaml")
                .toString();
        assertThat(Hcaemu.run("run", scenario, "--quiet", "--html", page.toString())
                        .status())
                .isZero();
        browser.open(page);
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
    void theAtlasFindsDrawsAndDecodes() throws IOException {
        Path page = folder.resolve("atlas.html");
        assertThat(Hcaemu.run("layout", "--html", page.toString()).status()).isZero();
        browser.open(page);
        assertThat(browser.texts("#index a")).hasSameSizeAs(Layouts.all());
        browser.evaluate("layouts.forEach(layout => { data.first = layout.name; drawLayout(); })");
        browser.type("/cqc" + Chromium.ENTER);
        assertThat(browser.text("#layout")).contains("cq_context", "28:24log_cq_size", "CQ_OVERFLOW");
        browser.screenshot("atlas");

        browser.paste("#paste", ERROR_CQE);
        assertThat(browser.text("#decoded")).contains("REMOTE_ACCESS_ERR", "rkey is stale", "qpn0x1a2");
        browser.screenshot("atlas-decode");
        browser.paste("#paste", "00000000 ".repeat(13) + "13880000 a2010010 d35a0700");
        assertThat(browser.text("#decoded")).contains("byte-swapped", "qpn0x1a2");
        browser.paste("#paste", ERROR_CQE.substring(0, ERROR_CQE.lastIndexOf('>')));
        assertThat(browser.text("#decoded")).contains("16 bytes are missing");
        browser.paste(
                "#paste",
                Hcaemu.run("encode", "cqc", "log_cq_size=7", "dbr_addr=0xffff800012345678")
                        .out());
        assertThat(browser.text("#decoded table")).contains("log_cq_size7", "dbr_addr0xffff800012345678");
    }
}
