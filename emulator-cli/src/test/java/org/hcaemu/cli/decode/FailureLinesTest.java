package org.hcaemu.cli.decode;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.hcaemu.cli.Hcaemu;
import org.hcaemu.cli.JsonValues;
import org.hcaemu.cli.io.Resources;
import org.hcaemu.cli.report.Advice;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Failures that logs tell in words: each form, which lines are one failure, and the summary. */
class FailureLinesTest {
    private static final String REFUSED = "00000000 ".repeat(13) + "00008813 080001a2 000727d2\n";
    private static final String NCCL = "%s:41:52 [0] net_ib.cc:9 NCCL WARN NET/IB : Got completion from peer %s<401> "
            + "with error %d, opcode 0, len 0, vendor err %d\n";

    @TempDir
    Path folder;

    record Sample(String text, String type, Map<String, Long> fields) {}

    static List<Sample> samples() {
        List<Sample> samples = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        for (String line : Resources.text(Hcaemu.class, "/failure-lines.txt").split("\n")) {
            if (line.startsWith("= ")) {
                String[] words = line.split(" ");
                Map<String, Long> fields = Arrays.stream(words, 2, words.length)
                        .map(word -> word.split("="))
                        .collect(Collectors.toMap(field -> field[0], field -> Long.decode(field[1])));
                samples.add(new Sample(text.toString(), words[1], fields));
                text.setLength(0);
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                text.append(line).append('\n');
            }
        }
        return samples;
    }

    private String file(String text) throws IOException {
        return Files.writeString(folder.resolve("log"), text).toString();
    }

    private Hcaemu decode(String text) throws IOException {
        return Hcaemu.run("decode", "--json", file(text));
    }

    private void assertTells(String text, Sample sample) throws IOException {
        Hcaemu run = decode(text);
        assertThat(run.err()).as(text).isEmpty();
        assertThat(run.each("type")).as(text).containsExactly(sample.type());
        assertThat(run.fields(0)).as(text).containsAllEntriesOf(sample.fields());
    }

    @ParameterizedTest
    @MethodSource("samples")
    void aMessageIsOneFailureHoweverMailTreatsIt(Sample sample) throws IOException {
        assertTells(sample.text(), sample);
        assertTells(sample.text().replaceAll("0x(?=\\d)", "0\u00d7"), sample);
        for (int width : new int[] {62, 72, 78}) {
            assertTells(sample.text().replaceAll("(.{1," + width + "})(?: |\n)", "> $1\n"), sample);
        }
    }

    @Test
    void aMessageThatComesTwiceIsTwoFailures() throws IOException {
        for (Sample sample : samples()) {
            assertThat(decode(sample.text().repeat(2)).each("type"))
                    .as(sample.text())
                    .containsExactly(sample.type(), sample.type());
        }
    }

    @Test
    void allMessagesInOneLogStayApart() throws IOException {
        Hcaemu run = decode(samples().stream().map(Sample::text).collect(Collectors.joining()));
        assertThat(run.each("type"))
                .isEqualTo(samples().stream().map(Sample::type).toList());
        for (int i = 0; i < samples().size(); i++) {
            assertThat(run.fields(i)).containsAllEntriesOf(samples().get(i).fields());
        }
    }

    @Test
    void equalStatusesWithAnotherFailureBetweenThemAreTwo() throws IOException {
        assertThat(decode("WC error: 10, Message: remote access error\nwc status 4\nwc status 10")
                        .structures())
                .hasSize(3);
    }

    @Test
    void equalStatusesOfAnotherDeviceOrTimeAreTwo() throws IOException {
        String driver = "[ 900.5] infiniband mlx5_0: WC error: 12, Message: transport retry counter exceeded\n";
        String nvme = "[ %s] nvme nvme0: SEND for CQE 0x1 failed with status transport retry counter exceeded (12)\n";
        assertThat(decode(driver + nvme.formatted("901.0")).structures()).hasSize(1);
        assertThat(decode(driver + nvme.formatted("1800.0")).structures()).hasSize(2);
        assertThat(decode(driver + "mlx5_0: wc status 12").structures()).hasSize(1);
        assertThat(decode(driver + "mlx5_7: wc status 12").structures()).hasSize(2);
    }

