package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs that use DC, between two guests whose links lose frames, with no misuse finding. */
@Tag("lane")
@Tag("linux")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DcGuestTest {
    private static final int UCX_PORT = 13337;
    private static final int PERFTEST_PORT = 18515;
    private static final String UCX = "env UCX_TLS=dc_x UCX_NET_DEVICES=mlx5_0:1 ucx_perftest";

    private static final String PACKETS = "ethtool -S eth0 | sed -n 's/^ *rx_vport_rdma_unicast_packets: //p'";

    private Guests guests;
    private Path folder;

    @BeforeAll
    void boot(@TempDir Path shared) throws IOException {
        folder = shared;
        // perftest marks buffers in flight.
        String rules = "--strict --loss 0.5 --allow wqe-changed-in-flight";
        guests = new Guests(folder, "--hosts", "2", "--package", "ucx-utils", "--serve", rules);
    }

    @AfterAll
    void powerOff() throws IOException {
        try (Guests ending = guests) {
            assertThat(ending.kernelComplaints(0)).isEmpty();
            assertThat(ending.kernelComplaints(1)).isEmpty();
        }
    }

    @Test
    void ucxHasDcAndAllItsAtomicsOnRc() {
        String transports = guests.run(0, "ucx_info -d");
        assertThat(transports).contains("Transport: dc_mlx5");
        String rc = transports.split("Transport: rc_mlx5")[1].split("Transport:")[0];
        for (String atomic : List.of("add", "and", "or", "xor", "fadd", "fand", "for", "fxor", "swap", "cswap")) {
            assertThat(rc).containsPattern("atomic_" + atomic + ": 32, 64 bit");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tag_lat -s 100", "tag_bw -s 30000", "ucp_get -s 3000", "ucp_fadd -s 4"})
    void ucxPerftestRuns(String test) {
        assertThat(perftest(test)).containsPattern("Final: +100 ");
    }

    @Test
    void mpichRuns() throws IOException, InterruptedException {
        long before = packets();
        MpiCheck.passes(guests, folder, "mpich", "UCX_TLS=dc_x,self UCX_NET_DEVICES=mlx5_0:1");
        assertThat(packets()).isGreaterThan(before + 1000);
    }

    @Test
    void aKilledPeerIsAnErrorAndNotAHang() {
        long before = packets();
        Guests.Job server = guests.start(0, "echo $$ >$TMPDIR/victim; exec " + UCX);
        guests.run(0, "await-listener " + UCX_PORT);
        // The program logs the error and goes on, so it is ended once it has.
        Guests.Job client = guests.start(1, """
                timeout 240 %s 192.0.2.1 -e -t tag_bw -s 3000 -n 100000000 >$TMPDIR/log 2>&1 &
                until grep 'error handler' $TMPDIR/log; do kill -0 $!; sleep 0.5; done
                kill $!
                """.formatted(UCX));
        guests.run(0, """
                until (( $(%s) > %d || SECONDS > 200 )); do sleep 0.5; done
                kill -9 $(cat $TMPDIR/victim)
                """.formatted(PACKETS, before + 200));
        server.await();
        assertThat(client.output()).containsPattern("Endpoint timeout|Connection reset by remote peer");
        assertThat(perftest("tag_lat -s 8")).containsPattern("Final: +100 ");
    }

    @Test
    void perftestWrites() {
        String program = "ib_write_bw -F -c DC -n 50 -x " + RdmaPrograms.GID;
        assertThat(guests.pair(0, program, PERFTEST_PORT, 1, program + " " + Guests.address(0)))
                .containsPattern("65536 +50 ");
    }

    private String perftest(String test) {
        Guests.Job server = guests.start(0, "timeout 300 " + UCX);
        guests.run(0, "await-listener " + UCX_PORT);
        String output = guests.run(1, "timeout 300 " + UCX + " " + Guests.address(0) + " -n 100 -w 10 -t " + test);
        server.output();
        return output;
    }

    private long packets() {
        return Long.parseLong(guests.run(0, PACKETS).strip());
    }
}
