package org.hcaemu.cli.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.trace.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CaptureReaderTest {
    private static final String FRAME = "ffffffffffff020000000001080600";
    private static final String PCAP = "a1b2c3d4 00020004 00000000 00000000 0000ffff ";
    private static final String SECTION = "0a0d0d0a 1c000000 4d3c2b1a 01000000 ffffffffffffffff 1c000000 ";

    /** Ethernet, with times in units of 2 to the power of -1 seconds. */
    private static final String INTERFACE = "01000000 20000000 01000000 00000000 09000100 81000000 00000000 20000000 ";

    private static final String USB = "01000000 14000000 dc000000 00000000 14000000 ";

    private static final String PACKET =
            "06000000 30000000 00000000 00000000 03000000 0f000000 14000000 " + FRAME + "00 30000000 ";

    private static byte[] bytes(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }

    private static List<CapturedFrame> read(byte[] file) {
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(file), "in.pcap")) {
            return Stream.generate(reader::next).takeWhile(Objects::nonNull).toList();
        }
    }

    private static CapturedFrame frame(long number, long time, String hex, long missing) {
        return new CapturedFrame(number, time, LinkLayer.ETHERNET, Bytes.copyOf(bytes(hex)), missing);
    }

    @Test
    void readsPcapInEitherByteOrderAndResolution() {
        assertThat(read(bytes(PCAP + "00000001 00000001 00000002 0000000f 00000010" + FRAME)))
                .containsExactly(frame(1, 1_000_002_000, FRAME, 1));
        assertThat(read(bytes("4d3cb2a1 02000400 00000000 00000000 ffff0000 01000000"
                        + "01000000 02000000 0f000000 0f000000" + FRAME)))
                .containsExactly(frame(1, 1_000_000_002, FRAME, 0));
    }

    @Test
    void readsPcapngAcrossSectionsAndUnknownBlocksAlsoGzipped() throws IOException {
        String unknown = "05000000 10000000 deadbeef 10000000";
        String bigEndian = "0a0d0d0a 0000001c 1a2b3c4d 00010000 ffffffffffffffff 0000001c"
                + "00000001 00000014 00010000 00000000 00000014"
                + "00000003 00000020 0000000f" + FRAME + "00 00000020";
        byte[] file = bytes(SECTION + INTERFACE + unknown + PACKET + bigEndian);
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(zipped)) {
            out.write(file);
        }

        assertThat(read(file)).containsExactly(frame(1, 1_500_000_000, FRAME, 5), frame(2, 0, FRAME, 0));
        assertThat(read(zipped.toByteArray())).isEqualTo(read(file));
    }

    @Test
    void passesOverThePacketsOfAnUnknownLinkButCountsThem() {
        String second = PACKET.replaceFirst("30000000 00000000", "30000000 01000000");

        assertThat(read(bytes(SECTION + USB + INTERFACE + PACKET + second + PACKET)))
                .containsExactly(frame(2, 1_500_000_000, FRAME, 5));
    }

    @Test
    void dropsAnFcsThatThePcapAnnounces() {
        String header = PCAP + "24000001";

        assertThat(read(bytes(header + "00000000 00000000 00000013 00000013" + FRAME + "deadbeef"
                        + "00000000 00000000 00000011 00000013" + FRAME + "dead"
                        + "00000000 00000000 0000000f 00000014" + FRAME)))
                .containsExactly(frame(1, 0, FRAME, 0), frame(2, 0, FRAME, 0), frame(3, 0, FRAME, 1));
    }

    @ParameterizedTest
    @CsvSource({"20, 00000000", "04, 00000000", "10, 80000000"})
    void heedsTheTimeOffsetAndTheFcsOfAnInterfaceOrAPacket(String fcsLength, String flags) {
        String described = "01000000 2c000000 01000000 00000000 0d000100" + fcsLength
                + "000000 0e000800 6400000000000000 00000000 2c000000";
        String packet = "06000000 3c000000 00000000 00000000 03000000 13000000 13000000" + FRAME
                + "deadbeef 00 02000400" + flags + "3c000000";

        assertThat(read(bytes(SECTION + described + packet))).containsExactly(frame(1, 100_000_003_000L, FRAME, 0));
    }

    @ParameterizedTest
    @CsvSource({
        "00000071, 0000 0001 0006 020000000001 0000 0800 45, 000000000000 020000000001 0800 45",
        "00000114, 0800 0000 00000002 0001 00 06 020000000001 0000 45, 000000000000 020000000001 0800 45",
        "000000e4, 45, 000000000000 000000000000 0800 45",
        "000000e5, 60, 000000000000 000000000000 86dd 60",
        "00000065, 45, 000000000000 000000000000 0800 45"
    })
    void givesOtherLinkTypesAnEthernetHeader(String linkType, String data, String expected) {
        String length = "%08x".formatted(bytes(data).length);
        assertThat(read(bytes(PCAP + linkType + "00000000 00000000" + length + length + data)))
                .containsExactly(frame(1, 0, expected, 0));
    }

    @ParameterizedTest
    @CsvSource({
        "'', in.pcap: not a pcap or pcapng file",
        PCAP + "00000001 00000000 00000000 00000004 00000004 aa, at least 3 bytes are missing",
        PCAP + "00000001 00000000 00000000 ffffffff ffffffff, a frame of 4294967295 bytes is past the limit",
        PCAP + "000000c5 00000000 00000000 00000000 00000000, link type 197",
        SECTION + USB + PACKET + ", link type 220",
        SECTION + PACKET + ", names interface 0",
        SECTION + INTERFACE + PACKET + "05000000 f0ffffff, after frame 1: the capture is cut off",
        SECTION + "05000000 08000000, a block cannot be 8 bytes long",
        SECTION + "05000000 0c000000 10000000, two lengths differ"
    })
    void namesWhatIsWrongWithAFile(String file, String message) {
        assertThatThrownBy(() -> read(bytes(file))).isInstanceOf(BadInput.class).hasMessageContaining(message);
    }
}