    @Test
    void numbersOfAnySizeEndInAnAnswerAndNeverInAFault() throws IOException {
        String all = samples().stream().map(Sample::text).collect(Collectors.joining());
        List<String> numbers =
                List.of("0", "1", "255", "0x0", "0xff", "0x100000004", "0xffffffffffffffff", "9".repeat(18));
        Random random = new Random(3);
        for (int i = 0; i < 20; i++) {
            String damaged = Pattern.compile("\\b(0x\\w+|\\d+)\\b")
                    .matcher(all)
                    .replaceAll(number -> random.nextInt(3) > 0 ? "$0" : numbers.get(random.nextInt(numbers.size())));
            Hcaemu run = decode(damaged);
            assertThat(run.status()).as(run.err()).isIn(0, 2);
            assertThat(run.structures()).isNotEmpty();
        }
        assertThat(decode("Failed to compare Guard: LBA=1, Expected=f123456789abcdef, Actual=1")
                        .fields(0))
                .containsEntry("expected", "0xf123456789abcdef");
    }

    @Test
    void everyFormHasASample() {
        String all = samples().stream()
                .map(sample -> sample.text().toLowerCase(Locale.ROOT).replaceAll(" +", " "))
                .collect(Collectors.joining());
        assertThat(Form.ALL)
                .allMatch(form ->
                        form.mayMatch(all) && form.pattern().matcher(all).find());
    }

    @Test
    void everyStatusAndEventIsExplainedUnderEachOfItsNames() throws IOException {
        for (String name : Names.of("status").all(true)) {
            assertThat(decode("wc status " + name).out()).as(name).contains("Likely causes", "What to check");
        }
        for (String name : Names.of("event").all(true)) {
            String constant =
                    Names.of("event").namesOf(Names.of("event").number(name)).get(0);
            assertThat(decode("async event: " + name).out()).contains(constant);
            assertThat(Advice.all()).containsKey("event " + constant);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gcc: fatal error: no input files",
                "HTTP request failed, status: 4",
                "job ended with status 12",
                "non-zero status: 4 cudaMalloc failed",
                "serial port error: general error",
                "wc status 0",
                "NETDEV WATCHDOG: eth0 (e1000e): transmit queue 0 timed out",
                "mlx5_core 0000:3b:00.0 eth4: EQ 0xe: Cons = 0x11, irqn = 0x5a",
                "RC QP 0x126 wqe[9]: SEND",
                "NET/IB: Got completion from peer 192.0.2.9<1> with status=0 opcode=0 len=0 vendor err 0"
            })
    void otherLinesAreNoFailures(String line) throws IOException {
        assertThat(decode(line).structures()).isEmpty();
    }

    @Test
    void anUnrelatedCqeHidesNoLine() throws IOException {
        String line = NCCL.formatted("n1", "n2", 12, 129);
        assertThat(decode(line + REFUSED + line).each("type"))
                .containsExactly("failed_completion", "cqe", "failed_completion");
    }

    @Test
    void aLineAndADumpAreOneFailureOnlyIfAllThatTheyTellAgrees() throws IOException {
        String dump = "mlx5: n1.example: got completion with error:\n" + REFUSED;
        String ucx = "send completion with error: remote access error [qpn %s wrid 0x1 vendor_err 0x88]\n";
        assertThat(decode(dump + NCCL.formatted("n1", "n2", 10, 136)).each("type"))
                .containsExactly("cqe");
        assertThat(decode(ucx.formatted("0x1a2") + dump).each("type")).containsExactly("cqe");
        for (String other : List.of(
                NCCL.formatted("n3", "n2", 10, 136),
                NCCL.formatted("n1", "n2", 10, 137),
                NCCL.formatted("n1", "n2", 10, 136).repeat(2),
                ucx.formatted("0x1a3"),
                "\n".repeat(20) + "Failed status 10: wr_id 0 syndrom 0x88")) {
            assertThat(decode(dump + other).each("type")).as(other).containsExactly("cqe", "failed_completion");
        }
    }

