package org.hcaemu.cli.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NearestWordTest {
    private static final List<String> WORDS = List.of("post", "poll", "repeat", "log_cq_size", "expect");

    @ParameterizedTest
    @CsvSource({
        "pol,poll",
        "psot,post",
        "REPAET,repeat",
        "LogCqSize,log_cq_size",
        "cq-size,log_cq_size",
        "expected,expect"
    })
    void findsTheWordThatWasMeant(String wrong, String meant) {
        assertThat(NearestWord.hint(wrong, WORDS)).isEqualTo("; did you mean '" + meant + "'?");
    }

    @Test
    void suggestsNothingForAWordUnlikeAny() {
        assertThat(NearestWord.hint("banana", WORDS)).isEmpty();
        assertThat(NearestWord.of("post".repeat(100_000), WORDS)).isNull();
    }
}
