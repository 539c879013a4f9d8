package org.hcaemu.cli.decode;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.hcaemu.cli.Hcaemu;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which a CQE reaches a bug report. */
class DumpStylesTest {
    private static final String ZEROS = "00000000 00000000 00000000 00000000";
    private static final List<String> FIRST =
            List.of(ZEROS, ZEROS, "0000004d 00000000 00000000 00000000", "00000000 00008813 100001a2 00075ad3");
    private static final List<String> SECOND =
            List.of(ZEROS, ZEROS, "00000011 00000000 00000000 00000000", "00000000 93005204 0a000bad 1234c1d2");
    private static final String HEADER = "mlx5: node: got completion with error:";

    @TempDir
    Path folder;

    private Hcaemu decode(String text) throws IOException {
        return decode(text.getBytes(StandardCharsets.UTF_8));
    }

    private Hcaemu decode(byte[] bytes) throws IOException {
        return Hcaemu.run(
                "decode", "--json", Files.write(folder.resolve("log"), bytes).toString());
    }

    private static String hex(List<String> rows) {
        return String.join("", rows).replace(" ", "");
    }

    private static String lines(List<String> rows, BiFunction<Integer, String, String> style) {
        return IntStream.range(0, rows.size())
                .mapToObj(i -> style.apply(i, rows.get(i)) + "\n")
                .collect(Collectors.joining());
    }

    private static String bytes(String row) {
        return row.replace(" ", "").replaceAll("..", "$0 ").strip();
    }

    private static String indexed(String[] words, int first, String format) {
        return IntStream.range(0, words.length)
                .mapToObj(i -> format.formatted(first + i, words[i]))
                .collect(Collectors.joining())
                .stripTrailing();
    }

    private static String swapped(String row) {
        return row.replaceAll("(\\w\\w)(\\w\\w)(\\w\\w)(\\w\\w)", "$4$3$2$1");
    }