    @Test
    void theSecondLinesOfUcxFindTheirOwnProcesses() throws IOException {
        Hcaemu run = decode("""
                [n1:7:0:7] ib_mlx5_log.c:1  Remote access on mlx5_0:1/IB (synd 0x13 vend 0x88 hw_synd 0/0)
                [n1:8:0:8] ib_mlx5_log.c:1  Transport retry on mlx5_0:1/IB (synd 0x15 vend 0x81 hw_synd 0/0)
                [n1:7:0:7] ib_mlx5_log.c:1  RC QP 0x70 wqe[1]: RDMA_READ s-- [rva 0x10 rkey 0x20]
                [n1:8:0:8] ib_mlx5_log.c:1  DCI QP 0x80 wqe[2]: SEND s-- [inl len 8]
                """);
        assertThat(run.each("explanation").toString())
                .containsSubsequence(
                        "The RDMA_READ with counter 1 on RC QP 0x70 failed: remote access",
                        "[rva 0x10 rkey 0x20]",
                        "The SEND with counter 2 on DC initiator 0x80 failed: transport retry");
    }

    @Test
    void aTimesSignMayBeInAnyDress() throws IOException {
        String line = "ALLOC_PD(0%s800) op_mod(0%<s0) failed, status bad parameter(0%<s3), syndrome (0%<s12)";
        for (String sign : List.of("&#215;", "&times;", "=C3=97")) {
            assertThat(decode(line.formatted(sign)).fields(0)).containsEntry("syndrome", 0x12L);
        }
        Path latin = Files.writeString(folder.resolve("mail"), line.formatted("\u00d7"), StandardCharsets.ISO_8859_1);
        assertThat(Hcaemu.run("decode", "--json", latin.toString()).fields(0)).containsEntry("opcode", 0x800L);
    }

    @Test
    void aQueuesBacklogIsCountedAcrossTheWrap() {
        assertThat(Hcaemu.run(
                                "decode",
                                "TX timeout on queue: 7, SQ: 0x1c2, CQ: 0x4f, SQ Cons: 0xfffe SQ Prod: 0x3,",
                                "usecs since last trans: 16020000")
                        .out())
                .contains("SQ 0x1c2 has had 5 WQEBBs outstanding for 16.0 s");
    }

    @Test
    @SuppressWarnings("unchecked")
    void thousandsOfFailuresAreSummedUpWithTheCauseAboveItsFlushes() throws IOException {
        String log = NCCL.formatted("n1", "n2", 5, 249).repeat(1500)
                + NCCL.formatted("n3", "n9", 12, 129).repeat(400)
                + NCCL.formatted("n4", "n8", 12, 129)
                + NCCL.formatted("n9", "n2", 4, 81);
        String text = Hcaemu.run("decode", file(log)).out();
        assertThat(text.lines().count()).isLessThan(200);
        assertThat(text.substring(text.indexOf("== summary of 1902 failures")).replaceAll("\\s+", " "))
                .containsSubsequence(
                        "The likely first cause: local protection error, vendor syndrome 0x51, at line 1902.",
                        "401 line 1501 symptom transport retry counter exceeded",
                        "400 of them with peer n9",
                        "1500 line 1 consequence work request flushed",
                        "--all shows the other 1895");
        assertThat(Hcaemu.run("decode", "--all", file(log)).out().split("== failed_completion"))
                .hasSize(1903);
        Hcaemu json = decode(log);
        assertThat(json.structures()).hasSize(1902);
        assertThat((List<Map<String, Object>>) JsonValues.member(json.out(), "summary"))
                .extracting(group -> group.get("role") + " " + group.get("count"))
                .containsExactly("cause 1", "symptom 401", "consequence 1500");
    }

    @Test
    void aLogOfFlushesSaysThatItsCauseIsElsewhere() throws IOException {
        assertThat(Hcaemu.run("decode", file(NCCL.formatted("n1", "n2", 5, 249).repeat(2)))
                        .out())
                .contains("only follow from another failure")
                .doesNotContain("likely first cause");
    }
}
