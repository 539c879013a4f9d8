package org.hcaemu.device.management;

import java.util.concurrent.TimeUnit;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.port.Registers;
import org.hcaemu.prm.register.Mlcr;
import org.hcaemu.prm.register.RegisterId;
import org.hcaemu.trace.BeaconChanged;
import org.hcaemu.trace.Topic;

/** MLCR: the port's light, which the trace shows. */
final class Beacon {
    private final Engine engine;
    private int seconds;
    private long since;

    Beacon(Engine engine) {
        this.engine = engine;
    }

    void addTo(Registers registers) {
        registers.add(RegisterId.MLCR, Mlcr::new, this::access);
    }

    private void access(Mlcr register, boolean write) {
        Registers.requirePort(register.localPort());
        if (write) {
            seconds = register.beaconDuration();
            since = engine.clock().nanoTime();
            if (engine.trace().wants(Topic.STATE)) {
                engine.trace().emit(new BeaconChanged(seconds));
            }
        }
        long passed = seconds == BeaconChanged.ENDLESS
                ? 0
                : TimeUnit.NANOSECONDS.toSeconds(engine.clock().nanoTime() - since);
        register.beaconDuration(seconds).beaconRemain((int) Math.max(0, seconds - passed));
    }
}
