package org.hcaemu.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the command writes for gcc, groff and bash, judged by them. */
@Tag("lane")
@Tag("browser")
class OutsideToolsTest {
    @TempDir
    Path folder;

    private String shell(String script) throws IOException, InterruptedException {
        Process process = new ProcessBuilder("bash", "-ec", script)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    @Test
    void gccAcceptsTheHeadersTogetherAndTheirMacrosFindAField() throws Exception {
        Files.writeString(
                folder.resolve("all.h"), Hcaemu.run("layout", "--format", "c").out());
        Files.writeString(
                folder.resolve("cqe.h"),
                Hcaemu.run("layout", "err_cqe", "--format", "c").out());
        Files.writeString(folder.resolve("main.c"), """
                #include <stdio.h>
                #include "cqe.h"
                #include "all.h"
                int main(void) {
                    uint32_t dwords[PRM_ERROR_CQE_BYTES / 4] = {[13] = 0x00008813};
                    uint32_t word = dwords[PRM_ERROR_CQE_VENDOR_ERR_SYND_OFFSET / 4];
                    printf("%x", word >> PRM_ERROR_CQE_VENDOR_ERR_SYND_SHIFT & PRM_ERROR_CQE_VENDOR_ERR_SYND_MASK);
                }
                """);
        assertThat(shell("gcc -std=c99 -Wall -Wextra -pedantic -Werror main.c && ./a.out"))
                .isEqualTo("88");
    }

    @Test
    void groffReadsEveryPageWithoutAWarning() throws Exception {
        assertThat(Hcaemu.run("man", "--output", folder.toString()).status()).isZero();
        assertThat(shell("for page in *.1; do groff -man -ww -z $page; done")).isEmpty();
        assertThat(shell("groff -man -Tascii -P-cbou hcaemu-decode.1")).contains("--as NAME", "dmesg | hcaemu decode");
    }

    @Test
    void bashCompletesSubcommandsAndLayouts() throws Exception {
        Files.writeString(folder.resolve("completion"), Hcaemu.run("completion").out());
        String complete = "set +e; . ./completion; COMP_LINE='hcaemu %s'; COMP_WORDS=($COMP_LINE); "
                + "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _complete_hcaemu 2>/dev/null; echo ${COMPREPLY[@]}";
        assertThat(shell(complete.formatted("dec"))).isEqualTo("decode\n");
        assertThat(shell(complete.formatted("decode --as cq_cont"))).isEqualTo("cq_context\n");
    }
}
