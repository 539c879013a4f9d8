package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What must work on every kernel, in and between guests 0 and 1. The driver must get no misuse finding. */
@Tag("lane")
@Tag("linux")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class RdmaPrograms {
    /** Where the ping-pongs and perftest exchange their addresses. */
    static final int TCP_PORT = 18515;

    static final int CM_PORT = 7174;

    /** RoCE v2 over IPv4: a port's GIDs are v1 and v2 of its link-local address, and then of its IPv4 address. */
    static final int GID = 3;

    static final int LAST = Integer.MAX_VALUE;

    Guests guests;

    abstract List<String> guestOptions();

    boolean isExpected(String kernelComplaint) {
        return false;
    }

    @BeforeAll
    void boot(@TempDir Path folder) throws IOException {
        Stream<String> options = Stream.concat(Stream.of("--verbose", "--serve", "--strict"), guestOptions().stream());
        guests = new Guests(folder, options.toArray(String[]::new));
        guests.run(0, "true");
    }

    @AfterAll
    void powerOff() throws IOException {
        guests.close();
    }

    /** Runs a program as the server in guest 0, and then as its client. */
    private String serveAndAsk(String program, int clientRank) {
        return guests.pair(0, program, TCP_PORT, clientRank, program + " " + Guests.address(0));
    }

    @Test
    @Order(1)
    void thePortIsActiveAndAnswersPing() {
        assertThat(guests.run(0, "ibv_devinfo")).contains("mlx5_0", "PORT_ACTIVE", "4119");
        guests.ping(1, Guests.address(0));
    }

    @ParameterizedTest
    @CsvSource({
        "ibv_rc_pingpong -c, 0",
        "ibv_rc_pingpong -c -e, 0",
        "ibv_rc_pingpong -c, 1",
        "ibv_rc_pingpong -c -e, 1",
        "ibv_rc_pingpong -c -j, 1",
        "ibv_rc_pingpong -c -o, 1",
        "ibv_rc_pingpong -c -o -O, 1",
        "ibv_uc_pingpong -c, 1",
        "ibv_ud_pingpong -c -s 1024, 1",
        "ibv_srq_pingpong -c -q 4, 1",
        "ibv_xsrq_pingpong, 1"
    })
    void pingPong(String program, int clientRank) {
        assertThat(serveAndAsk(program + " -n 50 -g " + GID, clientRank))
                .containsPattern("50 iters in|success")
                .doesNotContain("invalid data");
    }

    @Test
    void pingPongOverRoceV1() {
        assertThat(serveAndAsk("ibv_rc_pingpong -c -n 50 -g 0", 1)).contains("50 iters in");
    }

    /**
     * Latencies are asked for in cycles ({@code -C}). For microseconds perftest first measures the guest's clock, which
     * fails on a busy host, and then it prints {@code inf}.
     */
    @ParameterizedTest
    @CsvSource({
        "ib_write_bw, 0",
        "ib_read_bw, 0",
        "ib_send_lat -C, 0",
        "ib_atomic_bw, 0",
        "ib_write_bw, 1",
        "ib_read_bw, 1",
        "ib_send_lat -C, 1",
        "ib_atomic_bw, 1",
        "ib_send_bw, 1",
        "ib_write_bw --odp, 1",
        "ib_write_lat -C, 1",
        "ib_read_lat -C, 1",
        "ib_atomic_lat -C -A CMP_AND_SWAP, 1"
    })
    void perftest(String program, int clientRank) {
        assertThat(serveAndAsk(program + " -F -n 200 -x " + GID, clientRank)).containsPattern("(?m)^ \\d+ +200 +\\d");
    }

    void rping(int serverRank, int clientRank) {
        String rping = "rping -V -v -C 5 -a " + Guests.address(serverRank);
        assertThat(guests.pair(serverRank, rping + " -s", CM_PORT, clientRank, rping + " -c"))
                .contains("rdma-ping-4");
    }

    @Test
    void theConnectionManagerConnects() {
        rping(0, 1);
        assertThat(guests.pair(0, "ucmatose -c 2", 7471, 1, "ucmatose -c 2 -s " + Guests.address(0)))
                .contains("data transfers complete", "return status 0");
    }

    @Test
    @Order(LAST)
    void theDriverUnloadsWithoutALeakAndLoadsAgain() {
        guests.run(0, "modprobe -r mlx5_ib mlx5_core; modprobe mlx5_ib; rdma-up");
        assertThat(guests.log())
                .contains("hca0: torn down, with no object left")
                .doesNotContain("leaked");
        assertThat(serveAndAsk("ibv_rc_pingpong -c -n 50 -g " + GID, 1)).contains("50 iters in");
        assertThat(guests.kernelComplaints(0)).allMatch(this::isExpected);
        assertThat(guests.kernelComplaints(1)).allMatch(this::isExpected);
    }
}
