package org.hcaemu.trace.misuse;

import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hcaemu.trace.Trace;

/** Keeps the first finding for each rule and object, and counts the rest. */
final class FindingLog {
    private record Key(Rule rule, String host, String object, int epoch) {}

    private final Map<Key, Finding> firsts = new LinkedHashMap<>();
    private final IdentityHashMap<Finding, Long> counts = new IdentityHashMap<>();
    private final Set<Rule> allowed = EnumSet.noneOf(Rule.class);
    private final Trace trace;
    private MisuseChecker.Reviser reviser = finding -> finding;

    FindingLog(Trace trace) {
        this.trace = trace;
    }

    /** Adds a finding. Objects of different epochs are different, whatever their names. */
    void add(Finding raw, int epoch) {
        Finding found = allowed.contains(raw.rule()) ? null : reviser.revise(raw);
        if (found == null) {
            return;
        }
        Key key = new Key(found.rule(), found.host(), found.object(), epoch);
        Finding finding = found;
        if (firsts.size() >= MisuseChecker.FINDING_LIMIT && !firsts.containsKey(key)) {
            key = new Key(found.rule(), found.host(), "further objects", 0);
            String seen = "the first is " + found.object() + ": " + found.seen();
            finding = new Finding(found.rule(), found.host(), key.object(), seen, found.parts());
        }
        Finding first = firsts.putIfAbsent(key, finding);
        counts.merge(first == null ? finding : first, 1L, Long::sum);
        if (first == null) {
            trace.from(finding.host()).emit(finding);
        }
    }

    /** Adds a finding about something that stays so, however often it is looked at. */
    void addOnce(Finding found) {
        if (!firsts.containsKey(new Key(found.rule(), found.host(), found.object(), 0))) {
            add(found, 0);
        }
    }

    void reviseWith(MisuseChecker.Reviser newReviser) {
        reviser = newReviser;
    }

    void allow(List<Rule> rules) {
        allowed.addAll(rules);
    }

    List<Finding> findings() {
        return List.copyOf(firsts.values());
    }

    long count(Finding finding) {
        return counts.getOrDefault(finding, 0L);
    }
}
