package org.hcaemu.generator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.hcaemu.prm.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaTest {
    @TempDir
    Path folder;

    private Schema read(String text) throws IOException {
        Files.writeString(Files.createDirectories(folder.resolve("topic")).resolve("file.prm"), text);
        return Schema.read(folder);
    }

    @Test
    void bitRangesCountFromTheTopOfTheirWord() throws IOException {
        Schema schema = read("""
                structure thing 0x10 | A thing.
                  0x00 20 flag | A flag.
                  0x04 47:0 mac | An address.
                """);
        assertThat(schema.layouts().get(0).structure().fields())
                .extracting(Field::bitOffset, Field::bitWidth)
                .containsExactly(tuple(11, 1), tuple(48, 48));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            0x00 15:8 b | B.; b overlaps a
            0x04 7:0 b | B.; b ends past the structure
            0x00 31 a | Again.; a is defined twice
            0x00 31:30 b enum absent | B.; there is no enumeration 'absent'
            0x00 30:31 b | B.; high bit first
            0x00 31 b; a description must follow
            """)
    void aMistakeIsNamedWithItsLine(String line, String message) {
        assertThatThrownBy(() -> read("structure thing 0x4 | A thing.\n  0x00 15:0 a | A.\n  " + line)
                        .layouts())
                .hasMessageContaining("file.prm:3: ")
                .hasMessageContaining(message);
    }
}
