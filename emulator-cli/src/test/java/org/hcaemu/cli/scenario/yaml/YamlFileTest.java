package org.hcaemu.cli.scenario.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.hcaemu.cli.io.BadInput;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"})
    void readsWhatAByteOrderMarkDeclares(String charset) throws IOException {
        assertThat(read(("\ufeff" + PLAIN).getBytes(charset))).hasToString(PLAIN_READ);
    }

    @ParameterizedTest
    @CsvSource({
        "windows-1252,caf\u00e9",
        "windows-1251,\u043f\u0440\u0438\u0432\u0435\u0442",
        "Shift_JIS,\u65e5\u672c\u8a9e"
    })
    void anotherEncodingDoesNoHarmInACommentAndIsRefusedInAValue(String charset, String word) throws IOException {
        ByteArrayOutputStream commented = new ByteArrayOutputStream();
        commented.write("a: \u00e9 # ".getBytes(StandardCharsets.UTF_8));
        commented.write((word + "\nb: \"\\ufffd\"").getBytes(charset));
        assertThat(read(commented.toByteArray())).hasToString("{a: \u00e9, b: \ufffd}");

        assertThatThrownBy(() -> read(("a: 1\nb: |\n  x\n  " + word).getBytes(charset)))
                .hasMessageStartingWith("s.yaml:4:")
                .hasMessageEndingWith("save the file as UTF-8");
    }

    @Test
    void wideTextWithoutAMarkIsRefused() {
        assertThatThrownBy(() -> read(PLAIN.getBytes(StandardCharsets.UTF_16LE)))
                .hasMessageEndingWith("save the file as UTF-8");
    }

    @Test
    void noLayoutAltersAValue() throws IOException {
        Map<String, String> values = Map.of(
                "x\ty\u00a0z", "x\ty\u00a0z",
                "'x\ty'", "x\ty",
                "\"x\n>>y\tz\"", "x y\tz",
                "|\n>>x\ty\t\n>>\tz\n\n>>\u00a0w", "x\ty\t\n\tz\n\n\u00a0w\n",
                "|-\n>>\ud83d\ude00\t'\t#", "\ud83d\ude00\t'\t#");
        for (String margin : List.of("  ", "\t", "\u00a0 ", " \u00a0")) {
            for (String gap : List.of(" ", "\t")) {
                for (Map.Entry<String, String> value : values.entrySet()) {
                    String text = ("a:\n>b:" + gap + value.getKey() + "\n>c:" + gap + "1\n").replace(">", margin);
                    assertThat(read(text)
                                    .entries()
                                    .get(0)
                                    .value()
                                    .entries()
                                    .get(0)
                                    .value()
                                    .text())
                            .as(text)
                            .isEqualTo(value.getValue());
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            hosts [a]/steps: [] => s.yaml:1:6: a ':' is missing after 'hosts'
            hosts: [a]/steps/  - poll: a => s.yaml:2:6: a ':' is missing after 'steps'
            steps:/  - poll/    # why/      cq: a => s.yaml:2:9: a ':' is missing after 'poll'
            steps:/  - post_send {qp: a, text: b} => s.yaml:2:14: a ':' is missing after 'post_send'
            poll:/  cq: a/  count 2/  id: 1 => s.yaml:3:8: a ':' is missing after 'count'
            - poll: {cq: a, fields {owner: 1}} => s.yaml:1:23: a ':' is missing after 'fields'
            note: a: b => quote a text that holds ': '
            """)
    void namesAMissingColon(String lines, String message) {
        assertRefused(lines.replace('/', '\n'), message);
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
        assertRefused("#".repeat(YamlFile.MAX_BYTES + 1), "larger than the limit of 8 MiB");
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
