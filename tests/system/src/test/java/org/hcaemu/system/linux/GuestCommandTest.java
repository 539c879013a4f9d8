package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** {@code bin/guest} as a user meets it. */
@EnabledOnOs(OS.LINUX)
class GuestCommandTest {
    @TempDir
    Path folder;

    private Process start(String... arguments) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(Guests.root().resolve("bin/guest").toString(), "--timeout", "200"));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).directory(folder.toFile()).start();
    }

    private static String text(InputStream stream) throws IOException {
        return new String(stream.readAllBytes(), StandardCharsets.UTF_8);
    }

    @Test
    @Tag("lane")
    @Tag("linux")
    void outputFilesAndTheWorstStatusComeBack() throws Exception {
        Process guest = start(
                "--hosts",
                "2",
                "echo \"it's $RANK\" | tee $TMPDIR/copy file$RANK; echo oops >&2; exit $((7 - 4 * RANK))");
        assertThat(text(guest.getInputStream()).lines()).containsExactlyInAnyOrder("it's 0", "it's 1");
        assertThat(text(guest.getErrorStream())).endsWith("oops\noops\n");
        assertThat(guest.waitFor()).isEqualTo(7);
        assertThat(folder.resolve("file1")).hasContent("it's 1");
    }

    @Test
    @Tag("lane")
    @Tag("linux")
    void nothingOutlivesAKill() throws Exception {
        Process guest = start("echo up; sleep 100");
        assertThat(guest.inputReader().readLine()).isEqualTo("up");
        List<ProcessHandle> children = guest.descendants().toList();
        assertThat(children).as("the server and QEMU").hasSizeGreaterThanOrEqualTo(2);
        guest.toHandle().destroyForcibly();
        Instant deadline = Instant.now().plusSeconds(30);
        // An orphan that nobody has reaped yet has ended too, and has no command any more.
        Predicate<ProcessHandle> runs = child -> child.info().command().isPresent();
        while (children.stream().anyMatch(runs) && Instant.now().isBefore(deadline)) {
            Thread.sleep(50);
        }
        assertThat(children).noneMatch(runs);
    }
}
