package org.hcaemu.system.exec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code hcactl} and {@code --faults} under {@code hcaemu exec}. */
@Tag("lane")
@Tag("exec")
class ExecRecoveryTest {
    private static Sandbox sandbox;

    @BeforeAll
    static void prepare(@TempDir Path folder) throws IOException {
        sandbox = new Sandbox(folder);
        sandbox.copy("examples/reconnect.c");
        sandbox.shell("cc -Wall -Werror -o reconnect reconnect.c -libverbs").clean();
    }

    @Test
    void theExampleSurvivesAQpErrorByReconnecting() {
        assertThat(sandbox.exec("--strict", "./reconnect 'hcactl fail_qp'").clean())
                .contains("Work Request Flushed Error; reconnecting", "the copy is right, after 1 reconnect");
    }

    @Test
    void aFileOfFaultsFailsTheChosenWqe() throws IOException {
        Files.writeString(
                sandbox.folder.resolve("faults.yaml"), "- fail_wqe: {nth: 40}\n- slow_commands: {time: 1ms}\n");
        assertThat(sandbox.exec("--strict --faults faults.yaml", "./reconnect").clean())
                .contains("block 39: transport retry counter exceeded", "the copy is right, after 1 reconnect");
    }

    @ParameterizedTest
    @ValueSource(strings = {"create_qp", "destroy_qp", "destroy_mkey"})
    void aFailedCommandFailsItsVerbAndNoLaterOne(String opcode) {
        String script = "hcactl 'fail_command: {opcode: " + opcode + "}'; ./reconnect 2>&1 || ./reconnect";
        assertThat(sandbox.exec("--strict", script).clean())
                .contains("Input/output error")
                .endsWith("after 0 reconnect(s)\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"destroy_uctx", "create_qp", "rtr2rts_qp"})
    void aFailureOfTheKernelsOwnCommandLeavesItWorking(String opcode) {
        String script = "hcactl 'fail_command: {host: hca1, opcode: " + opcode + "}'; rping -c -a 127.0.0.2 || true;"
                + " cm_pair 'rping -s -a 127.0.0.2 -C 2' 'rping -c -a 127.0.0.2 -C 2 -v'";
        assertThat(sandbox.exec("--strict --adapters 2", script).clean()).contains("rdma-ping-1");
    }

    @Test
    void aFatalErrorIsLeftToGuests() {
        Sandbox.Result result = sandbox.exec("", "hcactl fatal");
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains("use a guest");
    }
}
