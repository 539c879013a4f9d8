package org.hcaemu.trace.misuse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.IntHashSet;
import org.hcaemu.trace.AdapterFaulted;

/** Keeps an adapter's injected faults from being blamed on its driver, and finds those that never strike. */
final class InjectedFaults {
    private final Witness witness;
    private final Map<Integer, String> idle = new LinkedHashMap<>();
    private final IntHashSet doomedQps = new IntHashSet();
    private boolean commandIsDoomed;

    InjectedFaults(Witness witness) {
        this.witness = witness;
    }

    void onFault(AdapterFaulted fault) {
        if (!fault.struck()) {
            idle.put(fault.id(), fault.fault());
            return;
        }
        idle.remove(fault.id());
        commandIsDoomed |= fault.kind() == AdapterFaulted.Kind.FAILED_COMMAND;
        if (fault.kind() == AdapterFaulted.Kind.FAILED_WQE) {
            doomedQps.add(fault.number());
        }
    }

    /** Whether the command that has just failed was made to. Ask once. */
    boolean explainsCommand() {
        boolean doomed = commandIsDoomed;
        commandIsDoomed = false;
        return doomed;
    }

    /** The same for a QP's error CQE. */
    boolean explainsSendError(int qpn) {
        return doomedQps.remove(qpn);
    }

    void reportPending() {
        for (String fault : idle.values()) {
            witness.report(
                    Rule.FAULT_NEVER_STRIKES, "fault '" + fault + "'", "the adapter never came to that", List.of());
        }
        idle.clear();
    }
}
