package org.hcaemu.cli.scenario;

import org.hcaemu.testbed.Host;
import org.hcaemu.trace.misuse.Finding;

/** Whoever runs a scenario, as the scenario sees them. */
public interface RunObserver {
    /** A host has been added. Its driver has not started yet. */
    void onHost(Host host);

    /** Called every now and then while the run lasts. */
    void onProgress();

    /** Whether the misuse rules watch the run. */
    boolean checksMisuse();

    /** The scenario made this mistake on purpose. */
    void excuse(Finding finding);
}
