package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Linux gets no misuse finding in any awkward mode. Modes that exclude each other run in separate boots. */
@Tag("lane")
@Tag("linux")
class AwkwardLinuxTest {
    private static final List<String> PING_PONGS = List.of(
            "ibv_rc_pingpong -c",
            "ibv_rc_pingpong -e -s 16",
            "ibv_uc_pingpong",
            "ibv_ud_pingpong -s 1024",
            "ibv_srq_pingpong -e -q 4",
            "ibv_xsrq_pingpong");

    private static final List<String> PERFTEST = List.of(
            "ib_write_bw -b", "ib_read_bw", "ib_send_bw -b -e", "ib_atomic_bw", "ib_send_lat", "ib_write_lat -s 1024");

    private static final int IPERF_PORT = 5201;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "late-fetch bursty-cqes coalesced-acks interleaved-qps sparse-numbers",
                "early-fetch trust-blueflame near-wrap garbled-grh"
            })
    void theDriverLoadsRunsAndUnloadsWithoutAFinding(String modes, @TempDir Path folder) throws IOException {
        String serve = "--strict --awkward " + modes.replace(" ", " --awkward ");
        String server = Guests.address(0);
        try (Guests guests = new Guests(folder, "--hosts", "2", "--serve", serve)) {
            Stream.concat(
                            PING_PONGS.stream().map(program -> program + " -n 50 -g " + RdmaPrograms.GID),
                            PERFTEST.stream().map(program -> program + " -F -n 200 -x " + RdmaPrograms.GID))
                    .forEach(program -> guests.pair(0, program, RdmaPrograms.TCP_PORT, 1, program + " " + server));
            guests.pair(0, "iperf3 -s -1", IPERF_PORT, 1, "iperf3 --bidir -t 3 -c " + server);
            guests.run(0, "modprobe -r mlx5_ib mlx5_core");

            assertThat(guests.kernelComplaints(0)).isEmpty();
        }
    }
}
