package org.hcaemu.system.fuzz;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each target on its seeds, on each of them cut short, and on the inputs with which Jazzer once broke it. */
@EnabledOnOs(OS.LINUX)
class FuzzTargetTest {
    private static final int CUTS = 10;

    @ParameterizedTest
    @EnumSource
    void survivesItsSeedsAndFindings(FuzzTarget target) throws IOException {
        List<byte[]> inputs = new ArrayList<>();
        for (byte[] seed : target.seeds()) {
            IntStream.rangeClosed(0, CUTS).forEach(cut -> inputs.add(Arrays.copyOf(seed, seed.length * cut / CUTS)));
        }
        Path findings = Path.of(System.getProperty("hcaemu.root"), "tests/system/src/test/resources/fuzz", target.id());
        try (Stream<Path> files = Files.isDirectory(findings) ? Files.list(findings) : Stream.empty()) {
            for (Path file : files.toList()) {
                inputs.add(Files.readAllBytes(file));
            }
        }
        for (byte[] input : inputs) {
            assertThatCode(() -> target.run(input))
                    .as(HexFormat.of().formatHex(input))
                    .doesNotThrowAnyException();
        }
    }
}
