package org.hcaemu.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.hcaemu.cli.Hcaemu;
import org.hcaemu.device.AdapterStatus;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.Testbed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each fault of the adapter has its effect, and is not blamed on the driver. */
class AdapterFaultsTest {
    @TempDir
    Path folder;

    private Hcaemu run(String steps) throws IOException {
        return Runs.of(
                folder,
                "hosts: [alice, bob]\nsteps:\n- connect: [alice, bob]\n" + steps,
                List.of("--strict", "--quiet"));
    }

    private void holds(String steps) throws IOException {
        Hcaemu run = run(steps);
        assertThat(run.err()).isEmpty();
        assertThat(run.status()).isZero();
    }

    @Test
    void aFailedQpRaisesItsEventAndFlushesBothQueues() throws IOException {
        holds("""
                - post_recv: alice
                - fail_qp: {host: alice, qpn: $alice.qp.number}
                - wait_async: {host: alice, event: qp_fatal, number: $alice.qp.number}
                - poll: {cq: alice, status: wr_flush_err}
                - post_nop: alice
                - poll: {cq: alice, status: wr_flush_err}
                - query: {object: bob.qp, fields: {state: rts}}
                """);
    }

    @Test
    void aWaitOnADeadAdapterOrForOneNamesTheFault() throws IOException {
        for (String host : List.of("alice", "bob")) {
            assertThat(run("- fatal: " + host + "\n- post_write: {qp: alice, to: bob}\n- poll: alice\n")
                            .err())
                    .contains("met the injected fault 'the firmware dies");
        }
    }

    @Test
    void aFailedCqTakesItsQpWithIt() throws IOException {
        holds("""
                - fail_cq: {host: alice, cqn: $alice.cq.number}
                - wait_async: {host: alice, event: cq_error, number: $alice.cq.number}
                - query: {object: alice.cq, fields: {status: cq_write_fail}}
                - query: {object: alice.qp, fields: {state: err}}
                """);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rnr_retry_exc_err", "local_prot_err", "remote_access_err", "remote_aborted_err"})
    void theNthWqeFailsAfterThoseBeforeItHaveCompleted(String syndrome) throws IOException {
        holds("""
                - fail_wqe: {host: alice, nth: 3, syndrome: SYNDROME}
                - post_write: {qp: alice, to: bob, length: 64, count: 4}
                - poll: {cq: alice, count: 2}
                - poll: {cq: alice, status: SYNDROME}
                - poll: {cq: alice, status: wr_flush_err}
                """.replace("SYNDROME", syndrome));
    }

    @Test
    void onlyTheNthCommandOfItsOpcodeFails() throws IOException {
        holds("""
                - fail_command: {host: alice, opcode: alloc_pd, nth: 2, status: no_res_err}
                - command: {host: alice, name: alloc_pd}
                - command: {host: alice, name: nop}
                - command: {host: alice, name: alloc_pd, status: no_res_err}
                - command: {host: alice, name: alloc_pd}
                """);
    }

    @Test
    void aHungCommandTimesOutAndOtherSlotsStillWork() throws IOException {
        holds("""
                - hang_command: {host: alice, opcode: nop}
                - expect_failure: {message: answer to a command, steps: [command: {host: alice, name: nop}]}
                - command: {host: alice, name: nop}
                """);
    }

    @Test
    void aSlowCommandTakesItsTimeUntilTheFaultIsCleared() throws IOException {
        holds("""
                - slow_commands: {host: alice, time: 3s}
                - outage: {host: bob, after: 2s, time: 2s}
                - command: {host: alice, name: nop}
                - expect_link: {host: bob, up: false}
                - clear_faults: alice
                - command: {host: alice, name: nop}
                - expect_link: {host: bob, up: false}
                """);
    }

    @Test
    void aLostInterruptLeavesItsCompletionUnannounced() throws IOException {
        holds("""
                - lose_interrupt: alice
                - arm: alice
                - post_nop: alice
                - expect_no_event: alice
                - poll: alice
                """);
    }

    /** The values are as a little-endian CPU loads them. Linux's health poll and reset make these accesses. */
    @Test
    void aDeadFirmwareIsSilentAndReportsUntilASoftwareReset() throws IOException {
        holds("""
                - fatal: {host: bob, syndrome: hw_fatal_err}
                - mmio_read: {host: bob, offset: 0x23d, size: 1, equals: 8}
                - mmio_read: {host: bob, offset: 0x238, size: 1, mask: 0x80, equals: 0x80}
                - mmio_read: {host: bob, offset: 0x1fc, equals: 0x40}
                - mmio_read: {host: bob, offset: 0x1010, save: counter}
                - post_write: {qp: alice, to: bob, length: 64}
                - poll: {cq: alice, status: transport_retry_exc_err, timeout: 100s}
                - expect_failure: {steps: [command: {host: bob, name: nop}]}
                - mmio_read: {host: bob, offset: 0x1010, equals: $counter}
                - mmio_write: {host: bob, offset: 0x14, value: 0x70000}
                - mmio_read: {host: bob, offset: 0x16, size: 1, mask: 7, equals: 1}
                - mmio_read: {host: bob, offset: 0x23d, size: 1, equals: 0}
                """);
    }

    @ParameterizedTest
    @ValueSource(strings = {"wait: 1ms", "pci_reset: alice", "fatal: alice"})
    void aPciResetLeavesTheInterfaceDisabledWhateverCameBefore(String before) throws IOException {
        holds("""
                - BEFORE
                - pci_reset: alice
                - mmio_read: {host: alice, offset: 0x16, size: 1, mask: 7, equals: 1}
                """.replace("BEFORE", before));
    }

    @Test
    void aSecondPciResetDoesNotHideTheFirst() throws IOException {
        assertThat(run("- pci_reset: alice\n- pci_reset: alice\n- post_nop: alice")
                        .err())
                .contains("reset-under-driver");
    }

    @Test
    void aFaultThatNeverStrikesIsAFinding() throws IOException {
        Hcaemu run = run("- fail_wqe: {host: bob, nth: 2}\n- post_nop: bob\n- poll: bob");
        assertThat(run.err()).contains("fault-never-strikes", "WQE 2");
        assertThat(run.status()).isEqualTo(1);
    }

    @Test
    void aFaultFromJavaTakesEffectWithNoFurtherAccess() {
        try (Testbed testbed = new Testbed()) {
            Host host = testbed.addHost("alice");
            CompletionQueue cq = host.device().createCq(4);
            ProtectionDomain pd = host.device().allocatePd();
            QueuePair qp = pd.createQp(cq);
            qp.connect(qp);
            qp.receive().into(pd.allocateRegion(64), 0, 64).post();
            testbed.runUntilIdle();
            assertThat(host.adapter().status().qps()).singleElement().returns(1, AdapterStatus.Qp::receivesPosted);

            host.adapter().faults().failQp(qp.number());

            assertThat(cq.await().status()).hasToString("WR_FLUSH_ERR");
            assertThat(host.adapter().status().qps()).singleElement().returns("ERR", AdapterStatus.Qp::state);
        }
    }
}
