package org.hcaemu.system.kit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import org.hcaemu.cli.Main;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The kit and the command line together: a device in a process of its own, and scenarios that are replayed. */
class QtestConformanceTest {
    private static final String SERVE = "'" + Path.of(System.getProperty("java.home"), "bin", "java")
            + "' -XX:TieredStopAtLevel=1" + " --add-opens java.base/jdk.internal.misc=ALL-UNNAMED -cp '"
            + System.getProperty("java.class.path") + "' " + Main.class.getName() + " serve --qtest -";

    @TempDir
    Path folder;

    private final StringWriter out = new StringWriter();

    @Test
    void theServedDeviceKeepsRulesThatUseEveryRequest() {
        assertThat(conform(SERVE, "ARM-6,WQE-4,RETRY-1,RESP-1,ETH-1"))
                .as(out.toString())
                .isZero();
        assertThat(out.toString()).contains("5 passed, 0 failed, 0 skipped");
    }

    @Test
    void behindAProxyThatLosesInterruptsAndFramesItFailsAndTheScenariosReplay() {
        assertThat(conform(SERVE + " | sed -u '/^IRQ/d; /^FRAME/d'", "ARM-6,RESP-1"))
                .isOne();
        assertThat(out.toString())
                .contains(
                        "the list of vectors raised is [], expected [1]", "shrunk to 1 step(s)", "0 passed, 2 failed");
        for (String rule : List.of("ARM-6", "RESP-1")) {
            Path scenario = folder.resolve(rule + ".yaml");
            assertThat(scenario).content().contains("--only " + rule + " --seed 5", "seed: 0x5");
            StringWriter report = new StringWriter();
            int status = Main.commandLine()
                    .setOut(new PrintWriter(report))
                    .setErr(new PrintWriter(report))
                    .execute("run", "--quiet", scenario.toString());
            assertThat(status).as(report.toString()).isZero();
        }
    }

    private int conform(String device, String rules) {
        PrintWriter writer = new PrintWriter(out, true);
        return Main.commandLine()
                .setOut(writer)
                .setErr(writer)
                .execute(
                        "conform",
                        "--device",
                        device,
                        "--only",
                        rules,
                        "--tries",
                        "2",
                        "--seed",
                        "5",
                        "--failures",
                        folder.toString());
    }
}
