package org.hcaemu.kit;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.misuse.Finding;
import org.hcaemu.trace.misuse.MisuseChecker;

/**
 * A {@link Testbed} with the hosts {@code alice} and {@code bob}, whose adapters are watched for misuse. It is what
 * {@link TestbedExtension} uses, and what a jqwik property opens for each try.
 */
public final class CheckedTestbed implements AutoCloseable {
    private final Testbed testbed;
    private final Set<String> watched = new HashSet<>();
    private final MisuseChecker checker;

    /** The seed decides the links' faults and the adapters' awkward modes. */
    public CheckedTestbed(long seed) {
        testbed = new Testbed(seed);
        // An adapter's first event is a command, and this listener hears it before the checker does.
        testbed.trace().subscribe(EnumSet.of(Topic.COMMAND), (time, source, event) -> watch(source));
        checker = new MisuseChecker(testbed.trace());
        testbed.addHost("alice");
        testbed.addHost("bob");
    }

    /** Hosts that are added to it are watched too. */
    public Testbed testbed() {
        return testbed;
    }

    /**
     * Closes the testbed.
     *
     * @throws AssertionError with each finding, if a misuse rule was broken
     */
    @Override
    public void close() {
        checker.reportPending();
        List<Finding> findings = List.copyOf(checker.findings());
        try (testbed) {
            if (!findings.isEmpty()) {
                throw new AssertionError(findings.stream()
                        .map(finding -> finding.host() + ": " + finding.details())
                        .collect(Collectors.joining("\n  ", "an adapter was misused:\n  ", "")));
            }
        }
    }

    private void watch(String host) {
        if (watched.add(host)) {
            checker.watch(host, testbed.host(host).memory());
        }
    }
}
