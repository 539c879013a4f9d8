package org.hcaemu.cli.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.hcaemu.cli.Hcaemu;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The atlas, as a person uses it. */
@Tag("lane")
@Tag("browser")
class AtlasTest {
    @TempDir
    static Path folder;

    private static Chromium browser;

    @BeforeAll
    static void start() throws IOException {
        assertThat(Hcaemu.run("layout", "--html", folder.resolve("atlas.html").toString())
                        .status())
                .isZero();
        browser = new Chromium(folder.resolve("profile"));
    }

    @AfterAll
    static void stop() {
        browser.close();
    }

    @BeforeEach
    void open() {
        browser.resize(1000);
        browser.open(folder.resolve("atlas.html"));
    }

    @AfterEach
    void theConsoleStaysEmpty() {
        assertThat(browser.console()).isEmpty();
    }

    private static void readAs(String layout) {
        browser.evaluate("(byId('as').value = '" + layout + "', byId('as').onchange())");
    }

    @Test
    void everyLayoutIsDrawnWithinItsPanel() {
        assertThat(browser.texts("#index a")).hasSameSizeAs(Layouts.all());
        for (Structure layout : Layouts.all()) {
            assertThat(browser.evaluate("(data.first = '" + layout.name() + "', drawLayout(),"
                            + "byId('layout').scrollWidth <= byId('layout').clientWidth)"))
                    .as(layout.name())
                    .hasToString("true");
        }
    }

    @Test
    void itFindsWhatTheCommandFinds() {
        for (String name : List.of(
                "CqContext",
                "struct mlx5_ifc_cqc_bits",
                "mlx5_cqe64",
                "CREATE_CQ",
                "2rst_qp",
                "cqe",
                "rnr_retry",
                "RETRY_EXCEEDED",
                "steering")) {
            List<Object> found = Hcaemu.run("layout", name, "--json").each("name");
            browser.paste("#search", name);
            assertThat(browser.texts("#index a").stream().<Object>map(link -> link.replaceFirst("\\..*", "")))
                    .as(name)
                    .startsWith(found.toArray());
        }
        browser.paste("#search", "no such thing");
        assertThat(browser.text("#index")).contains("No layout");
    }

    @Test
    void aChoiceComesIntoViewAndLeavesTheFocus() throws IOException {
        browser.type("/log_max_qp_sz" + Chromium.ENTER);
        assertThat(browser.inView("tr[aria-current=true]"))
                .singleElement()
                .asString()
                .contains("log_max_qp_sz");
        assertThat(browser.evaluate("document.activeElement.id")).isEqualTo("search");
        browser.screenshot("atlas-field");

        browser.paste("#search", "qpc");
        browser.type(Chromium.TAB + Chromium.ENTER);
        assertThat(browser.evaluate("document.activeElement.textContent")).isEqualTo("qp_context");
        assertThat(browser.inView("#layout h3")).singleElement().asString().startsWith("qp_context");
        browser.screenshot("atlas");

        browser.click(".box[data-field=remote_qpn]");
        assertThat(browser.inView("tr[aria-current=true]"))
                .singleElement()
                .asString()
                .contains("remote_qpn");
        browser.back();
        assertThat(browser.inView("#layout h3")).hasSize(1);
    }

    @Test
    void theBoxLaysBytesOverTheChosenLayoutAsTheCommandDoes() throws IOException {
        String dump = Hcaemu.run("encode", "cqc", "log_cq_size=7", "uar_page=0x12", "dbr_addr=0xffff800012345678")
                .out();
        browser.paste("#paste", dump);
        assertThat(browser.text("#decoded")).contains("can't tell", "hcaemu decode");
        readAs("cq_context");
        Map<String, Object> fields =
                Hcaemu.run("decode", "--as", "cqc", "--json", dump).fields(0);
        assertThat(browser.texts("#decoded td:nth-child(3)")).containsExactlyInAnyOrderElementsOf(fields.keySet());
        assertThat(browser.text("#decoded table")).contains("log_cq_size7", "0x12", "dbr_addr0xffff800012345678");
        browser.screenshot("atlas-box");
        browser.paste("#paste", dump.substring(dump.indexOf('\n')));
        assertThat(browser.text("#decoded")).contains("can't read 48 bytes as cq_context", "hcaemu decode");
        browser.paste("#paste", "00000000  " + "00 ".repeat(60));
        assertThat(browser.text("#decoded")).contains("can't read that", "hcaemu decode");
    }

    @Test
    void theBoxGuessesAtNoRealDump() throws IOException {
        Path shared = Path.of(System.getProperty("hcaemu.root"), "../shared");
        assumeTrue(Files.isDirectory(shared) || "true".equals(System.getenv("CI")));
        for (String part : List.of("hardware/dumps", "hardware/more", "reports")) {
            try (Stream<Path> files = Files.list(shared.resolve(part))) {
                for (Path file :
                        files.filter(path -> path.toString().endsWith(".txt")).toList()) {
                    List<?> answers = (List<?>) browser.evaluate("(lines => [-1, ...lines.keys()].map(missing => {"
                            + "byId('paste').value = lines.filter((line, i) => i !== missing).join('\\n');"
                            + "byId('paste').oninput();"
                            + "return byId('paste').value.trim() ? '>' + byId('decoded').textContent : ''; }))("
                            + Chromium.quoted(Files.readString(file)) + ".split('\\n'))");
                    assertThat(answers)
                            .as(file.toString())
                            .filteredOn(answer -> !answer.equals(""))
                            .isNotEmpty()
                            .allMatch(answer -> answer.toString().matches(">This box can't.*hcaemu decode FILE.*"));
                }
            }
        }
    }
}