    static Stream<Named<BiFunction<Integer, String, String>>> styles() {
        Map<String, BiFunction<Integer, String, String>> styles = new LinkedHashMap<>();
        styles.put("upper case", (i, row) -> row.toUpperCase(Locale.ROOT));
        styles.put("0x and commas", (i, row) -> row.replaceAll("\\w+", "0x$0,"));
        styles.put("one dword to a line", (i, row) -> row.replace(' ', '\n'));
        styles.put("two dwords to a line", (i, row) -> "[r] " + row.substring(0, 17) + "\n[r] " + row.substring(18));
        styles.put("hex stream", (i, row) -> row.replace(" ", ""));
        styles.put("C string", (i, row) -> '"' + row.replace(" ", "").replaceAll("..", "\\\\x$0") + '"');
        styles.put("bare bytes", (i, row) -> bytes(row));
        styles.put("bytes with 0x", (i, row) -> bytes(row).replaceAll("\\w+", "0x$0"));
        styles.put("bytes with colons", (i, row) -> bytes(row).replace(' ', ':'));
        styles.put(
                "bytes with colons, after offsets",
                (i, row) -> i + "0: " + bytes(row).replace(' ', ':'));
        styles.put("bytes with dashes", (i, row) -> "10:11:12 " + bytes(row).replace(' ', '-'));
        styles.put("WinDbg", (i, row) -> "001200%d0  %s-%s  ................"
                .formatted(i, bytes(row.substring(0, 17)), bytes(row.substring(18))));
        styles.put("Open MPI tags", (i, row) -> "Mon Apr  6 14:58:0" + i + " 2020[1,1]<stderr>:" + row);
        styles.put("ISO times", (i, row) -> "2024-03-0" + "5T10:11:1" + i + ".123456+01:00 gpu-07 kernel: " + row);
        styles.put("seconds since 1970", (i, row) -> "171000000" + i + " " + row);
        styles.put("kmsg", (i, row) -> "4,100" + i + ",51234" + i + "7,-;" + row);
        styles.put("line numbers", (i, row) -> "   " + (98 + i) + "\t" + row);
        styles.put("grep -n before bytes", (i, row) -> "job.log-" + (11 + i) + "-" + bytes(row));
        styles.put("grep -n", (i, row) -> "job.log-" + (1009 + i) + "-" + row);
        styles.put(
                "container log",
                (i, row) -> "{\"log\":\"" + row + "\\n\",\"stream\":\"stderr\",\"time\":\"2024-03-05T10:11:12.00" + i
                        + "Z\"}");
        styles.put("colours", (i, row) -> "\033[32m[  12.00000" + i + "] \033[0m\033[1m" + row + "\033[0m");
        styles.put("web page", (i, row) -> "&gt; " + row.replace(" ", "&nbsp;") + "<br>");
        styles.put("no-break spaces", (i, row) -> row.replace(' ', '\u00a0'));
        styles.put("patch", (i, row) -> "+ * " + row + "\r");
        styles.put("other lines between", (i, row) -> row + "\nDMAR: fault addr ab978000\nretry 12 of 20");
        styles.put("short offsets", (i, row) -> Integer.toHexString(16 * i) + ": " + row);
        styles.put("decimal offsets", (i, row) -> 16 * i + ": " + row);
        styles.put("offsets without a colon", (i, row) -> "000000" + i + "0  " + row);
        styles.put("offsets in brackets", (i, row) -> "[0x" + i + "0] " + row);
        styles.put(
                "xxd",
                (i, row) -> "000000" + i + "0: " + row.replaceAll("(\\w{4})(\\w{4})", "$1 $2") + "  ....ab..cd......");
        styles.put("offsets like the dwords", (i, row) -> "000010" + i + "0 " + row);
        styles.put("od", (i, row) -> "%07o %s".formatted(16 * i, bytes(row)));
        styles.put("od -Ad", (i, row) -> "%07d %s".formatted(16 * i, bytes(row)));
        styles.put("pdsh", (i, row) -> "a100: " + row);
        styles.put("grep -n in several files", (i, row) -> "job.log:" + (98 + i) + ":" + row);
        styles.put("date without dashes", (i, row) -> "20240305 10:11:12 " + row);
        styles.put("syslog's escaped line ends", (i, row) -> "#012" + row);
        styles.put("gdb x/64bx", (i, row) -> "0x6020%d0: %s\n0x6020%d8: %s"
                .formatted(i, bytes(row.substring(0, 17)), i, bytes(row.substring(18))));
        styles.put("swapped", (i, row) -> swapped(row));
        styles.put(
                "gdb x/16wx",
                (i, row) -> "0x7ffff7a010" + (4 + i) + "0 <ring+" + 16 * i + ">:\t"
                        + swapped(row).replaceAll("\\w+ ?", "0x$0\t"));
        styles.put("gdb x/8gx", (i, row) -> "0x6020" + i + "0:\t" + swapped(row).replaceAll("(\\w+) (\\w+)", "0x$2$1"));
        styles.put(
                "hexdump",
                (i, row) -> "00000" + i + "0 " + row.replaceAll("(\\w\\w)(\\w\\w)(\\w\\w)(\\w\\w)", "$2$1 $4$3"));
        styles.put("quoted-printable", (i, row) -> ("[Mon Jun 19 11:17:20 2017] a.long.host.example kernel: " + row)
                .replaceFirst("^.{75}", "$0=\n"));
        return styles.entrySet().stream().map(style -> Named.of(style.getKey(), style.getValue()));
    }

    static Stream<Named<BiFunction<Integer, String, String>>> indexedStyles() {
        Map<String, BiFunction<Integer, String, String>> styles = new LinkedHashMap<>();
        styles.put("indexed rows", (i, row) -> "cqe[" + i + "]=" + row);
        styles.put("rows with the index of their first dword", (i, row) -> "[r1] cqe[" + 4 * i + "]: " + row);
        styles.put("indexed dwords", (i, row) -> indexed(row.split(" "), 4 * i, "cqe[%d]=0x%s\n"));
        styles.put("indexed dwords in a row", (i, row) -> indexed(row.split(" "), 4 * i, "cqe[%d] = %s, "));
        styles.put(
                "indexed dwords without zeros",
                (i, row) -> indexed(row.replaceAll("\\b0+\\B", "").split(" "), 4 * i, "[rank 2] CQE[%2d]=%s\n"));
        styles.put(
                "indexed qwords",
                (i, row) -> indexed(row.replaceAll("(\\w+) (\\w+)", "$1$2").split(" "), 2 * i, "cqe[%d]=%s\n"));
        styles.put("indexed bytes", (i, row) -> indexed(bytes(row).split(" "), 16 * i, "cqe[%d]=0x%s "));
        return styles.entrySet().stream().map(style -> Named.of(style.getKey(), style.getValue()));
    }

