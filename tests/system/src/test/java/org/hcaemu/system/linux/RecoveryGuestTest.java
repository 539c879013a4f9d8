package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The recipes of {@code docs/recovery.md}: guest 1 writes to guest 0 over NVMe-oF, and breaks its own adapter. */
@Tag("lane")
@Tag("linux")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RecoveryGuestTest {
    private static final String AWAIT = """
            await() { timeout 240 sh -c "until $1; do sleep 0.3; done" || { dmesg | tail -40; false; }; }
            """;
    /** After a reset QP numbers come again, and the target rejects each once while its old connection stands. */
    private static final String CONNECT = """
            await 'echo transport=rdma,traddr=192.0.2.1,trsvcid=4420,nqn=disk,reconnect_delay=1,ctrl_loss_tmo=-1,\
            nr_io_queues=1,queue_size=16,keep_alive_tmo=30 >/dev/nvme-fabrics'
            %s
            """.formatted(NvmeTarget.awaitDisk("/dev/nvme?n1"));

    private Guests guests;
    private Path folder;

    @BeforeAll
    void boot(@TempDir Path shared) throws IOException {
        folder = shared;
        guests = new Guests(folder, "--hosts", "2");
        NvmeTarget.start(guests, "head -c 2M /dev/zero");
        guests.run(1, AWAIT + "modprobe nvme_rdma\n" + CONNECT);
    }

    @AfterAll
    void powerOff() throws IOException {
        try (Guests ending = guests) {
            assertThat(ending.log().lines().filter(line -> line.matches("hca\\d: .*")))
                    .allMatch(finding -> finding.contains("reset-under-driver"));
        }
    }

    /**
     * Writes fresh data, and runs the fault while a write is under way: the target's first READ of the second half is
     * held back until then. Returns what the kernel has logged.
     */
    private String writeThrough(String fault) {
        String sum = guests.run(1, AWAIT + """
                dmesg -C
                head -c 2M /dev/urandom >$TMPDIR/data
                dd if=$TMPDIR/data of=/dev/nvme0n1 bs=256K count=4 oflag=direct status=none
                hcactl 'fault: {host: hca1, do: drop, traffic: read_response}'
                dd if=$TMPDIR/data of=/dev/nvme0n1 bs=256K skip=4 seek=4 oflag=direct status=none 2>$TMPDIR/errors &
                writer=$!
                await "hcactl 'status: hca0' | grep -q 'an answer to PSN'"
                kill -0 $writer
                """ + fault + """
                wait $writer
                cksum <$TMPDIR/data
                """);
        assertThat(guests.run(0, "cksum </dev/shm/disk")).isEqualTo(sum);
        return guests.run(1, "dmesg");
    }

    @Test
    @Order(1)
    void theDataSurvivesALinkOutage() {
        assertThat(writeThrough("""
                hcactl 'outage: {host: hca1, time: 8s}'
                hcactl 'clear_faults: hca1'
                await 'dmesg | grep -q "Link up"'
                """)).contains("Link down", "Link up");
    }

    @Test
    @Order(2)
    void theDataSurvivesAQpError() {
        assertThat(writeThrough("""
                hcactl 'fail_qp: hca1'
                hcactl 'clear_faults: hca1'
                """)).contains("starting error recovery", "Successfully reconnected");
    }

    /** Linux deletes the controllers of a device that goes, so what was not confirmed is written again. */
    @Test
    @Order(3)
    void theDataSurvivesAFatalErrorAndDecodeExplainsTheLog() throws IOException, InterruptedException {
        String log = writeThrough("""
                hcactl 'fatal: hca1'
                hcactl 'clear_faults: hca1'
                await 'dmesg | grep -q "health recovery succeeded"'
                rdma-up
                if wait $writer; then exit 1; fi
                """ + CONNECT + """
                dd if=$TMPDIR/data of=$(echo /dev/nvme?n1) bs=256K skip=4 seek=4 oflag=direct status=none &
                writer=$!
                """);
        assertThat(log).contains("Health issue observed, firmware internal error", "Issuing FW Reset");

        Process decode = new ProcessBuilder(Guests.root().resolve("bin/hcaemu").toString(), "decode")
                .redirectInput(Files.writeString(folder.resolve("dmesg"), log).toFile())
                .redirectErrorStream(true)
                .start();
        assertThat(new String(decode.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                .contains("FW_INTERNAL_ERR");
        assertThat(decode.waitFor()).isZero();
    }

    @Test
    @Order(4)
    void aWrongStepHasStatus2() {
        Guests.Result result = guests.start(0, "hcactl 'fatal: hca2'").await();
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.output()).contains("hca2");
    }

    /** Unloading the target waits until its QPs are gone. Linux can hang if a reset meets a QP that it is draining. */
    @Test
    @Order(5)
    void aPciResetIsAFindingAndLinuxRecovers() {
        guests.run(1, "echo 1 >/sys/class/nvme/nvme?/delete_controller");
        guests.run(0, AWAIT + """
                rm /sys/kernel/config/nvmet/ports/1/subsystems/disk
                modprobe -r nvmet_rdma
                echo 1 >/sys/class/net/eth0/device/reset
                await 'dmesg | grep -q "health recovery succeeded"'
                rdma-up
                """);
        guests.ping(0, Guests.address(1));
        assertThat(guests.log()).contains("hca0: reset-under-driver");
    }
}
