package org.hcaemu.host.verbs;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.hcaemu.host.SpinGuard;
import org.hcaemu.prm.Internal;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;

/** The hosts of one process, which hears of their adapters' refusals so that a driver can say why a call failed. */
@Internal
public final class Neighbourhood {
    private final Map<String, Neighbour> byName = new HashMap<>();
    private final Map<Long, Neighbour> byAddress = new LinkedHashMap<>();
    private final LongSupplier turns;

    /** {@code turns} changes whenever the hosts run, which they do only while one of them waits. */
    public Neighbourhood(Trace trace, LongSupplier turns) {
        this.turns = turns;
        trace.subscribe(Set.of(Topic.FAULT, Topic.STATE), (time, source, event) -> {
            Neighbour host = byName.get(source);
            if (host != null) {
                host.incidents().note(event);
            }
        });
    }

    /** Adds the host whose events have this source. */
    public Neighbour add(String name, long address) {
        Neighbour host = new Neighbour(name, byAddress, new SpinGuard(turns));
        byName.put(name, host);
        byAddress.put(address, host);
        return host;
    }
}
