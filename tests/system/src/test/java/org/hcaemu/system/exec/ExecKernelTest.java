package org.hcaemu.system.exec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server as a kernel, and the tools that people run their programs under. */
@Tag("lane")
@Tag("exec")
class ExecKernelTest {
    private static final String WRITTEN = "success; the target holds \"hello, ConnectX\"";

    private static Sandbox sandbox;

    @BeforeAll
    static void compile(@TempDir Path folder) throws IOException {
        sandbox = new Sandbox(folder);
        for (String example : List.of("rdma-write", "devx-wqe", "mistakes/unmapped-while-registered")) {
            sandbox.copy("examples/" + example + ".c");
        }
        sandbox.shell("""
                set -e
                for name in checks extras rdma-write devx-wqe unmapped-while-registered; do
                    cc -g -Wall -Werror -o $name $name.c -libverbs -lmlx5 -lrdmacm
                done
                cc -g -fsanitize=address -o sanitized rdma-write.c -libverbs
                """).clean();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "arguments",
                "handles",
                "missing",
                "iova",
                "doorbells",
                "unread_events",
                "async_events",
                "multicast",
                "shared_xrc",
                "devx",
                "closing",
                "killed_within",
                "killed_between",
                "whole_words",
                "connections",
                "closed_under_a_waiter",
                "replaced",
                "main_thread_ends",
                "closes_the_unknown",
                "registered_twice",
                "key_like_a_qp",
                "reset_by_devx",
                "address_like_data",
                "key_moves",
                "device_memory_runs_out"
            })
    void behavesAsLinuxDoes(String check) {
        assertThat(sandbox.exec("--strict --adapters 2", "./checks " + check).clean())
                .doesNotContain("line ");
    }

    @Test
    void deviceMemoryCopiesAndReservedNumbersWork() {
        assertThat(sandbox.exec("--strict", "./extras").clean()).isEqualTo("copied!\n");
    }

    @Test
    void allThatAKilledProcessHadIsDestroyed() {
        String trace = sandbox.exec("--strict --trace command --detail brief", "./checks litter || true")
                .err();
        String own = trace.substring(trace.indexOf("CREATE_UCTX"));
        for (String kind : List.of("UCTX", "UAR", "PD", "CQ", "QP", "RMP", "MKEY", "UMEM")) {
            assertThat(Pattern.compile(" (DESTROY|DEALLOC)_" + kind + "\\b")
                            .matcher(own)
                            .results()
                            .count())
                    .as(kind)
                    .isPositive()
                    .isEqualTo(Pattern.compile("\\b(CREATE|ALLOC)_" + kind + "\\b")
                            .matcher(own)
                            .results()
                            .count());
        }
        assertThat(own).doesNotContain("_ERR");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "./sanitized",
                "ASAN_OPTIONS=detect_leaks=0 ./sanitized",
                "valgrind -q --error-exitcode=9 ./rdma-write",
                "gdb -q -batch -ex 'break connect_qp' -ex run -ex 'print qp->qp_num' -ex c -ex c ./rdma-write"
            })
    void theExampleRunsUnderTools(String command) {
        assertThat(sandbox.exec("--strict", command).clean()).contains(WRITTEN);
    }

    @Test
    void aProgramMakesItsOwnQueuesByDevx() {
        assertThat(sandbox.exec("--strict", "./devx-wqe").clean()).contains("written by hand");
    }

    @Test
    void aFindingNamesItsProcessAndUnderStrictTurnsSuccessIntoFailure() {
        Sandbox.Result strict = sandbox.exec("--strict", "./rdma-write lkey & echo $!; wait $! || true");
        String pid = strict.out()
                .lines()
                .filter(line -> line.matches("\\d+"))
                .findFirst()
                .orElseThrow();
        assertThat(strict.err())
                .containsPattern("hca0: mkey-violation: key \\S+ on QP \\S+ of process " + pid + " \\(rdma-write\\): ");
        assertThat(strict.status()).isEqualTo(1);
        assertThat(sandbox.exec("", "./rdma-write lkey || true").status()).isZero();
        assertThat(sandbox.exec("--strict", "./rdma-write lkey || exit 7").status())
                .isEqualTo(7);
    }

    @Test
    void dmaToMemoryThatWasUnmappedIsAFindingAndSparesTheNewPages() {
        Sandbox.Result run = sandbox.exec("--strict", "./unmapped-while-registered");
        assertThat(run.out()).isEqualTo("success; the buffer holds \"\"\n");
        assertThat(run.err().lines())
                .isNotEmpty()
                .allMatch(line -> line.startsWith("hca0: unmapped-while-registered: key "));
        assertThat(run.status()).isEqualTo(1);
    }

    @Test
    void theTraceSaysWhyACallWasRefused() {
        assertThat(sandbox.exec("--trace fault", "./checks arguments").err())
                .contains("(checks): ibv_modify_qp fails with \"Invalid argument\":"
                        + " for RC from RESET to INIT, the mask lacks IBV_QP_PORT");
    }

    @Test
    void aKernelThatDeniesAccessToMemoryGetsOneLine() {
        Sandbox.Result run = sandbox.exec("", "./checks undumpable");
        assertThat(run.err().lines())
                .singleElement()
                .asString()
                .contains("denies access to the memory", "ptrace_scope");
        assertThat(run.status()).isZero();
    }

    @Test
    void aServerWithoutDescriptorsSaysSoOnceAndRecovers() {
        String crowd = "while ibv_devinfo; do ibv_asyncwatch & sleep 0.05; done;"
                + " kill $(jobs -p); wait; until ibv_devinfo; do :; done";
        Sandbox.Result run = sandbox.shell("ulimit -n 64; \"$@\" timeout 100 bash -c '(" + crowd + ") &>/dev/null'");
        assertThat(run.err().lines()).singleElement().asString().contains("run out of descriptors", "ulimit -Hn");
        assertThat(run.status()).isZero();
    }

    @Test
    void theCaptureAndThePageAreWritten() {
        sandbox.exec("--pcap run.pcap --html run.html", "./rdma-write").clean();
        assertThat(Sandbox.read(sandbox.folder.resolve("run.pcap"))).contains("hello, ConnectX");
        assertThat(Sandbox.read(sandbox.folder.resolve("run.html"))).contains("RDMA_WRITE");
    }
}