    @ParameterizedTest
    @MethodSource({"styles", "indexedStyles"})
    void aStyleDecodesWithAndWithoutItsHeader(BiFunction<Integer, String, String> style) throws IOException {
        Hcaemu run = decode(lines(FIRST, style) + "something else 42\n" + HEADER + "\n" + lines(SECOND, style));
        assertThat(run.err()).isEmpty();
        assertThat(run.each("hex")).containsExactly(hex(FIRST), hex(SECOND));
        assertThat(run.fields(0))
                .containsAllEntriesOf(Map.of(
                        "opcode",
                        13L,
                        "syndrome",
                        0x13L,
                        "vendor_err_synd",
                        0x88L,
                        "qpn",
                        0x1a2L,
                        "wqe_counter",
                        7L,
                        "owner",
                        1L));
    }

    static Stream<Named<BiFunction<Integer, String, String>>> wrappedStyles() {
        return Stream.of(
                Named.of("bare", (i, row) -> row),
                Named.of("dmesg", (i, row) -> "[51370.39469" + i + "] " + row),
                Named.of("syslog", (i, row) -> "Dec 22 14:13:45 host kernel: " + row),
                Named.of("bytes", (i, row) -> "[  408.38018" + i + "] cqe_dump: 000000" + i + "0: " + bytes(row)));
    }

    @ParameterizedTest
    @MethodSource("wrappedStyles")
    void mailMayWrapAndReflowAtAnyWidth(BiFunction<Integer, String, String> style) throws IOException {
        String text = HEADER + "\n" + lines(FIRST, style) + HEADER + "\n" + lines(SECOND, style);
        for (int width = 30; width <= 90; width += 3) {
            for (String lines : List.of(text, text.replace('\n', ' '))) {
                String mail = lines.replaceAll("(.{1," + width + "})(?: |\n|$)", "> > $1\n");
                Hcaemu run = decode(mail);
                assertThat(run.err()).as(mail).isEmpty();
                assertThat(run.each("hex")).as(mail).containsExactly(hex(FIRST), hex(SECOND));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'[1,0]<stderr>:','[1,10]<stderr>:'",
        "' 0: ','10: '",
        "'3: ','13: '",
        "'node1: ','node11: '",
        "'c001: ','c002: '",
        "'3f4e5a6b7c8d: ','9e1b0c2d3a47: '",
        "'[rank 1] ','[rank 2] '",
        "'rank 0: ','rank 1: '",
        "'10.0.0.1: ','10.0.0.2: '"
    })
    void interleavedRanksStayApart(String one, String other) throws IOException {
        String rows = lines(FIRST, (i, row) -> one + row + "\n" + other + SECOND.get(i));
        assertThat(decode(one + HEADER + "\n" + other + HEADER + "\n" + rows).each("hex"))
                .containsExactly(hex(FIRST), hex(SECOND));
        if (!other.equals("10: ")) { // without a header, 0: and 10: are offsets
            assertThat(decode(rows).each("hex")).containsExactly(hex(FIRST), hex(SECOND));
        }
    }

    @Test
    void aHeaderShowsThatLongerNumbersAreRanks() throws IOException {
        String rows = lines(FIRST, (i, row) -> "100: " + row + "\n110: " + SECOND.get(i));
        assertThat(decode("100: " + HEADER + "\n110: " + HEADER + "\n" + rows).each("hex"))
                .containsExactly(hex(FIRST), hex(SECOND));
    }

    @ParameterizedTest
    @ValueSource(strings = {"171000000%d n%d ", "[171000000012%d] [rank%d] ", "10:11:12:10%d n%d "})
    void aRunningClockIsNoPartOfARank(String prefix) throws IOException {
        assertThat(decode(interleaved(prefix)).each("hex")).containsExactly(hex(FIRST), hex(SECOND));
    }

    @Test
    void ranksBehindAnUnknownCounterAreNeverMixed() throws IOException {
        Hcaemu run = decode(interleaved("10%d:[1,%d]<stderr>:"));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.structures()).isEmpty();
    }

