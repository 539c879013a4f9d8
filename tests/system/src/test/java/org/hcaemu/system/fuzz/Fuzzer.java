package org.hcaemu.system.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** What {@code bin/fuzz} hands to Jazzer. */
public final class Fuzzer {
    private static FuzzTarget target;

    private Fuzzer() {}

    /** Takes a target's name, and the folder of its corpus, to which it adds the seeds. */
    public static void fuzzerInitialize(String[] arguments) throws IOException {
        target = FuzzTarget.valueOf(arguments[0].toUpperCase(Locale.ROOT).replace('-', '_'));
        List<byte[]> seeds = target.seeds();
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(Path.of(arguments[1], "seed-" + i), seeds.get(i));
        }
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        target.run(input);
    }
}
