package org.hcaemu.device.ethernet;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.ethernet.FrameBuilder;
import org.hcaemu.prm.ethernet.RxHashField;
import org.hcaemu.prm.ethernet.RxHashFunction;
import org.hcaemu.prm.ethernet.RxHashL3;
import org.hcaemu.prm.ethernet.TirContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReceiveHashTest {
    private static final String KEY =
            "6d5a56da255b0ec24167253d43a38fb0d0ca2bcbae7b30b477cb2da38030f20c6a42b73bbeac01fa";
    private static final int ADDRESSES = RxHashField.SRC_IP | RxHashField.DST_IP;
    private static final int ALL = ADDRESSES | RxHashField.L4_SPORT | RxHashField.L4_DPORT;

    private final TirContext tir = new TirContext().allocate().rxHashFn(RxHashFunction.TOEPLITZ);
    private final ReceiveHash hash = new ReceiveHash();

    ReceiveHashTest() {
        tir.mutableBuffer()
                .putBytes(TirContext.RX_HASH_TOEPLITZ_KEY_OFFSET, HexFormat.of().parseHex(KEY));
    }

    /** The vectors of Microsoft's "Verifying the RSS Hash Calculation". */
    @ParameterizedTest
    @CsvSource({
        "66.9.149.187, 2794, 161.142.100.80, 1766, 0x323e8fc2, 0x51ccc178",
        "199.92.111.2, 14230, 65.69.140.83, 4739, 0xd718262a, 0xc626b0ea",
        "24.19.198.95, 12898, 12.22.207.184, 38024, 0xd2d0a5de, 0x5c2b394a",
        "38.27.205.30, 48228, 209.142.163.6, 2217, 0x82989176, 0xafc7327f",
        "153.39.163.191, 44251, 202.188.127.2, 1303, 0x5d1809c5, 0x10e828a2",
        "3ffe:2501:200:1fff::7, 2794, 3ffe:2501:200:3::1, 1766, 0x2cc18cd5, 0x40207d3d",
        "3ffe:501:8::260:97ff:fe40:efab, 14230, ff02::1, 4739, 0x0f0c461c, 0xdde51bbf",
        "3ffe:1900:4545:3:200:f8ff:fe21:67cf, 44251, fe80::200:f8ff:fe21:67cf, 38024, 0x4b61e985, 0x02d1feef"
    })
    void toeplitzGivesThePublishedValues(String from, int fromPort, String to, int toPort, long ip, long tcp) {
        FrameBuilder frame = FrameBuilder.tcp().from(from, fromPort).to(to, toPort);
        tir.rxHashFieldSelectorOuter().l3ProtType(from.contains(":") ? RxHashL3.IPV6 : RxHashL3.IPV4);

        assertThat(hash(frame, ADDRESSES)).isEqualTo((int) ip);
        assertThat(hash(frame, ALL)).isEqualTo((int) tcp);
    }

    @Test
    void portsOfAnotherProtocolAreLeftOut() {
        FrameBuilder frame = FrameBuilder.udp().from("66.9.149.187", 2794).to("161.142.100.80", 1766);

        assertThat(hash(frame, ALL)).isEqualTo(0x323e8fc2);
        assertThat(hash.type.value()).isEqualTo(0b0000_0101);
    }

    @Test
    void aSymmetricHashTakesTheOrAndTheXorOfEachPair() {
        int plain = hash(FrameBuilder.tcp().from("10.0.0.7", 0x1f).to("0.0.0.6", 0x1c), ALL);
        tir.rxHashSymmetric(true);

        assertThat(hash(FrameBuilder.tcp().from("10.0.0.3", 0x13).to("10.0.0.5", 0x0f), ALL))
                .isEqualTo(plain);
        assertThat(hash(FrameBuilder.tcp().to("10.0.0.3", 0x13).from("10.0.0.5", 0x0f), ALL))
                .isEqualTo(plain);
    }

    @Test
    void theXorHashHasItsBitsReversed() {
        tir.rxHashFn(RxHashFunction.INVERTED_XOR8);

        assertThat(hash(FrameBuilder.tcp().from("10.0.0.1", 0x0200).to("10.0.0.0", 4), ALL))
                .isEqualTo(0b1110_0000);
    }

    private int hash(FrameBuilder frame, int fields) {
        tir.rxHashFieldSelectorOuter().selectedFields(fields);
        byte[] bytes = frame.bytes();
        hash.compute(tir, new FrameHeaders().parse(new UnsafeBuffer(bytes), 0, bytes.length));
        return hash.value;
    }
}
