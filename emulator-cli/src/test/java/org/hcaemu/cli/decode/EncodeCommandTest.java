package org.hcaemu.cli.decode;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.hcaemu.cli.Hcaemu;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EncodeCommandTest {
    @Test
    void aCqeIsPrintedAsDriversPrintIt() {
        Hcaemu run = Hcaemu.run(
                "encode",
                "cqe",
                "opcode=req_err",
                "syndrome=0x13",
                "vendor_err_synd=136",
                "s_wqe_opcode=RDMA_READ",
                "qpn=0x1a2",
                "owner=true");
        assertThat(run.out())
                .isEqualTo("00000000 00000000 00000000 00000000\n".repeat(3) + "00000000 00008813 100001a2 000000d1\n");
    }

    @Test
    void aListGrowsToItsLastElementAndANestedFieldNeedsNoPrefix() {
        Hcaemu run =
                Hcaemu.run("encode", "create_cq_in", "log_cq_size=5", "pas[1]=0xffff000000002000", "--format", "bytes");
        assertThat(run.out())
                .contains("00000010: 00 00 00 00 00 00 00 00 00 00 00 00 05 00 00 00\n")
                .endsWith("00000110: 00 00 00 00 00 00 00 00 ff ff 00 00 00 00 20 00\n");
    }

    @Test
    void encodingWhatWasDecodedGivesTheSameFields() {
        Random random = new Random(3);
        for (Structure structure : Layouts.all()) {
            if (structure.size() <= 0x80) {
                byte[] bytes = new byte[structure.size()];
                random.nextBytes(bytes);
                assertRoundTrip(structure.name(), bytes);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cqe", "error_cqe"})
    void soDoesACqeOfEveryOpcodeAndFormat(String name) {
        Random random = new Random(4);
        for (int lastByte = 0; lastByte < 0x100; lastByte += 4) {
            byte[] bytes = new byte[64];
            random.nextBytes(bytes);
            bytes[63] = (byte) lastByte;
            assertRoundTrip(name, bytes);
        }
    }

    @Test
    void anErrorCqeThatIsNamedShowsItsSyndromeWhateverItsOtherBytes() {
        Hcaemu run = Hcaemu.run("decode", "--json", "--as", "cqe", "11".repeat(52) + "00008813100001a2000000d0");
        assertThat(run.fields(0)).containsEntry("syndrome", 0x13L).containsEntry("vendor_err_synd", 0x88L);
    }

    private static void assertRoundTrip(String layout, byte[] bytes) {
        String hex = HexFormat.of().formatHex(bytes);
        Map<String, Object> fields =
                Hcaemu.run("decode", "--json", "--as", layout, hex).fields(0);
        List<String> arguments = new ArrayList<>(List.of("encode", "--json", layout));
        fields.forEach((name, value) -> arguments.add(name + "=" + value));
        Hcaemu encoded = Hcaemu.run(arguments.toArray(String[]::new));
        assertThat(encoded.err()).as(layout + " " + hex).isEmpty();
        assertThat(encoded.fields(0)).as(layout + " " + hex).isEqualTo(fields);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "cqc cc=2 | cc has 1 bit: 2 does not fit",
                "cqc dbr_addr=0x10000000000000000 | number of at most 64 bits",
                "cqc cc=-1 | '-1' is no decimal or 0x number",
                "cqc log_cq_sise=1 | did you mean 'log_cq_size'?",
                "cqc st=FIERD | did you mean 'FIRED'?",
                "cqc cc | not of the form field=value",
                "wqe ce=2 fm_ce_se=0 | ce=2 is overwritten",
                "create_cq | say create_cq_in or create_cq_out"
            })
    void aWrongAssignmentIsNamed(String arguments, String message) {
        Hcaemu run = Hcaemu.run(("encode " + arguments).split(" "));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(message);
        assertThat(run.out()).isEmpty();
    }
}
