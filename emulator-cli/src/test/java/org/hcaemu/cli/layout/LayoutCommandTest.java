package org.hcaemu.cli.layout;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.hcaemu.cli.Hcaemu;
import org.hcaemu.prm.Layouts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LayoutCommandTest {
    @ParameterizedTest
    @ValueSource(strings = {"cqc", "CQC", "cq_context", "CqContext", "cq-context", "struct mlx5_ifc_cqc_bits"})
    void aStructureIsFoundInAnySpelling(String name) {
        assertThat(Hcaemu.run("layout", name, "--json").each("linux_name")).containsExactly("cqc");
    }

    @Test
    void aLayoutsNameAfterHtmlIsNoFile() {
        assertThat(Hcaemu.run("layout", "--html", "cqc").out()).contains("\"first\":\"cq_context\"");
        assertThat(Hcaemu.run("layout", "--html", "cqq").err()).contains("takes a file such as cqq.html");
        assertThat(Path.of("cqc")).doesNotExist();
        assertThat(Path.of("cqq")).doesNotExist();
    }

    @Test
    void jsonCountsOffsetsFromTheFirstBit() {
        Map<String, Object> structure =
                Hcaemu.run("layout", "cqc", "--json").structures().get(0);
        assertThat(structure)
                .containsOnlyKeys("name", "linux_name", "bits", "fields")
                .containsEntry("bits", 512L);
        assertThat(structure.get("fields").toString()).contains("{name=cc, bit_offset=11, bit_width=1, description=");
        assertThat(Hcaemu.run("layout", "--json").structures()).hasSameSizeAs(Layouts.all());
    }

    @Test
    void jsonHasTheValuesOfFieldsAndTheOpcodesOfCommands() {
        assertThat(Hcaemu.run("layout", "create_cq", "--json").out().replaceAll("[\\s\"]", ""))
                .contains("enumeration:command_status", "{name:BAD_PARAM_ERR,value:3,")
                .endsWith("commands:[{name:CREATE_CQ,opcode:1024,input:create_cq_in,output:create_cq_out}]}");
        assertThat(Hcaemu.run("layout", "--json").out().replaceAll("[\\s\"]", ""))
                .contains("{name:BOOT_PAGES,value:1,", "{name:QUERY_LAG,opcode:2114,input:null,output:null}");
    }

    @Test
    void valuesThatNoFieldNamesAreInTheWholeHeaderAndModule() {
        assertThat(Hcaemu.run("layout", "--format", "c").out()).contains("#define PRM_PAGE_STAGE_BOOT_PAGES 0x1\n");
        assertThat(Hcaemu.run("layout", "--format", "rust").out())
                .contains("pub const BOOT_PAGES: u64 = 0x1;", "pub const _2ERR_QP: u64 = 0x507;");
    }

    @Test
    void textHasTheDiagramTheFieldsAndTheirValues() {
        assertThat(Hcaemu.run("layout", "cqc").out())
                .containsSubsequence("31 30 29", "0x00   |", "0x0c    28:24  log_cq_size", "0x9  CQ_OVERFLOW");
        assertThat(Hcaemu.run("layout", "cqc", "--format", "markdown").out()).contains("| 0x38 | 63:0 | `dbr_addr` |");
    }

    @Test
    void aCommandShowsBothItsHalvesAndAnyOtherWordIsSearchedFor() {
        assertThat(Hcaemu.run("layout", "CREATE_CQ", "--json").each("name"))
                .containsExactly("create_cq_in", "create_cq_out");
        assertThat(Hcaemu.run("layout", "update_ci").out()).startsWith("cq_doorbell_record.update_ci  0x00  23:0");
        Hcaemu unknown = Hcaemu.run("layout", "cq_contxet");
        assertThat(unknown.status()).isEqualTo(2);
        assertThat(unknown.err()).contains("did you mean 'cq_context'?");
    }

    @Test
    void theHeaderGivesEachMacroOneMeaning() {
        String header = Hcaemu.run("layout", "--format", "c").out();
        assertThat(header)
                .contains("PRM_CQ_CONTEXT_CC_OFFSET 0x00\n#define PRM_CQ_CONTEXT_CC_SHIFT "
                        + "20\n#define PRM_CQ_CONTEXT_CC_MASK 0x1u\n");
        Map<String, Long> uses = header.lines()
                .filter(line -> line.startsWith("#define"))
                .collect(Collectors.groupingBy(line -> line.split(" ")[1], Collectors.counting()));
        assertThat(uses).allSatisfy((name, count) -> assertThat(count).as(name).isOne());
    }

    @Test
    void thePictureIsWellFormedAndPutsAFieldAtItsBits() throws Exception {
        String all = Hcaemu.run("layout", "--format", "svg").out();
        assertThat(javax.xml.parsers.DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(new ByteArrayInputStream(all.getBytes(StandardCharsets.UTF_8)))
                        .getDocumentElement()
                        .getTagName())
                .isEqualTo("svg");
        // Bits 23:0 start eight cells of 26 from the margin of 64.
        assertThat(Hcaemu.run("layout", "cq_doorbell_record", "--format", "svg").out())
                .containsPattern("x=\"272\" y=\"\\d+\" width=\"624\"");
    }
}