    /** The rows of two ranks in turn. The prefix is given the line's number and the rank. */
    private static String interleaved(String prefix) {
        return lines(
                FIRST,
                (i, row) -> prefix.formatted(2 * i, 0) + row + "\n" + prefix.formatted(2 * i + 1, 1) + SECOND.get(i));
    }

    @ParameterizedTest
    @ValueSource(strings = {"kernel: message repeated 2 times: [ " + ZEROS + "]", "last message repeated 2 times"})
    void syslogMayCountEqualRows(String count) throws IOException {
        List<String> log = List.of("kernel: " + ZEROS, count, "kernel: " + FIRST.get(3));
        assertThat(decode(lines(log, (i, line) -> "Mar  5 10:11:12 node " + line))
                        .each("hex"))
                .containsExactly(hex(List.of(ZEROS, ZEROS, ZEROS, FIRST.get(3))));
    }

    @Test
    void odCountsItsStarInOctal() throws IOException {
        assertThat(decode("0000000 " + bytes(ZEROS) + "\n*\n0000060 " + bytes(FIRST.get(3)) + "\n0000100\n")
                        .each("hex"))
                .containsExactly(hex(List.of(ZEROS, ZEROS, ZEROS, FIRST.get(3))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "x-UTF-16LE-BOM", "X-UTF-32BE-BOM", "windows-1251", "GBK"})
    void aMailMayBeInAnyLanguage(String charset) throws IOException {
        String mail = "\u043e\u0448\u0438\u0431\u043a\u0430 ".repeat(40) + "\n" + String.join("\n", FIRST);
        assertThat(decode(mail.getBytes(charset)).each("hex")).containsExactly(hex(FIRST));
    }

    @Test
    void wideTextWithoutItsMarkIsNotGuessedAt() throws IOException {
        Hcaemu run = decode(String.join("\n", FIRST).getBytes(StandardCharsets.UTF_16LE));
        assertThat(run.structures()).isEmpty();
        assertThat(run.err()).contains("save the file as UTF-8");
    }

    @Test
    void aGidIsNoRow() throws IOException {
        String gid = " GID: " + bytes(ZEROS).replace(' ', ':') + "\n";
        Hcaemu run = decode(gid + gid + String.join("\n", FIRST));
        assertThat(run.err()).isEmpty();
        assertThat(run.each("hex")).containsExactly(hex(FIRST));
    }

    @Test
    void otherBinaryFilesAreNotSearched() throws IOException {
        Hcaemu other = decode(HexFormat.of().parseHex("01".repeat(63) + "90" + hex(FIRST)));
        assertThat(other.structures()).isEmpty();
        assertThat(other.err()).contains("no known shape");
        assertThat(decode(HexFormat.of().parseHex("fd377a585a00" + hex(FIRST))).err())
                .contains("unpack it first");
    }

    @Test
    void aStarRepeatsTheRowAboveIt() throws IOException {
        String dump = "00000000  " + bytes(ZEROS) + "  |................|\n*\n00000030  " + bytes(FIRST.get(3))
                + "  |..............Z.|\n00000040\n";
        Hcaemu run = decode(dump);
        assertThat(run.each("hex")).containsExactly(hex(List.of(ZEROS, ZEROS, ZEROS, FIRST.get(3))));
        assertThat(run.status()).isZero();
    }

    @Test
    void swappedDwordsAreNamed() throws IOException {
        assertThat(decode(lines(FIRST, (i, row) -> swapped(row))).out()).contains("byte-swapped");
        assertThat(decode(String.join("\n", FIRST)).out()).doesNotContain("byte-swapped");
    }

    @Test
    void filesMayBeBinaryGzippedOrUtf16() throws IOException {
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(zipped)) {
            out.write(String.join("\n", FIRST).getBytes(StandardCharsets.UTF_8));
        }
        for (byte[] file : List.of(
                zipped.toByteArray(),
                HexFormat.of().parseHex(hex(FIRST)),
                ("\ufeff" + String.join("\r\n", FIRST)).getBytes(StandardCharsets.UTF_16LE),
                ("\ufeff" + String.join("\r", FIRST)).getBytes(StandardCharsets.UTF_8))) {
            assertThat(decode(file).each("hex")).containsExactly(hex(FIRST));
        }
    }

