package org.hcaemu.system.exec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Debian's programs, each within one adapter and between two, with no finding. */
@Tag("lane")
@Tag("exec")
class ExecProgramsTest {
    private static final String STRICT = "--strict --adapters 2";

    private static Sandbox sandbox;

    @BeforeAll
    static void prepare(@TempDir Path folder) throws IOException {
        sandbox = new Sandbox(folder);
    }

    /** The server is on mlx5_0, and the client first on that and then on mlx5_1. Returns the client's output. */
    private static String withinAndBetween(String options, String server, String client) {
        StringBuilder script = new StringBuilder();
        for (int device = 0; device < 2; device++) {
            String port = Integer.toString(Sandbox.freePort());
            script.append("tcp_pair %s '%s' '%s';"
                    .formatted(port, server.replace("<device>", "mlx5_0"), client.replace("<device>", "mlx5_" + device))
                    .replace("<port>", port));
        }
        return sandbox.exec(options, script.toString()).clean();
    }

    private static String withinAndBetween(String options, String program) {
        return withinAndBetween(options, program, program + " 127.0.0.1");
    }

    /** The server is at 127.0.0.1, and the client at 127.0.0.2 under another hcaemu. Returns the client's result. */
    private static Sandbox.Result acrossTwoServers(String server, String client) {
        Sandbox.Run serving = sandbox.startExec("--strict --attach stream-listen:./wire", "echo ready; " + server);
        try {
            serving.firstLine();
            Sandbox.Result result = sandbox.exec("--strict --attach stream-connect:./wire --address 127.0.0.2", client);
            if (result.status() == 0) {
                serving.await().clean();
            }
            return result;
        } finally {
            serving.process().destroy();
            serving.await();
        }
    }

    /**
     * With -R, perftest's server listens a second time once its first connection stands. Its client does not wait for
     * that, and gives up if it comes first, so such a run is repeated.
     */
    private static String unlessTooEarly(Supplier<Sandbox.Result> run) {
        Sandbox.Result result = run.get();
        for (int left = 5; left > 0 && result.out().contains("RDMA_CM_EVENT_REJECTED; error: 8"); left--) {
            result = run.get();
        }
        return result.clean();
    }

    private static long count(String output, String pattern) {
        return Pattern.compile(pattern).matcher(output).results().count();
    }

    @Test
    void devinfoShowsActiveAdaptersWithTheirAddresses() {
        String output = sandbox.exec(STRICT, "ibv_devinfo -v").clean();
        assertThat(count(output, "PORT_ACTIVE \\(4\\)")).isEqualTo(2);
        assertThat(output.replaceAll("\\s+", " "))
                .containsSubsequence(
                        "hca_id: mlx5_0", "GID[ 1]: fe80::ff:fe00:1, RoCE v2", "GID[ 3]: ::ffff:127.0.0.1, RoCE v2")
                .containsSubsequence(
                        "hca_id: mlx5_1", "GID[ 1]: fe80::ff:fe00:2, RoCE v2", "GID[ 3]: ::ffff:127.0.0.2, RoCE v2");
    }

