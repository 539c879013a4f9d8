package org.hcaemu.system.decode;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.cli.Main;
import org.hcaemu.fabric.PcapWriter;
import org.hcaemu.system.Reported;
import org.hcaemu.system.SharedFiles;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Trace;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/**
 * The decoder against the bytes of real adapters, and the values that their reports corroborate. The bytes are printed
 * as their drivers and tools print them. Where the reference material is at hand, the reports' own pastes join in.
 */
class HardwareDumpsTest {
    @TempDir
    Path folder;

    private record Sample(String text, Map<String, Object> entry) {}

    private record Result(int status, List<Map<String, Object>> structures, String err) {}

    @SuppressWarnings("unchecked")
    private static <T> T parse(String json) {
        return (T) new Load(LoadSettings.builder().build()).loadFromString(json);
    }

    private static List<Sample> samples() throws IOException {
        List<Sample> samples = new ArrayList<>();
        for (Reported reported : Reported.all()) {
            for (int i = 0; i < reported.fields().size(); i++) {
                String hex = reported.hex().get(i);
                samples.add(new Sample(
                        print(reported.kind(), HexFormat.of().parseHex(hex)),
                        Map.of(
                                "kind",
                                reported.kind(),
                                "hex",
                                List.of(hex),
                                "expect",
                                List.of(reported.fields().get(i)))));
            }
        }
        if (Files.exists(SharedFiles.root().resolveSibling("shared")) || "true".equals(System.getenv("CI"))) {
            List<Map<String, Object>> index = parse(Files.readString(SharedFiles.path("hardware/index.json")));
            for (Map<String, Object> entry : index) {
                samples.add(new Sample(Files.readString(SharedFiles.path("hardware/" + entry.get("file"))), entry));
            }
        }
        return samples;
    }

    private static String print(String kind, byte[] bytes) {
        return switch (kind) {
            case "cqe" -> "mlx5: host: got completion with error:\n" + rows(bytes, "", 4);
            case "wqe" ->
                "WQE DUMP: WQ size 1024 WQ cur size 0, WQE index 0x0, len: " + bytes.length + "\n"
                        + rows(bytes, "%08x: ", 1);
            case "command" -> "cmd[0]: dump command TEARDOWN_HCA(0x103) INPUT\n" + rows(bytes, "cmd[0]: %03x: ", 4);
            case "pci" -> rows(bytes, "%02x: ", 1);
            default -> rows(bytes, "%04x   ", 1);
        };
    }

    private static String rows(byte[] bytes, String offsetFormat, int bytesInWord) {
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < bytes.length; at += 16) {
            String digits = HexFormat.of().formatHex(bytes, at, Math.min(at + 16, bytes.length));
            text.append(offsetFormat.formatted(at))
                    .append(digits.replaceAll(".{" + 2 * bytesInWord + "}(?!$)", "$0 "))
                    .append('\n');
        }
        return text.toString();
    }

    private Result decode(byte[] file) throws IOException {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String path = Files.write(folder.resolve("input"), file).toString();
        int status = Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute("decode", "--json", path);
        Map<String, List<Map<String, Object>>> document = parse(out.toString());
        return new Result(status, document.get("structures"), err.toString());
    }

    @SuppressWarnings("unchecked")
    private void assertDecodes(byte[] file, List<Sample> samples) throws IOException {
        Result result = decode(file);
        assertThat(result.err()).isEmpty();
        Iterator<Map<String, Object>> found = result.structures().iterator();
        for (Sample sample : samples) {
            List<String> hex = (List<String>) sample.entry().get("hex");
            List<Map<String, Object>> expected =
                    (List<Map<String, Object>>) sample.entry().get("expect");
            for (int i = 0; i < expected.size(); i++) {
                assertThat(found).as(sample.text()).hasNext();
                Map<String, Object> structure = found.next();
                assertThat(structure)
                        .as(sample.text())
                        .containsEntry("type", sample.entry().get("kind"))
                        .containsEntry("hex", hex.isEmpty() ? "" : hex.get(i));
                assertThat((Map<String, Object>) structure.get("fields"))
                        .as(sample.text())
                        .containsAllEntriesOf(expected.get(i));
            }
        }
        assertThat(found).isExhausted();
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    @Test
    void eachDumpDecodesToItsValues() throws IOException {
        for (Sample sample : samples()) {
            assertDecodes(bytes(sample.text()), List.of(sample));
        }
    }

    static Stream<Named<UnaryOperator<String>>> treatments() {
        return Stream.of(
                Named.of("as they are", log -> log),
                Named.of("in upper case with CRLF", log -> log.toUpperCase(Locale.ROOT)
                        .replace("\n", "\r\n")),
                Named.of("from one rank", log -> log.replaceAll("(?m)^", "[1,12]<stderr>:")),
                Named.of("with srun's labels", log -> log.replaceAll("(?m)^", "10: ")),
                Named.of("in syslog", log -> log.replaceAll("(?m)^", "Dec 12 10:20:30 node-10 job[4040]: ")),
                Named.of("with blank lines", log -> log.replace("\n", "\n\n")),
                Named.of("wrapped by mail", log -> log.replaceAll("(?m)^(?=.{63})(.{1,62}) (.+)$", "$1\n$2")
                        .replaceAll("(?m)^", "> ")));
    }

    @ParameterizedTest
    @MethodSource("treatments")
    void allDumpsDecodeInOneLog(UnaryOperator<String> treatment) throws IOException {
        List<Sample> samples = samples();
        assertDecodes(
                bytes(treatment.apply(samples.stream().map(Sample::text).collect(Collectors.joining()))), samples);
    }

    @Test
    void aDumpWithoutItsLastRowIsCutOff() throws IOException {
        for (Sample sample : samples()) {
            String text = sample.text().stripTrailing();
            if (!sample.entry().get("kind").equals("health")) {
                String cut = text.substring(0, text.contains("\n") ? text.lastIndexOf('\n') : text.length() - 20);
                Result result = decode(bytes(cut));
                assertThat(result.status()).as(cut).isEqualTo(2);
                assertThat(result.err()).as(cut).containsPattern("cut off: \\d+ bytes are missing");
            }
        }
    }

    @Test
    void aCaptureDecodesAsItsPackets() throws IOException {
        List<Sample> frames = samples().stream()
                .filter(sample -> sample.entry().get("kind").equals("roce"))
                .toList();
        Trace trace = new Trace(new VirtualClock());
        Path file = folder.resolve("frames.pcap");
        try (PcapWriter writer = PcapWriter.capture(trace, file)) {
            trace.emit(new FrameSent(Bytes.copyOf(new byte[60])));
            for (Sample frame : frames) {
                trace.emit(new FrameSent(Bytes.copyOf(HexFormat.of()
                        .parseHex(((List<?>) frame.entry().get("hex")).get(0).toString()))));
            }
        }
        assertDecodes(Files.readAllBytes(file), frames);
    }

    @Test
    void aFrameDecodesWithoutItsEthernetHeader() throws IOException {
        for (Sample sample : samples()) {
            if (sample.entry().get("kind").equals("roce")) {
                String packet = ((List<?>) sample.entry().get("hex"))
                        .get(0)
                        .toString()
                        .replaceFirst(".{24}(8100....)?....", "");
                assertThat(decode(bytes(packet))
                                .structures()
                                .get(0)
                                .get("explanation")
                                .toString())
                        .contains("The ICRC is right");
            }
        }
    }
}
