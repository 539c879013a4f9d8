package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Correct programs with unusual habits get no finding, so {@code --strict} can guard them in CI. */
@Tag("lane")
@Tag("linux")
class CorrectProgramsTest {
    private static final int UCX_PORT = 13337;

    private static Guests boot(Path folder, String rules) throws IOException {
        return new Guests(folder, "--hosts", "2", "--package", "ucx-utils", "--serve", rules);
    }

    /** Returns the client's last line, which starts with the number of iterations. */
    private static String perftest(Guests guests, String transport, String test) {
        String program = "timeout 600 env UCX_TLS=" + transport + " UCX_NET_DEVICES=mlx5_0:1 ucx_perftest";
        Guests.Job server = guests.start(0, program);
        guests.run(0, "await-listener " + UCX_PORT);
        String output = guests.run(1, program + " " + Guests.address(0) + " " + test);
        server.output();
        return output.lines()
                .filter(line -> line.startsWith("Final:"))
                .findFirst()
                .orElseThrow()
                .substring("Final:".length())
                .strip();
    }

    @Test
    void ucxAndAProgramThatTakesItsEventLate(@TempDir Path folder) throws IOException {
        try (InputStream program = getClass().getResourceAsStream("/linux/late-event.py")) {
            Files.copy(program, folder.resolve("late-event.py"));
        }
        try (Guests guests = boot(folder, "--strict")) {
            assertThat(guests.run(0, "ucx_info -d")).contains("rc_mlx5", "rc_verbs", "ud_mlx5", "mlx5_0:1");
            for (String transport : List.of("rc_x", "rc_v", "ud_x")) {
                assertThat(perftest(guests, transport, "-t tag_lat -s 100 -n 200 -w 10"))
                        .startsWith("200 ");
            }
            assertThat(guests.run(0, "python3 late-event.py")).isEqualTo("20 completions, and then the event\n");
        }
    }

    /** Its doorbells fall more than 2^15 WQEBBs behind. The test marks a buffer while a put reads it. */
    @Test
    void aLongStreamOfPuts(@TempDir Path folder) throws IOException {
        try (Guests guests = boot(folder, "--strict --allow wqe-changed-in-flight")) {
            assertThat(perftest(guests, "rc_x", "-t ucp_put_bw -s 100 -n 80000"))
                    .startsWith("80000 ");
        }
    }
}
