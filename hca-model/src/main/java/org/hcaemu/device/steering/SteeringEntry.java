package org.hcaemu.device.steering;

import java.util.List;
import org.hcaemu.device.command.DeviceObject;
import org.jspecify.annotations.Nullable;

/**
 * What to do with the frames that have one value under a group's mask.
 *
 * @param <D> a TIR
 */
final class SteeringEntry<D extends DeviceObject> extends DeviceObject {
    final SteeringGroup<D> group;
    final int index;
    final MatchKey key;

    int action;
    int flowTag;
    List<D> tirs = List.of();

    @Nullable
    SteeringTable<D> nextTable;

    List<SteeringCounter> counters = List.of();

    SteeringEntry(SteeringGroup<D> group, int index, MatchKey key) {
        this.group = group;
        this.index = index;
        this.key = key;
    }

    boolean does(int flowAction) {
        return (action & flowAction) != 0;
    }
}
