package org.hcaemu.device.transport;

import java.util.List;
import org.hcaemu.device.command.ObjectTable;

/** A DC target as it is seen from outside the bus. */
public record DctProbe(int number, int state, int connections) {
    static List<DctProbe> of(ObjectTable<Dct> targets) {
        return targets.all().stream()
                .map(dct -> new DctProbe(dct.number(), dct.context.state(), dct.connectionCount()))
                .toList();
    }
}
