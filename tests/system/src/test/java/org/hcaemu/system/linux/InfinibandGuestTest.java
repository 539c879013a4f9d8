package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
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
import org.junit.jupiter.params.provider.ValueSource;

/** Two guests on InfiniBand, under Debian's opensm, with no finding. */
@Tag("lane")
@Tag("linux")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class InfinibandGuestTest {
    private static final String AWAIT = "await() { timeout 120 sh -c \"until $1; do sleep 0.3; done\"; }\n";
    private static final String PORT = "/sys/class/infiniband/mlx5_0/ports/1";
    private static final int LAST = Integer.MAX_VALUE;

    private Guests guests;

    @BeforeAll
    void boot(@TempDir Path folder) throws IOException {
        guests = new Guests(
                folder, "--link", "infiniband", "--hosts", "2", "--package", "ucx-utils", "--serve", "--strict");
    }

    @AfterAll
    void powerOff() throws IOException {
        try (Guests ending = guests) {
            assertThat(ending.kernelComplaints(0)).isEmpty();
            assertThat(ending.kernelComplaints(1)).isEmpty();
        }
    }

    private String serveAndAsk(String program) {
        return guests.pair(0, program, RdmaPrograms.TCP_PORT, 1, program + " " + Guests.address(0));
    }

    @Test
    void theDiagnosticsSeeTheWholeSubnet() {
        assertThat(guests.run(1, "ibstat"))
                .contains("State: Active", "Rate: 100", "SM lid: 1", "Link layer: InfiniBand");
        assertThat(guests.run(1, "ibnetdiscover")).contains("Switch\t2 ", "\"H-0200000300000001\"[1]", "4xEDR");
        assertThat(guests.run(1, "iblinkinfo | grep -c 'Active/  LinkUp'")).isEqualTo("4\n");
        for (String port : List.of("", "1 1", "2 1", "-x 1 1")) {
            assertThat(guests.run(1, "perfquery " + port)).containsPattern("PortRcvPkts:\\.+[1-9]");
        }
        guests.run(0, "timeout 60 ibping -S >/dev/null 2>&1 &");
        guests.run(1, AWAIT + "await 'ibping -c 1 1 | grep -q ^Pong'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"rc_pingpong -c", "uc_pingpong -c -e", "ud_pingpong -c", "srq_pingpong -c -q 4", "xsrq_pingpong"
            })
    void pingPongsNeedNoGid(String program) {
        assertThat(serveAndAsk("ibv_" + program + " -n 50"))
                .containsPattern("50 iters in|success")
                .doesNotContain("invalid data");
    }

    @ParameterizedTest
    @ValueSource(strings = {"write_bw", "read_bw", "send_lat -C", "atomic_bw"})
    void perftestNeedsNoGid(String program) {
        assertThat(serveAndAsk("ib_" + program + " -F -n 50")).containsPattern("(?m)^ \\d+ +50 +\\d");
    }

    @Test
    void ipAndTheConnectionManagerWork() {
        guests.ping(1, Guests.address(0));
        String rping = "rping -V -v -C 5 -a " + Guests.address(0);
        assertThat(guests.pair(0, rping + " -s", RdmaPrograms.CM_PORT, 1, rping + " -c"))
                .contains("rdma-ping-4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rc_x", "ud_x", "dc_x", "rc_x UCX_RC_MLX5_TM_ENABLE=y"})
    void ucxRuns(String transport) {
        String ucx = "env UCX_NET_DEVICES=mlx5_0:1 UCX_TLS=" + transport + " ucx_perftest";
        assertThat(guests.pair(0, ucx, 13337, 1, ucx + " " + Guests.address(0) + " -t tag_lat -s 40000 -n 20 -w 2"))
                .containsPattern("Final: +20 ");
    }

    @Test
    void rdmaCoresTestsOfTagMatchingPass() {
        assertThat(guests.run(0, "rdma-core-tests test_tag_matching | grep -c '^mlx5_0 pass '"))
                .isEqualTo("4\n");
    }

    @Test
    @Order(LAST - 1)
    void theManagerBringsAPortBackAfterAnOutage() {
        guests.run(1, AWAIT + """
                hcactl 'link: {host: hca1, up: false}'
                await 'grep -q DOWN %1$s/state'
                hcactl 'link: {host: hca1, up: true}'
                await 'grep -q ACTIVE %1$s/state'
                """.formatted(PORT));
        assertThat(guests.run(1, "hcactl 'status: hca1'")).contains("port ACTIVE at LID 3");
        assertThat(serveAndAsk("ibv_rc_pingpong -c -n 50")).contains("50 iters in");
        guests.ping(1, Guests.address(0));
    }

    /** The port goes down while no manager runs, so only the new one can have brought it up. */
    @Test
    @Order(LAST)
    void aNewManagerTakesTheSubnetOver() {
        guests.run(0, AWAIT + """
                kill $(cat /run/opensm/pid)
                await '[ ! -e /proc/$(cat /run/opensm/pid)/fd/0 ]'
                hcactl 'link: {host: hca1, up: false}'
                hcactl 'link: {host: hca1, up: true}'
                hcactl 'status: hca1' | grep 'port INIT'
                start-opensm
                await "hcactl 'status: hca1' | grep -q 'port ACTIVE'"
                """);
        guests.run(1, AWAIT + "await 'ping -c 1 -w 2 192.0.2.1'");
        ipAndTheConnectionManagerWork();
    }
}
