package org.hcaemu.fabric;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.trace.IdleFault;

/** The faults of one link that have yet to strike, including those that were removed before they could. */
final class IdleFaults {
    private final List<Saboteur> injected = new ArrayList<>();
    private int sweepAt = 1;

    Saboteur add(Saboteur saboteur) {
        if (injected.size() >= sweepAt) {
            injected.removeIf(earlier -> !earlier.isIdle());
            sweepAt = 2 * injected.size() + 1;
        }
        injected.add(saboteur);
        return saboteur;
    }

    List<IdleFault> explain(String host) {
        return injected.stream()
                .filter(Saboteur::isIdle)
                .map(saboteur -> saboteur.explain(host))
                .toList();
    }
}
