package org.hcaemu.kit;

import java.util.List;
import java.util.stream.Collectors;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.misuse.Finding;
import org.hcaemu.trace.misuse.MisuseChecker;

/**
 * A {@link Testbed} with the hosts {@code alice} and {@code bob}, whose adapters are watched for misuse. It is what
 * {@link TestbedExtension} uses, and what a jqwik property opens for each try.
 */
public final class CheckedTestbed implements AutoCloseable {
    private final Testbed testbed;

    private final MisuseChecker checker;

    /** The seed decides the links' faults and the adapters' awkward modes. */
    public CheckedTestbed(long seed) {
        testbed = new Testbed(seed);
        checker = testbed.checkMisuse();
        testbed.addHost("alice");
        testbed.addHost("bob");
    }

    /** Hosts that are added to it are watched too. */
    public Testbed testbed() {
        return testbed;
    }

    /**
     * Lets the adapters do the work that has been posted, and closes the testbed.
     *
     * @throws AssertionError with each finding, if a misuse rule was broken
     */
    @Override
    public void close() {
        try (testbed) {
            testbed.runUntilIdle();
            checker.reportPending();
            List<Finding> findings = checker.findings();
            if (!findings.isEmpty()) {
                throw new AssertionError(findings.stream()
                        .map(finding -> finding.host() + ": " + finding.details())
                        .collect(Collectors.joining("\n  ", "an adapter was misused:\n  ", "")));
            }
        }
    }
}
