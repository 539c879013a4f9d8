package org.hcaemu.kit.conform;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.hcaemu.kit.rules.NumberedRule;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class ConformTest {
    @TempDir
    Path folder;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @Test
    void reportsInJsonAndXml() throws IOException {
        Path xml = folder.resolve("report.xml");
        assertThat(conform(
                        "--only", "cq-1,CQ-3", "--tries", "2", "--seed", "0x10", "--json", "--junit", xml.toString()))
                .isZero();
        assertThat(out.toString())
                .startsWith("{")
                .contains("\"seed\" : 16", "\"passed\" : 2", "\"failed\" : 0", "\"id\" : \"CQ-3\"");
        assertThat(xml)
                .content()
                .contains("tests=\"2\" failures=\"0\"", "name=\"CQ-1\"")
                .endsWith("</testsuite>\n");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "sleep 60 | hangs: no reply to 'reset' in 1 s",
                "echo 'no licence' >&2; exit 3 | exited with status 3; its standard error ends: no licence",
                "cat | answered 'reset' with 'reset'",
                "yes OK | with 'OK'",
                "yes IRQ raise 1 | babbles",
                "cat /dev/zero | wrote a line of more than"
            })
    void aBrokenDeviceFailsClearly(String command, String message) throws IOException {
        Path xml = folder.resolve("report.xml");
        assertThat(conform(
                        "--device",
                        command,
                        "--only",
                        "CMD",
                        "--timeout",
                        command.startsWith("sleep") ? "1" : "30",
                        "--junit",
                        xml.toString()))
                .isOne();
        assertThat(out.toString()).contains("FAIL  CMD-1", message, "0 passed, 1 failed, 0 skipped, 5 not run");
        assertThat(xml).content().contains("<failure ");
        assertThat(ProcessHandle.current()
                        .descendants()
                        .filter(child -> child.info().commandLine().orElse("").contains(command)))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--only CQ-99 | there is no rule or chapter 'CQ-99'",
                "--tries 0 | --tries is from 1 to",
                "--junit /no/such/folder/a.xml | there is no folder"
            })
    void badUsageIsStatus2(String arguments, String message) {
        assertThat(conform(arguments.split(" "))).isEqualTo(2);
        assertThat(err.toString()).startsWith("hcaemu: ").contains(message).hasLineCount(1);
        assertThat(out.toString()).isEmpty();
    }

    @Test
    void theCataloguesPageIsCurrent() throws IOException {
        assertThat(Path.of(System.getProperty("hcaemu.root"), "docs", "conformance.md"))
                .as("run: bin/hcaemu conform --markdown > docs/conformance.md")
                .content(StandardCharsets.UTF_8)
                .isEqualTo(CataloguePage.markdown());
        assertThat(NumberedRule.catalogue().stream().map(NumberedRule::id)).doesNotHaveDuplicates();
    }

    private int conform(String... arguments) {
        String[] all = Stream.concat(Arrays.stream(arguments), Stream.of("--failures", folder.toString()))
                .toArray(String[]::new);
        return new CommandLine(new Conform())
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(all);
    }
}
