package org.hcaemu.cli.serve.qtest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.hcaemu.device.AdapterConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QtestPortTest {
    private static List<String> replies(String... requests) throws IOException {
        StringWriter out = new StringWriter();
        new QtestPort(new QtestMachine(AdapterConfig.defaults()), new PrintWriter(out))
                .serve(new StringReader(String.join("\n", requests)));
        return out.toString().lines().toList();
    }

    @Test
    void valuesAreLittleEndianAndRunsAreInMemoryOrder() throws IOException {
        assertThat(replies(
                        "writel 4094 0x11223344",
                        "read 0xffe 4",
                        "readw 0xfff",
                        "write 0x7ffffffffe 2 0xABcd",
                        "readb 0x7fffffffff",
                        "memset 4095 2 255",
                        "readq 4094",
                        "memset 0 8192 0",
                        "readl 4094"))
                .containsExactly(
                        "OK",
                        "OK 0x44332211",
                        "OK 0x0000000000002233",
                        "OK",
                        "OK 0x00000000000000cd",
                        "OK",
                        "OK 0x0000000011ffff44",
                        "OK",
                        "OK 0x0000000000000000");
    }

    @Test
    void theBarHoldsTheInitialisationSegment() throws IOException {
        // The command interface's revision, 5, is the upper half of the second big-endian word.
        assertThat(replies("read 0x8000000004 2", "readw 0x8000000004"))
                .containsExactly("OK 0x0005", "OK 0x0000000000000500");
    }

    @Test
    void aPcsPortsReachConfigurationSpace() throws IOException {
        assertThat(replies("outl 0xcf8 0x80000800", "inl 0xcfc", "inw 0xcfe", "inb 0xcfd", "inl 0xcf8"))
                .containsExactly("OK", "OK 0x101715b3", "OK 0x1017", "OK 0x0015", "OK 0x80000800");
        assertThat(replies("outl 0xcf8 0x80001000", "inl 0xcfc", "outl 0xcf8 0x800", "inw 0xcfc", "inb 0x60"))
                .as("an empty slot, no enable bit, and another port")
                .containsExactly("OK", "OK 0xffffffff", "OK", "OK 0xffff", "OK 0x00ff");
    }

    @Test
    void theWindowHasAllOfConfigurationSpace() throws IOException {
        assertThat(replies("read 0x9000008000 4", "readq 0x9000008010", "read 0x9000008100 2", "read 0x9000000000 2"))
                .as("identity, BAR 0, the AER capability, an empty slot")
                .containsExactly("OK 0xb3151710", "OK 0x000000800000000c", "OK 0x0100", "OK 0xffff");
    }

    @Test
    void theBarIsSizedMovedAndTurnedOffAsOnPci() throws IOException {
        assertThat(replies(
                        "writel 0xe0000004 0x2211",
                        "writew 0x9000008004 0",
                        "read 0x8000000004 2",
                        "writel 0x9000008010 0xffffffff",
                        "read 0x9000008010 4",
                        "writeq 0x9000008010 0xe0000000",
                        "read 0xe0000004 2",
                        "writew 0x9000008004 6",
                        "read 0xe0000004 2",
                        "read 0x8000000004 2"))
                .filteredOn(reply -> !reply.equals("OK"))
                .containsExactly(
                        "OK 0xffff",
                        "OK 0x0c0000fe",
                        "OK 0x1122",
                        "OK 0x0005",
                        "FAIL 2 bytes at 0x8000000004 are neither within RAM nor within BAR 0, which is at 0xe0000000");
    }

    @Test
    void thePeerHasItsOwnRamAndGoesWithAReset() throws IOException {
        assertThat(replies(
                        "peer_add",
                        "writeb 0 1",
                        "select peer",
                        "read 0 1",
                        "read 0x9000008000 2",
                        "peer_add",
                        "reset",
                        "select peer"))
                .containsExactly(
                        "OK",
                        "OK",
                        "OK",
                        "OK 0x00",
                        "OK 0xb315",
                        "FAIL there is a peer already",
                        "OK",
                        "FAIL there is no device 'peer', only hca and, after peer_add, peer");
    }

    @Test
    void aLinksRequestsCheckTheirArguments() throws IOException {
        assertThat(replies(
                        "peer_add",
                        "fault_chance reorder 100",
                        "link_delay 5",
                        "link_up 0",
                        "fault_clear",
                        "fault lose 1 1",
                        "fault drop 0 1",
                        "fault_chance drop 101"))
                .containsExactly(
                        "OK",
                        "OK",
                        "OK",
                        "OK",
                        "OK",
                        "FAIL a fault is drop, duplicate, corrupt or reorder, not 'lose'",
                        "FAIL frames are counted from 1",
                        "FAIL '101' is too large; the limit is 0x64");
    }

    @Test
    void resetGoesBackToTheStart() throws IOException {
        assertThat(replies("clock_step 5", "clock_step 0x10", "writeb 1 1", "reset", "readb 1", "clock_step 0"))
                .containsExactly("OK 5", "OK 21", "OK", "OK", "OK 0x0000000000000000", "OK 0");
    }

    @Test
    void takesByteOrderMarksCarriageReturnsAndTabs() throws IOException {
        assertThat(replies("\uFEFFwriteb\t010  0X7\r", " read 10 1 \r")).containsExactly("OK", "OK 0x07");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                            | unknown request
            outq 1 2                      | unknown request 'outq'
            outb 0xcfc 256                | too large
            inb 0x10000                   | too large
            select peer                   | only hca and, after peer_add, peer
            fault drop 1 1                | no link before peer_add
            readl                         | readl takes ADDR
            reset now                     | no arguments
            readl -1                      | not a 64-bit number
            readl 0x10000000000000000     | not a 64-bit number
            writeb 0 256                  | too large
            readl 0x7ffffffffe            | neither within RAM nor within BAR 0
            readl 0x8001fffffe            | neither within RAM nor within BAR 0
            readq 0xffffffffffffffff      | neither within RAM nor within BAR 0
            read 0 0x1000001              | too large
            memset 0 0xffffffffffffffff 1 | too large
            write 0 1 0x0102              | SIZE is 1
            write 0 1 0x                  | no bytes
            write 0 1 0x01 0x02           | write takes
            b64write 0 1 QUI=             | SIZE is 1
            b64write 0 4 a*b=             | not base64
            clock_step                    | no timer is running
            clock_step 1 2                | clock_step takes NS
            write 0 1 0x0g                | two hexadecimal digits
            write 0 1 01                  | not 0x followed by bytes
            frame_in 0x123                | two hexadecimal digits
            irq_intercept_in ioapic       | no device 'ioapic'
            clock_step 0x7fffffffffffffff | too large
            """)
    void aBadRequestFailsAndThePortStaysOpen(String request, String reason) throws IOException {
        List<String> replies = replies(request, "read 0 1");
        assertThat(replies).hasSize(2).endsWith("OK 0x00");
        assertThat(replies.get(0)).startsWith("FAIL ").contains(reason);
    }

    @Test
    void anOverlongLineGetsOneReply() throws IOException {
        assertThat(replies("x".repeat(1 << 20), "read " + "0".repeat(1 << 20) + "1 1", "read 0 1"))
                .containsExactly(
                        "FAIL unknown request '" + "x".repeat(80) + "...'",
                        "FAIL '" + "0".repeat(80) + "...' is not a 64-bit number in decimal or with 0x",
                        "OK 0x00");
    }

    @Test
    void answersWhatLibqtestSends() throws IOException {
        assertThat(replies(
                        "endianness",
                        "b64write 0x300 5 aGVsbG8=",
                        "read 0x300 5",
                        "b64read 0x301 4",
                        "write 0x300 4 0xaa",
                        "read 0x300 5",
                        "clock_set 1000",
                        "clock_set 1000",
                        "clock_set 10"))
                .containsExactly(
                        "OK little",
                        "OK",
                        "OK 0x68656c6c6f",
                        "OK ZWxsbw==",
                        "OK",
                        "OK 0xaa0000006f",
                        "OK 1000",
                        "OK 1000",
                        "FAIL 1000");
    }

    @Test
    void longRunsAreTheSameInEitherEncoding() throws IOException {
        byte[] bytes = new byte[40_001];
        new Random(1).nextBytes(bytes);
        String hex = "0x" + HexFormat.of().formatHex(bytes);
        String base64 = Base64.getEncoder().encodeToString(bytes);

        assertThat(replies("write 1 40001 " + hex, "b64read 1 40001", "b64write 2 40001 " + base64, "read 2 40001"))
                .containsExactly("OK", "OK " + base64, "OK", "OK " + hex);
    }
}
