package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two guests as one cluster: names, variables, folders, {@code on} and MPI's launchers. */
@Tag("lane")
@Tag("linux")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ClusterGuestTest {
    private Guests guests;
    private Path folder;
    private Path results;

    @BeforeAll
    void boot(@TempDir Path current, @TempDir Path other) throws IOException {
        folder = current;
        results = other;
        guests = new Guests(
                folder,
                "--hosts",
                "2",
                "--once",
                "--env",
                "WORDS=it's $two",
                "--share",
                results.toString(),
                "--serve",
                "--strict");
        guests.run(0, "echo lost >/opt/result.txt");
    }

    @AfterAll
    void powerOff() throws IOException {
        guests.close();
        assertThat(guests.log())
                .containsPattern("guest 0: what was written .* is lost.*\n  /opt/result.txt\n")
                .doesNotContain("/etc/hosts");
    }

    @Test
    void theGuestsHaveNames() {
        guests.ping(0, "guest1");
    }

    @Test
    void onBringsBackOutputErrorsAndStatus() {
        assertThat(guests.run(0, "on 1 'hostname; echo \"$WORDS\"; echo oops >&2; exit 3' 2>errors || echo $?"))
                .isEqualTo("guest1\nit's $two\n3\n");
        assertThat(folder.resolve("errors")).hasContent("oops");
        assertThat(guests.start(0, "on 2 true").await().status()).isEqualTo(2);
    }

    @Test
    void anInterruptedOnEndsItsCommand() {
        guests.run(0, """
                on guest1 'trap "touch ended" TERM; touch begun; sleep 600 & wait' &
                until [ -e begun ]; do sleep 0.3; done
                kill $!
                timeout 60 sh -c 'until [ -e ended ]; do sleep 0.3; done'
                """);
    }

    @Test
    void aSharedFolderKeepsWhatIsWritten() {
        guests.run(0, "on 1 'echo kept >" + results + "/file'");
        assertThat(results.resolve("file")).hasContent("kept");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mpich", "openmpi"})
    void mpirunSpreadsItsRanksAndUsesRdma(String mpi) throws IOException, InterruptedException {
        long before = rdmaBytes();
        MpiCheck.passes(guests, folder, mpi, "");
        assertThat(rdmaBytes() - before).isGreaterThan(1 << 20);
    }

    private long rdmaBytes() {
        return Long.parseLong(guests.run(0, "ethtool -S eth0 | sed -n 's/^ *rx_vport_rdma_unicast_bytes: //p'")
                .strip());
    }
}
