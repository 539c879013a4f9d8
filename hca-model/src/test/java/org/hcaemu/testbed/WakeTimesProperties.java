package org.hcaemu.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.hcaemu.bus.Steppable;

class WakeTimesProperties {
    @Property(tries = 50, seed = "1")
    void timersComeUpByTimeAndThenByNumber(@ForAll @IntRange(min = 1, max = 40) int count, @ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        WakeTimes heap = new WakeTimes();
        List<WakeTimes.Timer> timers = new ArrayList<>();
        List<Long> times = new ArrayList<>();
        for (int step = 0; step < 500; step++) {
            if (timers.size() < count) {
                timers.add(new WakeTimes.Timer());
                times.add(Steppable.NEVER);
                heap.add(timers.get(step), step);
            }
            int number = random.nextInt(timers.size());
            times.set(number, random.nextInt(4) == 0 ? Steppable.NEVER : random.nextLong(50));
            heap.set(timers.get(number), times.get(number));

            long limit = random.nextLong(20);
            long earliest = Collections.min(times);
            assertThat(heap.earliestBy(limit)).isEqualTo(earliest <= limit ? earliest : Steppable.NEVER);
            if (earliest <= limit) {
                assertThat(heap.takeEarliest()).isEqualTo(times.indexOf(earliest));
                times.set(times.indexOf(earliest), Steppable.NEVER);
            }
        }
    }
}
