package org.hcaemu.cli.scenario.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.hcaemu.cli.io.BadInput;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class YamlFileTest {
    private static final String PLAIN = "hosts:\n  a: {text: caf\u00e9}\nsteps:\n  - poll:\n      cq: a\n";
    private static final String PLAIN_READ = "{hosts: {a: {text: caf\u00e9}}, steps: [{poll: {cq: a}}]}";

    private static YamlNode read(byte[] bytes) throws IOException {
        return YamlFile.read("s.yaml", new ByteArrayInputStream(bytes));
    }

    private static YamlNode read(String text) throws IOException {
        return read(text.getBytes(StandardCharsets.UTF_8));
    }

    private static void assertRefused(String text, String message) {
        assertThatThrownBy(() -> read(text)).isInstanceOf(BadInput.class).hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({"UTF-8,true", "UTF-16LE,true", "UTF-16BE,true", "UTF-16LE,false", "UTF-16BE,false", "windows-1252,false"
    })
    void readsEachEncoding(String charset, boolean mark) throws IOException {
        assertThat(read(((mark ? "\ufeff" : "") + PLAIN).getBytes(charset))).hasToString(PLAIN_READ);
    }

    @Test
    void readsAnyLineEndAndAnyBlank() throws IOException {
        for (String text : List.of(
                PLAIN.replace("\n", "\r\n"),
                PLAIN.replace("\n", "\r"),
                PLAIN.replace("  ", "\t"),
                PLAIN.replace(": ", ":\t"),
                PLAIN.replace("\n", "\t\n"),
                PLAIN.replace("  ", "\u00a0\u00a0"),
                "```yaml\n" + PLAIN + "```\n",
                "---\n" + PLAIN + "---\n")) {
            assertThat(read(text)).as(text).hasToString(PLAIN_READ);
        }
    }

    @Test
    void takesTabsAmongSpacesIfOnlyOneWidthFits() throws IOException {
        assertThat(read("a:\n    b: 1\n\tc: 2")).hasToString("{a: {b: 1, c: 2}}");
    }

    @Test
    void keepsTabsInsideTexts() throws IOException {
        assertThat(read("a:\t\"x,\ty\"").entries().get(0).value().text()).isEqualTo("x,\ty");
        assertThat(read("a: |\n  x,\ty\n").entries().get(0).value().text()).isEqualTo("x,\ty\n");
    }

    @Test
    void mergesAliasedMappings() throws IOException {
        assertThat(read("a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}"))
                .hasToString("{a: {x: 1, y: 2}, b: {y: 3, x: 1}}");
    }

    @Test
    void namesThePlaceAndCauseOfWhatIsWrong() {
        assertRefused("a: 1\nb: 2\nA: 3", "s.yaml:3:1: the key 'A' appears twice; it is also on line 1");
        assertRefused("a:\n  b:\n\tc: 2", "s.yaml:3:1: tabs and spaces are mixed");
        assertRefused("a: [1, 2\nb: 3", "that starts on line 1");
        assertRefused("a: 1\n---\nb: 2", "s.yaml:3:1: a second YAML document");
        assertRefused("a: &one 1\nb: *onne", "s.yaml:2:4: unknown anchor 'onne'; did you mean 'one'?");
        assertRefused("a: &self [*self]", "unknown anchor 'self'");
        assertRefused("a: 1\nbc: \u0001", "s.yaml:2:5: the character U+0001");
    }

    @Test
    void refusesAFilePastALimit() {
        assertRefused("#".repeat(YamlText.MAX_BYTES + 1), "larger than the limit of 8 MiB");
        assertRefused("[".repeat(100_000), "deeper than the limit of 32 levels");
        StringBuilder wide = new StringBuilder("a0: &a0 [x]\n");
        StringBuilder deep = new StringBuilder("a0: &a0 [x]\n");
        for (int i = 1; i < 40; i++) {
            wide.append("a%d: &a%d [%s]\n".formatted(i, i, ("*a" + (i - 1) + ",").repeat(9)));
            deep.append("a%d: &a%d [*a%d]\n".formatted(i, i, i - 1));
        }
        assertRefused("- &a " + "x".repeat(100_000) + "\n- *a".repeat(200), "passes the limit of 1000000 values");
        assertRefused(wide.toString(), "passes the limit of 1000000 values");
        assertRefused(deep.toString(), "deeper than the limit of 32 levels");
    }
}
