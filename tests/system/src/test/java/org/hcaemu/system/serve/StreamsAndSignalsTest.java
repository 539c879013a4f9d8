package org.hcaemu.system.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** How the command ends when its readers stall or leave, its disk is full, or a signal comes. */
@EnabledOnOs(OS.LINUX)
@Timeout(value = 50, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StreamsAndSignalsTest {
    private static final int TERMINATED = 128 + 15;
    private static final String ENDLESS = """
            hosts: [a, b]
            steps:
              - connect: [a, b]
              - repeat: {times: 40000000, steps: [post_write: {qp: a, to: b}, poll: a]}
            """;

    @TempDir
    Path folder;

    private Process process;

    @BeforeEach
    void prepare() throws Exception {
        Files.writeString(folder.resolve("s.yaml"), ENDLESS);
        assertThat(new ProcessBuilder("mkfifo", folder + "/pipe").start().waitFor())
                .isZero();
    }

    @AfterEach
    void stop() {
        process.destroyForcibly();
    }

    private void start(String... arguments) throws IOException {
        process = HcaemuProcess.in(folder, arguments).start();
    }

    private String errors() throws IOException {
        return new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
    }

    @Test
    void aSignalEndsARunWhoseCaptureIsNotRead() throws Exception {
        start("run", "-q", "--pcap", "pipe", "--html", "run.html", "s.yaml");
        try (InputStream reader = new FileInputStream(folder + "/pipe")) {
            for (int before = 0; reader.available() < 1 << 14 || reader.available() > before; Thread.sleep(100)) {
                before = reader.available();
            }
            process.toHandle().destroy();
            assertThat(process.waitFor()).isEqualTo(TERMINATED);
        }
        assertThat(errors()).isEmpty();
        assertThat(folder.resolve("run.html")).content(StandardCharsets.UTF_8).endsWith("</html>\n");
    }

    @Test
    void aCaptureThatFailsIsToldAtOnceAndAFullDiskAtTheSignalInOneLine() throws Exception {
        start("run", "-q", "--pcap", "pipe", "--html", "/dev/full", "s.yaml");
        try (InputStream reader = Files.newInputStream(folder.resolve("pipe"))) {
            assertThat(reader.read()).isEqualTo(0xd4);
        }
        assertThat(process.errorReader().readLine()).isEqualTo("hcaemu: giving up the capture pipe: Broken pipe");
        process.toHandle().destroy();

        assertThat(process.errorReader().lines()).containsExactly("hcaemu: cannot write pipe: Broken pipe");
        assertThat(process.waitFor()).isEqualTo(TERMINATED);
    }

    @Test
    void helpThatNobodyReadsEndsInSilence() throws Exception {
        start("--help");
        process.getInputStream().close();

        assertThat(errors()).isEmpty();
        assertThat(process.waitFor()).isEqualTo(141);
    }

    @Test
    void helpOnAFullDiskIsOneLine() throws Exception {
        process = HcaemuProcess.in(folder, "run", "--help")
                .redirectOutput(new File("/dev/full"))
                .start();

        assertThat(errors()).isEqualTo("hcaemu: cannot write to standard output: No space left on device\n");
        assertThat(process.waitFor()).isEqualTo(2);
    }

    @Test
    void anEscapeCodeInANameIsSpelledOut() throws Exception {
        start("run", "a\033[2J\rb");

        assertThat(errors()).isEqualTo("hcaemu: cannot read a\\u001b[2J\\u000db: no such file\n");
    }
}
