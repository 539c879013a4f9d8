package org.hcaemu.cli.layout;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class GlossaryTest {
    /** A name in the last column. */
    private static final Pattern LAYOUT = Pattern.compile("(?m)`(\\w+)`(?=[^|]*\\|$)");

    @Test
    void everyLayoutThatItNamesCanBeDrawn() throws IOException {
        String glossary = Files.readString(Path.of(System.getProperty("hcaemu.root"), "docs/glossary.md"));

        assertThat(LAYOUT.matcher(glossary).results().map(name -> name.group(1)))
                .contains("cqc", "cqe")
                .allMatch(name -> LayoutNames.named(name).size() == 1);
    }
}
