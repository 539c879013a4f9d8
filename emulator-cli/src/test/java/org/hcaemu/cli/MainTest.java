package org.hcaemu.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command as a process. */
class MainTest {
    private static ProcessBuilder process(String heap, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                heap,
                "--add-opens",
                "java.base/jdk.internal.misc=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    @Test
    void aClosedPipeEndsItInSilence() throws Exception {
        Process process = process("-Xmx64m", "layout", "--json").start();
        process.getInputStream().close();
        assertThat(process.getErrorStream()).isEmpty();
        assertThat(process.waitFor()).isEqualTo(141);
    }

    @Test
    void aLogMayBeLargerThanTheHeap() throws Exception {
        Process process =
                process("-Xmx32m", "decode", "--json").redirectErrorStream(true).start();
        byte[] lines = "[ 12.000001] eth0: a line of no interest, which has only a number in it: 42\n"
                .repeat(1 << 12)
                .getBytes(StandardCharsets.UTF_8);
        try (OutputStream in = process.getOutputStream()) {
            for (int written = 0; written < 40 << 20; written += lines.length) {
                in.write(lines);
            }
            in.write(("00000000 ".repeat(13) + "00008813 10000001 000000d2").getBytes(StandardCharsets.UTF_8));
        }
        assertThat(new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                .contains("\"syndrome\": 19");
        assertThat(process.waitFor()).isZero();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "decod | unknown command 'decod'; did you mean 'decode'?",
                "layout --jsno | unknown option '--jsno'; did you mean '--json'?",
                "layout cqc qpc | unexpected argument 'qpc'",
                "layout --html /no/such/folder/atlas.html | there is no folder /no/such/folder"
            })
    void badUsageIsNamedOnStandardError(String arguments, String message) {
        Hcaemu run = Hcaemu.run(arguments.split(" "));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(message).doesNotContain("\tat ");
        assertThat(run.out()).isEmpty();
    }

    @Test
    void everySubcommandHasHelp() {
        for (String name : Main.SUBCOMMANDS) {
            assertThat(Hcaemu.run(name, "--help").out()).startsWith("Usage: hcaemu " + name);
        }
    }
}
