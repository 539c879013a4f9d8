package org.hcaemu.device.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.hcaemu.bus.VirtualClock;

class SchedulerProperties {
    private final VirtualClock clock = new VirtualClock();
    private final Scheduler scheduler = new Scheduler(clock, new Awkwardness(0, 0));
    private final List<Integer> ran = new ArrayList<>();

    private List<Task> tasks(int count) {
        return IntStream.range(0, count)
                .<Task>mapToObj(i -> new Task() {
                    @Override
                    protected void run() {
                        ran.add(i);
                    }
                })
                .toList();
    }

    private void runUntilIdle() {
        int work = scheduler.doWork();
        while (work > 0) {
            work = scheduler.doWork();
        }
    }

    @Property(tries = 50, seed = "1")
    void alarmsRingByDeadlineAndThenInTheOrderOfSetting(@ForAll long seed) {
        ran.clear();
        Random random = new Random(seed);
        List<Task> tasks = tasks(40);
        Map<Integer, Integer> delays = new LinkedHashMap<>();
        for (int step = 0; step < 150; step++) {
            int task = random.nextInt(tasks.size());
            delays.remove(task);
            if (random.nextInt(3) == 0) {
                scheduler.cancelAlarm(tasks.get(task));
            } else {
                delays.put(task, 1 + random.nextInt(20));
                scheduler.setAlarm(tasks.get(task), delays.get(task));
            }
        }
        assertThat(scheduler.doWork()).isZero();
        assertThat(scheduler.nextDeadline()).isEqualTo(clock.nanoTime() + Collections.min(delays.values()));
        clock.advanceTo(clock.nanoTime() + 20);
        runUntilIdle();
        assertThat(ran)
                .isEqualTo(delays.keySet().stream()
                        .sorted(Comparator.comparing(delays::get))
                        .toList());
    }

    @Example
    void aTaskRunsOnceInTheOrderOfWakingUnlessItIsCancelled() {
        List<Task> tasks = tasks(40);
        tasks.forEach(scheduler::wake);
        tasks.forEach(scheduler::wake);
        scheduler.cancel(tasks.get(0));
        runUntilIdle();
        assertThat(ran).isEqualTo(IntStream.range(1, 40).boxed().toList());
    }
}
