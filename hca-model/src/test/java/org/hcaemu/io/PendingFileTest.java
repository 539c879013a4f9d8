package org.hcaemu.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(OS.WINDOWS)
class PendingFileTest {
    private static final FileKind LIST = new FileKind("a list", "- ");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"rw-------", "rw-rw-rw-"})
    void keepsTheModeOfWhatItReplacesFromTheFirstByteOn(String mode) throws IOException {
        Path file = Files.writeString(folder.resolve("out"), "- old");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));

        PendingFile.write(file, LIST, out -> {
            for (String name : folder.toFile().list()) {
                assertThat(modeOf(folder.resolve(name))).isEqualTo(mode);
            }
            out.write("- new");
        });

        assertThat(file).hasContent("- new");
        assertThat(modeOf(file)).isEqualTo(mode);
    }

    private static String modeOf(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }

    @Test
    void aFailureLeavesTheFolderAsItWas() throws IOException {
        Path list = Files.writeString(folder.resolve("list"), "- old");
        Path notes = Files.writeString(folder.resolve("notes"), "mine");

        assertThatThrownBy(() -> PendingFile.write(notes, LIST, out -> out.write("- new")))
                .hasMessageContaining("it exists and is not a list");
        assertThatThrownBy(() -> PendingFile.write(list, LIST, out -> {
                    out.append("- half").flush();
                    throw new IOException("disk full");
                }))
                .hasMessage("disk full");

        assertThat(list).hasContent("- old");
        assertThat(notes).hasContent("mine");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("list", "notes");
    }

    @Test
    void writesThroughALinkAlsoToAFileThatIsNotThereYet() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("later"));
        Path circle = Files.createSymbolicLink(folder.resolve("circle"), Path.of("circle"));

        PendingFile.write(link, LIST, out -> out.write("- new"));

        assertThat(link).isSymbolicLink();
        assertThat(folder.resolve("later")).hasContent("- new");
        assertThatThrownBy(() -> PendingFile.check(circle, LIST)).hasMessageContaining("circle");
    }
}