    @Test
    void theDumpMayBeTheArguments() {
        String[] arguments = ("decode --json " + String.join(" ", FIRST)).split(" ");
        assertThat(Hcaemu.run(arguments).each("hex")).containsExactly(hex(FIRST));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void aMissingRowIsCountedAndNeverGuessed(int missing) throws IOException {
        for (String offset : List.of("", "000000%s0: ")) {
            for (String header : List.of("", HEADER + "\n")) {
                String cut = header + lines(FIRST, (i, row) -> i == missing ? "" : offset.formatted(i) + row);
                Hcaemu run = decode(cut + HEADER + "\n" + lines(SECOND, (i, row) -> offset.formatted(i) + row));
                assertThat(run.status()).as(cut).isEqualTo(2);
                assertThat(run.err())
                        .as(cut)
                        .contains("CQE is cut off: 16 bytes are missing")
                        .hasLineCount(1);
                assertThat(run.each("hex")).containsExactly(hex(SECOND));
            }
        }
    }

    @Test
    void aDumpCutAnywhereSaysHowMuchIsMissing() throws IOException {
        String rows = String.join("\n", FIRST);
        for (int length = 0; length < rows.length(); length += 4) {
            String cut = rows.substring(0, length);
            int missing = 64 - cut.replaceAll("\\s", "").length() / 2;
            if (length == 0 || length >= 8) {
                assertThat(decode(HEADER + "\n" + cut).err()).as(cut).contains(": " + missing + " byte");
            }
        }
    }

    @Test
    void rowsThatAPagerChoppedAreNotJoined() throws IOException {
        for (int length = 28; length < ZEROS.length(); length++) {
            int end = length;
            Hcaemu run = decode(lines(FIRST, (i, row) -> "[ 1.000001] " + row.substring(0, end))
                    .repeat(2));
            assertThat(run.status()).isEqualTo(2);
            assertThat(run.structures()).isEmpty();
        }
    }

    @Test
    void theMiddleOfAListingIsNoCqe() throws IOException {
        List<String> rows = List.of(FIRST.get(3), ZEROS, ZEROS, "00000000 00000000 00000000 00200021");
        Hcaemu run = decode(lines(rows, (i, row) -> (3 + i) + "0: " + bytes(row)));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.structures()).isEmpty();
    }

    @Test
    void rowsOfProcessesThatCannotBeToldApartAreRefused() throws IOException {
        Hcaemu run = decode(HEADER + "\n" + HEADER + "\n" + lines(FIRST, (i, row) -> row + "\n" + SECOND.get(i)));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.structures()).isEmpty();
    }

    @Test
    void otherHexInALogIsLeftAlone() throws IOException {
        Random random = new Random(1);
        StringBuilder log = new StringBuilder();
        for (int i = 0; i < 3000; i++) {
            byte[] bytes = new byte[32];
            random.nextBytes(bytes);
            String digits = HexFormat.of().formatHex(bytes);
            log.append(
                            switch (i / 100 % 4) {
                                case 0 -> "commit " + digits;
                                case 1 -> "[ 1.000001] Code: " + bytes(digits);
                                case 2 -> "[ 1.000001] " + digits.replaceAll(".{16}", "$0 ");
                                default ->
                                    "[ 1.000001] %08x: %s".formatted(i % 100 * 32, digits.replaceAll(".{8}", "$0 "));
                            })
                    .append('\n');
        }
        Hcaemu run = decode(log + String.join("\n", FIRST) + "\n" + log);
        assertThat(run.err()).isEmpty();
        assertThat(run.each("hex")).containsExactly(hex(FIRST));
        assertThat(run.each("line")).containsExactly(3001L);
    }
}
