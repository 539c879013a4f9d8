package org.hcaemu.kit.conform;

import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.io.FileKind;
import org.hcaemu.kit.bus.ModelDevice;
import org.hcaemu.kit.bus.Transcript;
import org.hcaemu.kit.rules.NumberedRule;
import org.hcaemu.kit.rules.Verdict;

/**
 * Writes a failing case as a scenario. Object numbers differ from device to device, so the case is run once more on
 * the built-in model, and that run is written down: all that the kit does, and all that the model answers.
 */
final class FailureScenario {
    static final FileKind KIND = new FileKind("the scenario of a failure", "# \\w+-\\d+: ");

    private FailureScenario() {}

    static String of(Verdict verdict, LinkLayer link, long seed, long tries) {
        NumberedRule rule = verdict.rule();
        Transcript transcript =
                new Transcript(new ModelDevice(AdapterConfig.defaults().withLink(link)));
        String outcome = "The built-in model keeps the rule here, so these expectations show a right answer.";
        try {
            rule.check(transcript, verdict.script());
        } catch (RuntimeException e) {
            outcome = "The built-in model fails too (" + e.getMessage() + "). The steps end where it does.";
        }
        String header = Stream.of(
                        rule.id() + ": " + rule.holds().says(),
                        "The device under test: " + verdict.message(),
                        outcome,
                        "To find it again, give hcaemu conform: --only " + rule.id() + " --seed " + seed + " --tries "
                                + tries)
                .map(line -> "# " + line.replaceAll("\\s", " ") + "\n")
                .collect(Collectors.joining());
        return header + "version: 1\ntitle: Rule " + rule.id() + "\nseed: 0x" + Long.toHexString(seed) + "\nlink: "
                + link.name().toLowerCase(Locale.ROOT) + "\n" + transcript.yaml();
    }
}
