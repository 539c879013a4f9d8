package org.hcaemu.cli.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.hcaemu.cli.Hcaemu;
import org.hcaemu.cli.report.Timeline;
import org.hcaemu.host.verbs.DcTarget;
import org.hcaemu.host.verbs.DcTargetOptions;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.Testbed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code hcaemu control} against two connected hosts, which this thread steps as a server would. */
class ControlTest {
    private final Testbed testbed = new Testbed();
    private final StringWriter timeline = new StringWriter();
    private final Control control = new Control(
            new Tracing(testbed.trace(), new PrintWriter(timeline), List.of(), Timeline.Detail.NORMAL), false);
    private final List<QueuePair> qps = new ArrayList<>();

    @TempDir
    Path folder;

    private Path socket;

    @BeforeEach
    void start() {
        for (String name : List.of("hca0", "hca1")) {
            Host host = testbed.addHost(name);
            qps.add(host.device().allocatePd().createQp(host.device().createCq(4)));
            control.add(name, host.adapter(), host.link());
        }
        qps.get(0).connect(qps.get(1));
        socket = folder.resolve("c");
        control.listen(socket, () -> {});
    }

    @AfterEach
    void stop() {
        control.close();
        testbed.close();
        assertThat(socket).doesNotExist();
    }

    private Hcaemu send(String... words) {
        String[] arguments = Stream.concat(Stream.of("control", socket.toString()), Stream.of(words))
                .toArray(String[]::new);
        CompletableFuture<Hcaemu> client = CompletableFuture.supplyAsync(() -> Hcaemu.run(arguments));
        while (!client.isDone()) {
            testbed.runUntilIdle();
            control.doWork();
            LockSupport.parkNanos(100_000);
        }
        return client.join();
    }

    private String succeed(String... words) {
        Hcaemu result = send(words);
        assertThat(result.status()).as(result.err()).isZero();
        return result.out();
    }

    @Test
    void theSocketIsPrivate() throws IOException {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket)))
                .isEqualTo("rw-------");
    }

    @Test
    void anOutageHasBegunWhenTheClientReturnsAndAFalseExpectationHasStatus1() {
        succeed("outage: {host: hca1, time: 5s}");
        succeed("expect_link: {host: hca1, up: false}");
        assertThat(send("expect_link: {host: hca0, up: false}"))
                .isEqualTo(new Hcaemu(1, "", "hcaemu: the link of hca0 is up\n"));
    }

    @Test
    void statusShowsWhatAQpWaitsForAndTheFaultsInForce() {
        succeed("fault: {host: hca1, do: drop, direction: in}");
        succeed("fail_command: {host: hca1, opcode: create_qp, nth: 2}");
        qps.get(0).send().inline(new byte[1]).post();
        testbed.runUntilIdle();

        assertThat(succeed("status"))
                .containsPattern("0x100 +RC +RTS +0x1100 .* 1 +1 +0  an answer to PSN \\d+ \\(7 retries left\\)")
                .contains("fault: link: dropped, inbound", "fault: CREATE_QP 2 fails with INT_ERR (2 to go)");
        assertThat(succeed("status", "--json"))
                .contains("\"wqes_in_flight\": 1", "\"link_up\": true", "\"arming\": \"no\"");
        succeed("clear_faults:", "hca1");
        assertThat(succeed("status: hca1")).doesNotContain("fault", "hca0");
    }

    @Test
    void statusShowsDcTargets() {
        RdmaDevice device = testbed.hosts().get(0).device();
        ProtectionDomain pd = device.allocatePd();
        DcTarget target = pd.createDcTarget(new DcTargetOptions(pd.createSrq(1, 1), device.createCq(4), 1));
        assertThat(succeed("status")).contains("DCT 0x%x: ACTIVE, 0 open connection".formatted(target.number()));
    }

    @Test
    void statusShowsALinksShapeAndOutagesUntilTheyAreTakenAway() {
        succeed("link: {host: hca1, rate: 1Gb/s, queue: 4KiB}");
        succeed("outage: {host: hca1, after: 1s, time: 1s}");
        assertThat(succeed("status: hca1"))
                .contains("a rate of 1000000000 b/s", "a queue of 4096 bytes", "an outage that begins in");
        succeed("link: {host: hca1, rate: unlimited, queue: unlimited}");
        succeed("clear_outages: hca1");
        assertThat(succeed("status: hca1")).doesNotContain("fault");
    }

    @Test
    void traceTurnsTheTimelineOnAndOff() {
        succeed("trace: [state, fault]");
        succeed("fail_qp: hca0");
        succeed("trace: off");
        succeed("fail_qp: hca1");
        assertThat(timeline.toString()).contains("QP 0x100 has a fatal error").doesNotContain("hca1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            fatl: hca0                                           | fatal
            fatal: hca7                                          | hca7
            fatal                                                | needs the key 'host'
            fatal: {host: hca0, syndrome: healthy}               | fw_internal_err
            fault: {host: [hca0, hca2], do: drop}                | hca2
            fault: {host: hca0, do: drop, qpn: $hca0.ip}         | only a scenario
            fail_qp: {host: hca0, qpn: 7}                        | no QP 0x7
            fail_cq: {host: hca0, cqn: 0x7777}                   | no CQ 0x7777
            fail_wqe: {host: hca0, nth: 0}                       | step:1:
            slow_commands: {host: hca0, time: 0s}                | from 1ns
            [fatal: hca0, fatal: hca1]                           | one step
            fatal: {host: hca0                                   | step:1:
            fatal: hca0 --json                                   | --json
            trace: cqes                                          | cqe
            " "                                                  | one step
            """)
    void aWrongStepGetsItsCauseAndChangesNothing(String step, String cause) {
        String before = succeed("status");
        Hcaemu result = send(step);
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains(cause);
        assertThat(succeed("status")).isEqualTo(before);
    }

    @Test
    void aStepPastTheLimitIsRefused() {
        assertThat(send("#".repeat(100_000)).err()).contains("at most 64 KiB");
    }

    @Test
    void aFileIsCheckedWholeBeforeAnyOfItIsTaken() throws IOException {
        Path file = Files.writeString(folder.resolve("f.yaml"), "- fatal: hca0\n- fatal: hca9\n");
        assertThatThrownBy(() -> control.run(file)).hasMessageContaining("f.yaml:2:");
        assertThat(succeed("status")).doesNotContain("FW_INTERNAL_ERR");

        Files.writeString(file, "version: 1\nsteps:\n- fatal: hca0\n- status: hca0\n");
        assertThat(control.run(file)).contains("hca0: link up, firmware FW_INTERNAL_ERR");
    }
}
