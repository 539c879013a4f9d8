package org.hcaemu.cli.scenario;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.hcaemu.cli.scenario.steps.Buffers;
import org.hcaemu.cli.scenario.steps.BusSteps;
import org.hcaemu.cli.scenario.steps.CommandSteps;
import org.hcaemu.cli.scenario.steps.CompletionQueues;
import org.hcaemu.cli.scenario.steps.Connections;
import org.hcaemu.cli.scenario.steps.ControlSteps;
import org.hcaemu.cli.scenario.steps.Doorbells;
import org.hcaemu.cli.scenario.steps.EventSteps;
import org.hcaemu.cli.scenario.steps.Flows;
import org.hcaemu.cli.scenario.steps.FrameSteps;
import org.hcaemu.cli.scenario.steps.LinkSteps;
import org.hcaemu.cli.scenario.steps.MemoryKeys;
import org.hcaemu.cli.scenario.steps.MemorySteps;
import org.hcaemu.cli.scenario.steps.Messages;
import org.hcaemu.cli.scenario.steps.ObjectSteps;
import org.hcaemu.cli.scenario.steps.Pools;
import org.hcaemu.cli.scenario.steps.Posts;
import org.hcaemu.cli.scenario.steps.QueuePairs;
import org.hcaemu.cli.scenario.steps.RawQueueSteps;
import org.hcaemu.cli.scenario.steps.RawQueues;
import org.hcaemu.cli.scenario.steps.SharedQueues;
import org.hcaemu.cli.scenario.steps.Tags;
import org.hcaemu.cli.scenario.steps.Tirs;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.jspecify.annotations.Nullable;

/** Every step and every kind of declaration. Released scenarios use these words, so words are only ever added. */
public final class Vocabulary {
    private static final List<Family> FAMILIES = List.of(
            new ControlSteps(),
            new Buffers(),
            new MemoryKeys(),
            new Pools(),
            new CompletionQueues(),
            new SharedQueues(),
            new QueuePairs(),
            new Connections(),
            new Posts(),
            new Doorbells(),
            new EventSteps(),
            new ObjectSteps(),
            new MemorySteps(),
            new Tags(),
            new Messages(),
            new RawQueues(),
            new RawQueueSteps(),
            new Tirs(),
            new Flows(),
            new LinkSteps(),
            new CommandSteps(),
            new BusSteps(),
            new FrameSteps());

    private record Entry(Signature signature, Family family) {}

    private static final Map<String, Entry> STEPS = new LinkedHashMap<>();
    private static final List<Kind<?>> KINDS = new ArrayList<>();

    static {
        for (Family family : FAMILIES) {
            KINDS.addAll(family.kinds());
            for (String line : family.signatures()) {
                Signature signature = Signature.of(line);
                if (STEPS.put(signature.name(), new Entry(signature, family)) != null) {
                    throw new IllegalStateException("two families have the step " + signature.name());
                }
            }
        }
    }

    private Vocabulary() {}

    public static List<Kind<?>> kinds() {
        return Collections.unmodifiableList(KINDS);
    }

    public static List<Signature> steps() {
        return STEPS.values().stream().map(Entry::signature).toList();
    }

    static @Nullable Kind<?> kindNamed(String name) {
        for (Kind<?> kind : KINDS) {
            if (kind.name().equals(name)) {
                return kind;
            }
        }
        return null;
    }

    static Runnable check(YamlNode name, YamlNode keys, Scope scope) {
        Entry entry = Objects.requireNonNull(STEPS.get(name.choice("step", STEPS.keySet())));
        return entry.family().check(entry.signature().read(keys), scope);
    }
}
