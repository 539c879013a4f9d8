package org.hcaemu.device.steering;

import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.prm.steering.MatchParameters;
import org.jspecify.annotations.Nullable;

/** Groups in the order of their indexes. The first entry that matches a frame decides. */
final class SteeringTable<D extends DeviceObject> extends DeviceObject {
    final int type;
    final int level;
    final int logSize;
    final List<SteeringGroup<D>> groups = new ArrayList<>();
    final Int2ObjectHashMap<SteeringEntry<D>> entries = new Int2ObjectHashMap<>();

    @Nullable
    SteeringTable<D> onMiss;

    SteeringTable(int type, int level, int logSize) {
        this.type = type;
        this.level = level;
        this.logSize = logSize;
    }

    @Nullable
    SteeringEntry<D> find(MatchParameters fields) {
        for (int i = 0; i < groups.size(); i++) {
            SteeringEntry<D> entry = groups.get(i).find(fields);
            if (entry != null) {
                return entry;
            }
        }
        return null;
    }

    /** Refuses a table that frames can't go to from this one. Levels only rise, so no frame goes round in circles. */
    SteeringTable<D> requireLeadsTo(SteeringTable<D> next) {
        if (next.type != type) {
            throw CommandFailure.badParameter("flow table 0x%x is of another table_type", next.number());
        }
        if (next.level <= level) {
            throw CommandFailure.badParameter(
                    "flow table 0x%x has level %d, which is not above level %d", next.number(), next.level, level);
        }
        return next;
    }

    void missTo(@Nullable SteeringTable<D> next) {
        if (onMiss != null) {
            onMiss.release();
        }
        onMiss = next;
        if (next != null) {
            next.retain();
        }
    }
}
