package org.hcaemu.exec.cm;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.bus.Steppable;

/** Things to do later, at most one for each owner. */
final class Alarms {
    private record Alarm(long time, Runnable action) {}

    private final NanoClock clock;
    private final Map<Object, Alarm> alarms = new LinkedHashMap<>();
    /** No alarm is earlier than this. It may be one that has been cancelled. */
    private long earliest = Steppable.NEVER;

    Alarms(NanoClock clock) {
        this.clock = clock;
    }

    void set(Object owner, long delay, Runnable action) {
        long time = clock.nanoTime() + delay;
        alarms.put(owner, new Alarm(time, action));
        earliest = Math.min(earliest, time);
    }

    void cancel(Object owner) {
        alarms.remove(owner);
    }

    long nextDeadline() {
        return earliest;
    }

    int doWork() {
        if (earliest == Steppable.NEVER || clock.nanoTime() < earliest) {
            return 0;
        }
        long now = clock.nanoTime();
        earliest = Steppable.NEVER;
        for (Object owner : List.copyOf(alarms.keySet())) {
            Alarm alarm = alarms.get(owner);
            if (alarm != null && alarm.time() <= now) {
                alarms.remove(owner);
                alarm.action().run();
            } else if (alarm != null) {
                earliest = Math.min(earliest, alarm.time());
            }
        }
        return 1;
    }
}
