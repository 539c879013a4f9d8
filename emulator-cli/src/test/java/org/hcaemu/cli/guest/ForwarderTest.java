package org.hcaemu.cli.guest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ForwarderTest {
    /** Returns each write that holds something. */
    private static List<String> forward(String label, boolean shared, String... reads) throws IOException {
        List<String> writes = new ArrayList<>();
        ByteArrayOutputStream out = new ByteArrayOutputStream() {
            @Override
            public void write(byte[] bytes) {
                if (bytes.length > 0) {
                    writes.add(new String(bytes, StandardCharsets.ISO_8859_1));
                }
            }
        };
        new Forwarder(out, label, "END", shared)
                .copy(new SequenceInputStream(Collections.enumeration(Arrays.stream(reads)
                        .map(text -> new ByteArrayInputStream(text.getBytes(StandardCharsets.ISO_8859_1)))
                        .toList())));
        return writes;
    }

    @Test
    void linesArePassedWholeWithTheirLabel() throws IOException {
        assertThat(forward("[1] ", true, "o", "ne\n\ntw", "oE", "ND\n", "late\n"))
                .containsExactly("[1] one\n[1] \n", "[1] two\n");
    }

    @Test
    void theBytesOfASingleGuestAreUnchanged() throws IOException {
        assertThat(forward("", false, "\u00ff\0\r\nrestEND\n")).containsExactly("\u00ff\0\r\nrest");
    }

    @Test
    void anEndlessLineIsPassedInPieces() throws IOException {
        String line = "x".repeat(Forwarder.LONGEST_LINE + 100_000);
        List<String> writes = forward("> ", true, line, "END\n");
        assertThat(writes.size()).isGreaterThan(1);
        assertThat(String.join("", writes).equals("> " + line + "\n")).isTrue();
    }
}
