package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Signatures;
import org.hcaemu.system.Reported;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The C examples, compiled on the host, and rdma-core's own test suite. Both make mistakes on purpose. */
@Tag("lane")
@Tag("linux")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class GuestProgramsTest {
    private static final Pattern DUMP = Pattern.compile("(?:\\p{XDigit}{8}\\s+){16}");

    private static Guests guests;

    @BeforeAll
    static void boot(@TempDir Path folder) throws IOException, InterruptedException {
        guests = new Guests(folder, "--serve", "--no-check");
        for (String example : List.of("rdma-write", "devx-wqe")) {
            String source = Guests.root().resolve("examples/" + example + ".c").toString();
            Process compiler = new ProcessBuilder(
                            "cc", "-Wall", "-Werror", "-o", example, source, "-libverbs", "-lmlx5")
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String messages = new String(compiler.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(compiler.waitFor()).as(messages).isZero();
        }
    }

    @AfterAll
    static void powerOff() throws IOException {
        guests.close();
    }

    @Test
    void theVerbsExampleMovesItsBytes() {
        assertThat(guests.run(0, "./rdma-write")).isEqualTo("mlx5_0: success; the target holds \"hello, ConnectX\"\n");
    }

    @Test
    void theDevxExampleMovesItsBytes() {
        assertThat(guests.run(0, "./devx-wqe"))
                .isEqualTo("CQE opcode 0 for WQE 0; the target holds \"written by hand\"\n");
    }

    @ParameterizedTest
    @CsvSource({"lkey, free-lkey-spdk, local protection error", "rkey, write-refused-spdk, remote access error"})
    void aWrongKeyGivesTheHardwaresErrorCqe(String key, String dump, String status) {
        Guests.Result result = guests.start(0, "./rdma-write " + key).await();
        assertThat(result.status()).as(result.output()).isOne();
        assertThat(result.output()).contains("got completion with error", status, "the target holds \"\"");

        byte[] ours = cqe(result.output());
        assertThat(Signatures.xor(new UnsafeBuffer(ours), 0, ours.length))
                .as("signature of entry 0")
                .isEqualTo(0xff);
        byte[] expected = Reported.bytes(dump).get(0);
        // What depends on the run: the user index; the QP's number, the WQE's counter and the signature; the WQE's
        // opcode, which is RDMA WRITE here; and the owner, which is 0 on the first pass.
        System.arraycopy(ours, 32, expected, 32, 4);
        System.arraycopy(ours, 57, expected, 57, 6);
        expected[56] = 0x08;
        expected[63] &= ~1;
        assertThat(ours).inHexadecimal().isEqualTo(expected);
    }

    private static byte[] cqe(String log) {
        return HexFormat.of()
                .parseHex(DUMP.matcher(log)
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group()
                        .replaceAll("\\s", ""));
    }

    /** Last, as it leaves a soft-RoCE device behind, which a program that takes the first device would get. */
    @Test
    @Order(Integer.MAX_VALUE)
    void rdmaCoresSuiteHasNoFailureAndPassesAllThatSoftRoceDoes() {
        String output = guests.run(0, "rdma-core-tests --compare");
        assertThat(output.lines()
                        .filter(Pattern.compile("^mlx5_0 .*(DMTest|DeviceMemory|dm_ops|dma_memcpy"
                                        + "|mlx5_rdmacm|udp_sport|mlx5_pp)")
                                .asPredicate()))
                .hasSize(24)
                .allMatch(line -> line.startsWith("mlx5_0 pass "));
        assertThat(output.lines().filter(line -> line.startsWith("mlx5_0 pass ")))
                .hasSizeGreaterThanOrEqualTo(200)
                .filteredOn(line -> line.contains(".test_mkey_sig_"))
                .hasSize(5);
        assertThat(output.lines().filter(line -> line.startsWith("mlx5_0 pass test_odp.")))
                .hasSize(17);
    }
}
