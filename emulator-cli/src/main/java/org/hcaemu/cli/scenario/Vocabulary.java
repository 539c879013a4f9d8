package org.hcaemu.cli.scenario;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.jspecify.annotations.Nullable;

/** The steps and the kinds of declaration that a scenario may use. */
public final class Vocabulary {
    private record Entry(Signature signature, Family family) {}

    private final Map<String, Entry> steps = new LinkedHashMap<>();
    private final List<Kind<?>> kinds = new ArrayList<>();

    public Vocabulary(List<Family> families) {
        for (Family family : families) {
            kinds.addAll(family.kinds());
            for (String line : family.signatures()) {
                Signature signature = Signature.of(line);
                if (steps.put(signature.name(), new Entry(signature, family)) != null) {
                    throw new IllegalStateException("two families have the step " + signature.name());
                }
            }
        }
    }

    public List<Kind<?>> kinds() {
        return Collections.unmodifiableList(kinds);
    }

    /** The keys of a host's declaration. */
    public Signature host() {
        List<String> keys = new ArrayList<>(List.of("driver", "command_events", "pkeys", "mac"));
        for (Kind<?> kind : kinds) {
            keys.add(kind.section());
        }
        return new Signature("host", keys);
    }

    public List<Signature> steps() {
        return steps.values().stream().map(Entry::signature).toList();
    }

    @Nullable
    Kind<?> kindNamed(String name) {
        for (Kind<?> kind : kinds) {
            if (kind.name().equals(name)) {
                return kind;
            }
        }
        return null;
    }

    Runnable check(YamlNode name, YamlNode keys, Scope scope) {
        Entry entry = Objects.requireNonNull(steps.get(name.choice("step", steps.keySet())));
        return entry.family().check(entry.signature().read(keys), scope);
    }
}