    @ParameterizedTest
    @CsvSource({
        "rc, -c -g 0",
        "rc, -c -g 3 -j",
        "rc, -c -g 3 -e",
        "rc, -c -g 3 -o -P",
        "uc, -c -g 1",
        "uc, -c -g 3 -e",
        "ud, -c -g 2",
        "ud, -c -g 3 -e",
        "srq, -c -g 3",
        "srq, -c -g 1 -e"
    })
    void pingPong(String kind, String options) {
        String output = withinAndBetween(STRICT, "ibv_" + kind + "_pingpong -d <device> -p <port> -n 100 " + options);
        assertThat(count(output, "100 iters in")).isEqualTo(2);
        assertThat(output).doesNotContain("invalid data");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-e"})
    void xrcPingPong(String events) {
        assertThat(count(
                        withinAndBetween(STRICT, "ibv_xsrq_pingpong -d <device> -p <port> -g 3 -n 100 " + events),
                        "success"))
                .isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"send_bw", "send_lat", "write_bw", "write_lat", "read_bw", "read_lat", "atomic_bw", "atomic_lat"
            })
    void perftest(String name) {
        String program = "ib_" + name + " -F -n 100";
        String result = "(?m)^ *\\d+ +100 ";
        assertThat(count(withinAndBetween(STRICT, program + " -d <device> -p <port>"), result))
                .isEqualTo(2);
        String server = program + " -R";
        String client = server + " 127.0.0.1";
        assertThat(count(
                        unlessTooEarly(() -> sandbox.exec(STRICT, "cm_pair '" + server + "' '" + client + "'")),
                        result))
                .isOne();
        // With -R, perftest cannot bind its client, so that needs a machine of its own to start from another adapter.
        assertThat(count(unlessTooEarly(() -> acrossTwoServers(server, "cm_client '" + client + "'")), result))
                .isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "127.0.0.2"})
    void rping(String source) {
        String script =
                "cm_pair 'rping -s -a 127.0.0.1 -C 5 -V' 'rping -c -a 127.0.0.1 -I %s -C 5 -V -v'".formatted(source);
        assertThat(sandbox.exec(STRICT, script).clean()).contains("rdma-ping-4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rc_x", "ud_x"})
    void ucxPerftest(String transport) {
        String server = "UCX_TLS=" + transport + " UCX_NET_DEVICES=<device>:1 ucx_perftest -p <port>";
        String output = withinAndBetween(STRICT, server, server + " 127.0.0.1 -t tag_bw -s 20000 -n 200 -w 10");
        assertThat(count(output, "Final: +200 ")).isEqualTo(2);
        assertThat(output.lines().filter(line -> !line.contains("CPU affinity is not set")))
                .noneMatch(line -> line.contains("WARN") || line.contains("ERROR"));
    }

    @Test
    void ucxAndPerftestRunOverDc() {
        String server = "UCX_TLS=dc_x UCX_NET_DEVICES=<device>:1 ucx_perftest -p <port>";
        assertThat(count(
                        withinAndBetween(STRICT, server, server + " 127.0.0.1 -t tag_bw -s 20000 -n 200 -w 10"),
                        "Final: +200 "))
                .isEqualTo(2);
        assertThat(count(withinAndBetween(STRICT, "ib_write_bw -F -n 100 -c DC -d <device> -p <port>"), "65536 +100 "))
                .isEqualTo(2);
    }

    @Test
    void onInfinibandProgramsNeedNoGidAndUcxHasItsTagsMatched() {
        String options = STRICT + " --link infiniband";
        assertThat(count(
                        withinAndBetween(options, "ibv_rc_pingpong -c -e -n 100 -d <device> -p <port>"),
                        "100 iters in"))
                .isEqualTo(2);
        assertThat(sandbox.exec(options, "cm_pair 'rping -s -C 5 -V' 'rping -c -a 127.0.0.1 -I 127.0.0.2 -C 5 -V -v'")
                        .clean())
                .contains("rdma-ping-4");

        int port = Sandbox.freePort();
        String ucx = "UCX_TLS=rc_x UCX_NET_DEVICES=mlx5_0:1 UCX_RC_MLX5_TM_ENABLE=y ucx_perftest -p " + port;
        Sandbox.Result run = sandbox.exec(
                options + " --trace cqe --detail brief",
                "tcp_pair %d '%s' '%2$s 127.0.0.1 -t tag_lat -s 100000 -n 50 -w 5'".formatted(port, ucx));
        assertThat(run.clean()).containsPattern("Final: +50 ");
        assertThat(run.err()).contains(" CONSUMED ", " EXPECTED ");
    }

    /** libfabric offers these on a server's first adapter alone. */
    @Test
    void fabricPingPongOverConnections() {
        int port = Sandbox.freePort();
        String program = "fi_pingpong -p verbs -c -I 20 -S 1024 -e msg";
        String server = program + " -B " + port;
        String client = "await_tcp " + port + "; " + program + " -P " + port + " 127.0.0.1";
        assertThat(sandbox.exec(STRICT, "pair '" + server + "' '" + client + "'")
                        .clean())
                .containsPattern("1k +20 +=20");
        assertThat(acrossTwoServers(server, client).clean()).containsPattern("1k +20 +=20");
    }

    @ParameterizedTest
    @CsvSource({"dgram, <device>-dgram", "rdm, <device>-dgram"})
    void fabricPingPong(String endpoint, String domain) {
        String program = "fi_pingpong -p verbs -c -I 20 -S 1024 -e " + endpoint + " -d " + domain;
        assertThat(count(
                        withinAndBetween(STRICT, program + " -B <port>", program + " -P <port> 127.0.0.1"),
                        "1k +20 +=20"))
                .isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void anMpiJobOfFourRanks(int adapters) {
        String script =
                "mpicc.mpich -o all-to-all all-to-all.c; UCX_TLS=rc_x,self MPIR_CVAR_NOLOCAL=1 mpirun.mpich -n 4 sh -c "
                        + "'UCX_NET_DEVICES=mlx5_$((PMI_RANK % " + adapters + ")):1 exec ./all-to-all'";
        Sandbox.Result run = sandbox.exec(STRICT + " --trace cqe --detail brief", script);
        assertThat(run.clean()).isEqualTo("4 ranks, 0 wrong\n");
        assertThat(count(run.err(), "hca" + (adapters - 1) + " +CQE")).isGreaterThan(100);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--awkward all --seed 1", "--loss 2 --seed 2"})
    void aHardNetworkOrAnAwkwardAdapterBreaksNothing(String options) {
        String output =
                withinAndBetween(STRICT + " " + options, "ibv_rc_pingpong -c -e -g 3 -n 100 -d <device> -p <port>");
        assertThat(count(output, "100 iters in")).isEqualTo(2);
    }

    @Test
    void programsUnderTwoServersMeetOverASocket() {
        int port = Sandbox.freePort();
        String pingPong = "ibv_rc_pingpong -c -e -g 3 -n 100 -p " + port;
        String output = acrossTwoServers(
                        "rping -s -C 5 -V & " + pingPong + "; wait $!",
                        "cm_client 'rping -c -a 127.0.0.1 -C 5 -V -v'; await_tcp " + port + "; " + pingPong
                                + " 127.0.0.1")
                .clean();
        assertThat(output).contains("100 iters in", "GID ::ffff:127.0.0.1", "GID ::ffff:127.0.0.2", "rdma-ping-4");
    }

    @Test
    void rdmaCoresSuitePassesAllThatNeedsNoRoot() throws IOException {
        sandbox.copy("bin/guest.d/commands/rdma-core-tests");
        Sandbox.Result run = sandbox.exec("", "/usr/bin/python3 rdma-core-tests");
        assertThat(run.status()).as(run.out()).isZero();
        assertThat(count(run.out(), "(?m)^mlx5_0 pass ")).as(run.out()).isGreaterThanOrEqualTo(183);
        assertThat(count(run.out(), "(?m)^mlx5_0 pass .*test_mkey_sig_"))
                .as(run.out())
                .isEqualTo(5);
    }
}
