package org.hcaemu.cli.run;

import java.nio.file.Path;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.trace.Trace;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that {@code run} and {@code serve} share. */
public final class ObservationOptions {
    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Seed every random choice. The same seed gives the same run.")
    @Nullable
    String seed;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Write every frame that is sent to a pcap file.")
    @Nullable
    Path pcap;

    /** The seed that was asked for, or else this one. */
    public long seed(long fallback) {
        return seed == null ? fallback : Quantities.number(YamlNode.option("--seed", seed));
    }

    /** Starts what the options ask for. Call it before anything happens. */
    public Observation start(Trace trace) {
        return new Observation(this, trace);
    }
}
