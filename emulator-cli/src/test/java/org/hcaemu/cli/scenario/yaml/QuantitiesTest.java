package org.hcaemu.cli.scenario.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.hcaemu.cli.io.BadInput;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantitiesTest {
    private static YamlNode node(String text) {
        return YamlNode.option("here", text);
    }

    @ParameterizedTest
    @CsvSource({
        "64,64",
        "010,10",
        "0X1B,27",
        "0b101,5",
        "1_000,1000",
        "4KiB,4096",
        "4 kib,4096",
        "1.5M,1572864",
        "0B,0",
        "2GB,2147483648",
        "0xffffffffffffffff,-1",
        "18446744073709551615,-1"
    })
    void readsNumbers(String text, long value) {
        assertThat(Quantities.number(node(text))).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "1,000", "1.5", "4XB", "0x", "0x1ffffffffffffffff", "18446744073709551616"})
    void refusesWhatIsNoNumber(String text) {
        assertThatThrownBy(() -> Quantities.number(node(text)))
                .isInstanceOf(BadInput.class)
                .hasMessageContaining("'" + text + "'");
    }

    @ParameterizedTest
    @CsvSource({"0,0", "7ns,7", "1.5us,1500", "2 \u00b5s,2000", "3MS,3000000", "1s,1000000000", "1min,60000000000"})
    void readsDurations(String text, long nanos) {
        assertThat(Quantities.duration(node(text))).isEqualTo(nanos);
    }

    @Test
    void refusesToGuessAUnit() {
        assertThatThrownBy(() -> Quantities.duration(node("10"))).hasMessageContaining("with its unit");
        assertThatThrownBy(() -> Quantities.rate(node("10GB/s"))).hasMessageContaining("in bits a second");
        assertThatThrownBy(() -> Quantities.probability(node("5"))).hasMessageContaining("such as 5%");
    }

    @Test
    void readsRatesProbabilitiesAndBytes() {
        assertThat(Quantities.rate(node("2.5 Gb/s"))).isEqualTo(2_500_000_000L);
        assertThat(Quantities.rate(node("100Mbps"))).isEqualTo(100_000_000L);
        assertThat(Quantities.probability(node("5 %"))).isEqualTo(0.05);
        assertThat(Quantities.probability(node("0.25"))).isEqualTo(0.25);
        assertThat(Quantities.hex(node("0x0A0b 0c:0d"))).containsExactly(10, 11, 12, 13);
        assertThatThrownBy(() -> Quantities.hex(node("a b"))).hasMessageContaining("two hexadecimal digits");
    }
}
