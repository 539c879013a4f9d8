package org.hcaemu.cli.decode;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.hcaemu.cli.Hcaemu;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of thing that the decoder finds. The bytes are written from the PRM's tables. */
class DecodeCommandTest {
    private static final String ERROR_CQE = "00000000 ".repeat(13) + "00008716 0a000042 000327d2\n";

    @TempDir
    Path folder;

    private Hcaemu decode(String text, String... options) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(
                "decode",
                "--json",
                Files.writeString(folder.resolve("log"), text).toString()));
        arguments.addAll(List.of(options));
        return Hcaemu.run(arguments.toArray(String[]::new));
    }

    @Test
    void theExplanationStandsAboveTheFields() {
        assertThat(Hcaemu.run("decode", ERROR_CQE).out())
                .containsSubsequence(
                        "The SEND with counter 3 on QP 0x42 failed: RNR retry",
                        "status 13",
                        "Likely causes:",
                        "no receive WQE",
                        "What to check:",
                        "0x16 RNR_RETRY_EXC_ERR");
    }

    @Test
    void everySyndromeHasAStatusACauseAndACheck() {
        for (Enumeration.Value syndrome : CqeSyndrome.enumeration().values()) {
            String cqe = "00000000 ".repeat(13) + "000000%02x 0a000042 000327d2".formatted(syndrome.number());
            assertThat(Hcaemu.run("decode", cqe).out()).contains("IBV_WC_", "Likely causes:", "What to check:");
        }
    }

    @Test
    void aSignatureErrorsCqeNamesItsPartAndBothValues() {
        String cqe = "00000000 ".repeat(4)
                + "ec7d5678 99165678 f0debc9a f0debc9b %s0001 00001003 00000000 00000207 "
                + "00000000 00000000 00000100 000000c0";
        assertThat(Hcaemu.run("decode", cqe.formatted("2000")).out())
                .contains("bad guard", "0x207: 0xec7d expected, 0x9916 found", "MEMORY");
        assertThat(Hcaemu.run("decode", cqe.formatted("0800")).out())
                .contains("bad reference tag", "0xf0debc9a expected", "0xf0debc9b");
    }

    @Test
    void aUmrShowsItsSignatureFormat() {
        String control =
                "00000025 00010010 00000008 00001003 80000000 00040004 00000000 20001001 " + "00000000 ".repeat(8);
        String key = "00000000 ffffff03 00000000 40000000 00000000 00000000 00000000 00000204 " + "00000000 ".repeat(8);
        String list = "00000204 00001102 00000000 00010000 " + "00000000 ".repeat(12);
        String format = "80f00001 ffffffff 00000000 42000001 " + "00000000 ".repeat(12);
        assertThat(Hcaemu.run("decode", control + key + list + format).out())
                .containsSubsequence("klm", "bsf", "BYTES_512", "CRC32C");
    }

    @Test
    void aRingDecodesEntryByEntry() throws IOException {
        String sent = "00000000 ".repeat(12) + "00000001 00002000 08000042 00051101\n";
        String received = "00000000 ".repeat(11) + "00000040 00000001 00002000 00000043 00061120\n";
        Hcaemu run = decode(sent + received + "00000000 ".repeat(15) + "000000f1\n");
        assertThat(run.fields(0))
                .containsEntry("s_wqe_opcode", 8L)
                .containsEntry("owner", 1L)
                .containsEntry("timestamp", "0x100002000");
        assertThat(run.fields(1)).containsEntry("opcode", 2L).containsEntry("byte_cnt", 64L);
        assertThat(run.fields(2)).containsEntry("opcode", 15L);
    }

    @Test
    void aWqeNeedsNoHeaderAndIsTakenApart() throws IOException {
        Hcaemu run = decode("""
                00000708 00004205 00000008 00000000
                00007f00 00001000 00001234 00000000
                00000100 00000a01 00005500 00002000
                80000005 68656c6c 6f000000 00000000
                00000020 00000b02 00005500 00003000
                """);
        assertThat(run.each("type")).containsExactly("wqe");
        assertThat(run.fields(0))
                .containsAllEntriesOf(Map.of(
                        "wqe_index",
                        7L,
                        "ds",
                        5L,
                        "remote_address_segment.rkey",
                        0x1234L,
                        "data_segment[0].byte_count",
                        0x100L,
                        "inline_segment.byte_count",
                        5L,
                        "data_segment[1].addr",
                        "0x550000003000"));
    }

    @Test
    void wqesMayFollowEachOtherWithOrWithoutTheRestOfTheirBlock() throws IOException {
        String wqe = "0000080a 00004202 00000008 00000000 00000100 00000a01 00005500 00002000\n";
        assertThat(decode(wqe + wqe + "00000000 ".repeat(8) + "\n" + ERROR_CQE).each("type"))
                .containsExactly("wqe", "wqe", "cqe");
    }

    @Test
    void aWqeThatIsShorterThanItsSizeIsCutOff() throws IOException {
        assertThat(decode("00000708 00004205 00000008 00000000\n00007f00 00001000 00001234 00000000\n")
                        .err())
                .contains("log:1: the WQE is cut off: 48 bytes are missing");
    }

    @Test
    void commandsOfTwoSlotsDecodeAsTheirLayouts() throws IOException {
        Hcaemu run = decode("""
                [  9.000001] dump_command:851:(pid 7): cmd[0]: dump command data DESTROY_CQ(0x401) INPUT
                [  9.000002] cmd[0]: 000: 04010000 00000000 00000415 00000000
                [  9.000003] dump_command:851:(pid 0): cmd[1]: dump command data ALLOC_PD(0x800) OUTPUT
                [  9.000004] cmd[1]: 000: 00000000 00000000 00000017 00000000
                [  9.000005] dump_command:851:(pid 0): cmd[0]: dump command data DESTROY_CQ(0x401) OUTPUT
                [  9.000006] cmd[0]: 000: 09000000 00abcdef 00000000 00000000
                """);
        assertThat(run.fields(0)).containsEntry("cqn", 0x415L);
        assertThat(run.fields(1)).containsEntry("pd", 0x17L);
        assertThat(run.fields(2)).containsEntry("status", 9L).containsEntry("syndrome", 0xabcdefL);
        assertThat(run.each("explanation").get(2).toString()).contains("refused DESTROY_CQ", "still refers to it");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mlx5_cmd_check:795:(pid 9): RTR2RTS_QP(0x504) op_mod(0x0) failed, status "
                        + "bad parameter(0x3), syndrome (0x4bb88f)",
                "RTR2RTS_QP(0x504) op_mod(0x0) failed, status bad parameter(0x3), syndrome (0x4bb88f), err(-22)",
                "> RTR2RTS_QP(0x504)\n> op_mod(0x0) failed, status bad\n> parameter(0x3), syndrome\n> (0x4BB88F)",
                "command RTR2RTS_QP(0x504) failed, status bad parameter(0x3), syndrome 0x4bb88f"
            })
    void aFailedCommandIsExplained(String line) throws IOException {
        Hcaemu run = decode(line);
        assertThat(run.each("type")).containsExactly("failed_command");
        assertThat(run.fields(0)).containsAllEntriesOf(Map.of("opcode", 0x504L, "status", 3L, "syndrome", 0x4bb88fL));
        assertThat(run.out()).contains("retry_cnt");
    }

    @Test
    void theDebugDumpsOfLibmlx5EndWhereTheirHeadersSay() throws IOException {
        String wqe = "dump wqe at 0x55aa00ff1040\n00000508 00007703 00000008 00000000\n"
                + "00007f00 00001000 00001234 00000000\n00000100 00000a01 00005500 00002000\n";
        String cqe = "mlx5_get_next_cqe:565: dump cqe for cqn 0x41:\n"
                + "00000000 00000000 00000000 00000000\n".repeat(3) + "00000001 00002000 08000077 00051100\n";
        Hcaemu run = decode(wqe + wqe + cqe + wqe + ERROR_CQE);
        assertThat(run.err()).isEmpty();
        assertThat(run.each("type")).containsExactly("wqe", "wqe", "cqe", "wqe", "cqe");
        assertThat(run.fields(2)).containsEntry("timestamp", "0x100002000");
    }

    @Test
    void healthReportsOfTwoFunctionsStayApart() throws IOException {
        StringBuilder log = new StringBuilder();
        for (String field : List.of(
                "assert_exit_ptr 0x1%s",
                "assert_callra\n0x2%s",
                "hw_id 0x20d",
                "irisc_index %s",
                "synd 0x10: High temperature",
                "ext_synd 0x%s")) {
            for (int function = 0; function < 2; function++) {
                log.append("mlx5_core 0000:08:00." + function + ": print_health_info:4:(pid 0): "
                        + field.formatted(function) + "\n");
            }
        }
        Hcaemu run = decode(log.toString());
        assertThat(run.status()).isZero();
        assertThat(run.fields(1))
                .isEqualTo(Map.of(
                        "assert_exit_ptr",
                        0x11L,
                        "assert_callra",
                        0x21L,
                        "hw_id",
                        0x20dL,
                        "irisc_index",
                        1L,
                        "synd",
                        0x10L,
                        "ext_synd",
                        1L));
        assertThat(run.each("explanation").get(0).toString()).contains("too hot");
        assertThat(decode("assert_exit_ptr 0x1\nassert_callra 0x2\n").err())
                .contains("health report is cut off: 8 bytes are missing");
    }

    private static List<String> healthLines(String host, int callra) {
        return Stream.of(
                        "assert_var[0] 0x00000094",
                        "assert_exit_ptr 0x0061d35c",
                        "assert_callra 0x%08x".formatted(callra),
                        "hw_id 0x0000020d",
                        "irisc_index 2",
                        "synd 0x1: firmware internal error",
                        "ext_synd 0x802b")
                .map(field -> host + " kernel: mlx5_core 0000:08:00.0: print_health_info:4:(pid 0): " + field + "\n")
                .toList();
    }

    @Test
    void healthReportsOfTwoHostsStayApart() throws IOException {
        StringBuilder log = new StringBuilder();
        for (int i = 0; i < 7; i++) {
            log.append(healthLines("n1", 1).get(i)).append(healthLines("n2", 2).get(i));
        }
        Hcaemu run = decode(log.toString());
        assertThat(run.err()).isEmpty();
        assertThat(run.fields(0)).containsEntry("assert_callra", 1L).hasSize(7);
        assertThat(run.fields(1)).containsEntry("assert_callra", 2L).hasSize(7);
    }

    @Test
    void aHealthReportMayBeWrappedAtAnyWidth() throws IOException {
        String log = String.join("", healthLines("n1", 1));
        Map<String, Object> fields = decode(log).fields(0);
        for (int width = 30; width <= 90; width += 3) {
            String mail = log.replaceAll("(.{1," + width + "})(?: |\n)", "> $1\n");
            assertThat(decode(mail).each("fields")).as(mail).containsExactly(fields);
        }
    }

    @Test
    void aHealthValueThatIsCutIsMissing() throws IOException {
        Hcaemu run = decode(String.join("", healthLines("n1", 1)).replace("0x802b", "0x80"));
        assertThat(run.fields(0)).doesNotContainKey("ext_synd");
        assertThat(run.err()).contains("2 bytes are missing (ext_synd)");
    }

    @Test
    void aFailedCommandThatIsCutIsNeverGuessed() throws IOException {
        String line = "MAD_IFC(0x50d) op_mod(0x0) failed, status bad packet (discarded)(0x30), syndrome (0x35e6ec)";
        for (int end = line.indexOf(", status"); end < line.length(); end++) {
            Hcaemu run = decode(line.substring(0, end) + "\n" + line.replace(", ", ",\u00a0 "));
            assertThat(run.err())
                    .contains(":1: the failed command's line is cut off")
                    .hasLineCount(1);
            assertThat(run.each("line")).containsExactly(2L);
            assertThat(run.fields(0)).containsEntry("status", 0x30L).containsEntry("syndrome", 0x35e6ecL);
        }
    }

    @Test
    void aNoBreakSpaceIsOneSpace() throws IOException {
        String log = "Error cqe on cqn 0x817, ci 0x8, qn 0x1dbb, opcode 0xd\n" + ERROR_CQE;
        assertThat(decode(log.replace(' ', '\u00a0')).out()).contains("Ethernet queue 0x1dbb");
    }

    @Test
    void aNamedLayoutDecodesEachOfItsInstances() throws IOException {
        Hcaemu run = decode("00000005 21000004\n00000006 00000000", "--as", "CQ-Doorbell-Record");
        assertThat(run.each("type")).containsExactly("cq_doorbell_record", "cq_doorbell_record");
        assertThat(run.fields(0)).isEqualTo(Map.of("update_ci", 5L, "cmd_sn", 2L, "cmd", 1L, "cq_ci", 4L));
        assertThat(decode("05000000 04000021", "--as", "cq_doorbell_record", "--swap")
                        .fields(0))
                .isEqualTo(run.fields(0));
        assertThat(decode("00100000 00000000", "--as", "cqc").err()).contains("56 bytes are missing");
    }

    @Test
    void whatCannotBeDecodedSaysWhy() throws IOException {
        assertThat(decode("").err()).contains("found no CQE");
        assertThat(decode("12345678 ".repeat(16)).err()).contains("64 bytes have no known shape", "--as");
        assertThat(decode("", "--as", "cqee").err()).contains("did you mean 'cqe'?");
        assertThat(Hcaemu.run("decode", "absent.log").err()).contains("cannot read absent.log: no such file");
        assertThat(Hcaemu.run("decode", folder.toString()))
                .matches(run -> run.status() == 2 && run.err().contains("it is a folder"));
    }

    @Test
    void damagedInputEndsInAMessageAndNeverInAFault() throws IOException {
        String log = "WQE DUMP: WQ size 64 WQ cur size 0, WQE index 0x7, len: 64\n00000000: "
                + "00000725 00004204 00000008 00000000\n"
                + "dump command ENABLE_HCA(0x104) OUTPUT\n000: 07000000 00000010 00000000 "
                + "00000000\n010: 01040000 00000000 00000000 00000000\n"
                + "020: 00000000 00000000 00000000 00000000\n030: 00000000 00000000 00000010 01000000\n"
                + "00: b3 15 17 10 46 05 10 00 00 00 00 02 08 00 00 00\n*\n100:\n" + ERROR_CQE
                + "0200000000020200000000010800450000300000400040110000"
                + "0a0000010a000002c00012b7" + "001c00001100ffff000000120000000100000003aabbccdd\n";
        Random random = new Random(2);
        for (int i = 0; i < 150; i++) {
            char[] damaged = log.toCharArray();
            for (int changes = random.nextInt(12); changes >= 0; changes--) {
                damaged[random.nextInt(damaged.length)] = "0123456789abcdeff \n:*".charAt(random.nextInt(21));
            }
            String[] options = i % 3 > 0
                    ? new String[0]
                    : new String[] {
                        "--as", List.of("wqe", "command", "pci", "frame", "cqe").get(i % 5)
                    };
            assertThat(decode(new String(damaged), options).status())
                    .as(new String(damaged))
                    .isIn(0, 2);
        }
    }
}
