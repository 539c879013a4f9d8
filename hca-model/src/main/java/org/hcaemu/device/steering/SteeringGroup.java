package org.hcaemu.device.steering;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.prm.steering.MatchParameters;
import org.jspecify.annotations.Nullable;

/** A range of a table's entries that share a mask. However many there are, a frame's takes one hash look-up. */
final class SteeringGroup<D extends DeviceObject> extends DeviceObject {
    final SteeringTable<D> table;
    final int start;
    final int end;
    final MatchMask mask;

    private final MatchKey probe;

    /** Entries with the same value, lowest index first. */
    private final Map<MatchKey, PriorityQueue<SteeringEntry<D>>> entries = new HashMap<>();

    SteeringGroup(SteeringTable<D> table, int start, int end, MatchMask mask) {
        this.table = table;
        this.start = start;
        this.end = end;
        this.mask = mask;
        probe = mask.newKey();
    }

    @Nullable
    SteeringEntry<D> find(MatchParameters fields) {
        PriorityQueue<SteeringEntry<D>> same = entries.isEmpty() ? null : entries.get(mask.apply(fields, probe));
        return same == null ? null : same.peek();
    }

    void add(SteeringEntry<D> entry) {
        entries.computeIfAbsent(entry.key, key -> new PriorityQueue<>(1, Comparator.comparingInt(e -> e.index)))
                .add(entry);
        table.entries.put(entry.index, entry);
    }

    void remove(SteeringEntry<D> entry) {
        entries.computeIfPresent(entry.key, (key, same) -> same.remove(entry) && same.isEmpty() ? null : same);
        table.entries.remove(entry.index);
    }
}
