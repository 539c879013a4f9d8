package org.hcaemu.trace.misuse;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.hcaemu.bus.Memory;
import org.hcaemu.prm.Internal;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.IdleFault;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.trace.TraceListener;
import org.jspecify.annotations.Nullable;

/**
 * Applies every {@link Rule} to the adapters that it is told to watch, and emits each {@link Finding} on their trace.
 * Listeners that subscribed before it was made hear a finding after the event that caused it.
 */
public final class MisuseChecker implements AutoCloseable {
    /** Returns a finding as it should be told, or null if it is no mistake after all. */
    @Internal
    public interface Reviser {
        @Nullable
        Finding revise(Finding finding);
    }

    /** Past this many findings, those for further objects are counted under one finding for each rule and host. */
    public static final int FINDING_LIMIT = 1000;

    private static final Set<Topic> WATCHED = EnumSet.of(
            Topic.COMMAND,
            Topic.STATE,
            Topic.DOORBELL,
            Topic.WQE,
            Topic.PAYLOAD,
            Topic.CQE,
            Topic.INTERRUPT,
            Topic.FAULT);

    private final Map<String, AdapterWatch> adapters = new LinkedHashMap<>();
    private final List<ConnectionRules> hosts = new ArrayList<>();
    private final List<KnownKeys> keys = new ArrayList<>();
    private final Map<String, Supplier<List<IdleFault>>> links = new LinkedHashMap<>();
    private final TraceListener listener = this::onEvent;
    private final Trace trace;
    private final FindingLog log;

    public MisuseChecker(Trace trace) {
        this.trace = trace;
        log = new FindingLog(trace);
        trace.subscribe(WATCHED, listener);
    }

    /** Watches the adapter whose events have this source, from before its bring-up. Its driver takes turns with it. */
    public void watch(String source, Memory memory) {
        watch(source, memory, false);
    }

    /** As {@link #watch}, for a driver that runs beside the device and can be interrupted anywhere: a guest. */
    public void watchConcurrent(String source, Memory memory) {
        watch(source, memory, true);
    }

    private void watch(String source, Memory memory, boolean concurrent) {
        if (adapters.containsKey(source)) {
            throw new IllegalArgumentException(source + " is already watched");
        }
        adapters.put(
                source, new AdapterWatch(new Witness(source, memory, concurrent, log, trace::nanoTime), hosts, keys));
    }

    /** Watches the faults of the link whose events have this source, for those that never strike. */
    public void watchFaults(String source, Supplier<List<IdleFault>> idleFaults) {
        links.put(source, idleFaults);
    }

    /** Adds a finding that was made elsewhere, by one who sees more than the trace. */
    @Internal
    public void report(Finding finding) {
        log.add(finding, 0);
    }

    /** Shows each finding from now on to one who knows more about its object, before it counts. */
    @Internal
    public void reviseWith(Reviser reviser) {
        log.reviseWith(reviser);
    }

    /** Makes these rules find nothing from now on, where their mistakes are known to be harmless. */
    public MisuseChecker allow(Rule... rules) {
        log.allow(List.of(rules));
        return this;
    }

    private void onEvent(long time, String source, Event event) {
        AdapterWatch adapter = adapters.get(source);
        if (adapter != null) {
            adapter.onEvent(event);
        }
    }

    /** Reports the mistakes that show only when nothing more will happen. Call it when a run ends or stalls. */
    public void reportPending() {
        adapters.values().forEach(AdapterWatch::reportPending);
        links.forEach((source, faults) -> {
            for (IdleFault idle : faults.get()) {
                String object = "fault '" + idle.fault() + "'";
                log.addOnce(new Finding(Rule.FAULT_NEVER_STRIKES, source, object, idle.reason(), List.of()));
            }
        });
    }

    /** The findings so far, in order. */
    public List<Finding> findings() {
        return log.findings();
    }

    /** How often the mistake of one of the {@link #findings} has been made. */
    public long count(Finding finding) {
        return log.count(finding);
    }

    /** Stops watching. The findings stay. */
    @Override
    public void close() {
        trace.unsubscribe(listener);
    }
}
