package org.hcaemu.cli.run;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.OutputFile;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.trace.Trace;
import org.hcaemu.trace.misuse.Rule;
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

    @Option(names = "--html", paramLabel = "FILE", description = "Write a page on which to step through what happened.")
    @Nullable
    Path html;

    @Option(names = "--no-check", description = "Don't watch for the driver's mistakes.")
    boolean noCheck;

    @Option(names = "--strict", description = "Exit with status 1 if the driver makes a mistake.")
    boolean strict;

    @Option(
            names = "--allow",
            paramLabel = "RULE",
            split = ",",
            description = "Don't report the mistakes of these rules, such as wqe-changed-in-flight.")
    List<String> allow = new ArrayList<>();

    @Option(
            names = "--awkward",
            paramLabel = "MODE",
            split = ",",
            description = "Behave in ways that are legal, and bring out a driver's bugs: late-fetch, early-fetch, "
                    + "bursty-cqes, coalesced-acks, interleaved-qps, trust-blueflame, sparse-numbers, near-wrap, "
                    + "garbled-grh, or all.")
    List<String> awkward = new ArrayList<>();

    /** The seed that was asked for, or else this one. */
    public long seed(long fallback) {
        return seed == null ? fallback : Quantities.number(YamlNode.option("--seed", seed));
    }

    /** The awkward modes that were asked for. */
    public Set<AwkwardMode> awkward() {
        return YamlNode.choices("mode", YamlNode.option("--awkward", awkward), AwkwardMode.values());
    }

    Set<Rule> allowed() {
        return YamlNode.choices("rule", YamlNode.option("--allow", allow), Rule.values());
    }

    /** Starts what the options ask for. Call it before anything happens, and after a timeline has subscribed. */
    public Observation start(Trace trace, String title) {
        if (noCheck && strict) {
            throw new BadInput("--strict needs the checks that --no-check turns off");
        }
        if (outputs().contains(Path.of("-"))) {
            throw new BadInput("--pcap and --html take a file, not '-': standard output is in use");
        }
        if (pcap != null && html != null && OutputFile.isSame(pcap, html)) {
            throw new BadInput("--pcap and --html can't both write " + html);
        }
        return new Observation(this, trace, title);
    }

    /** The files that will be written. */
    List<Path> outputs() {
        List<Path> files = new ArrayList<>();
        if (pcap != null) {
            files.add(pcap);
        }
        if (html != null) {
            files.add(html);
        }
        return files;
    }
}
