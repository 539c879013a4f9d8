package org.hcaemu.testbed;

import java.util.Arrays;
import java.util.function.LongConsumer;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.Steppable;
import org.hcaemu.fabric.Fabric;

/**
 * Steps the machines that are awake, in turn, and lets time pass when none is. A machine that has no work sleeps, and
 * costs nothing until input or its timer wakes it. An interrupt handler may wait, and so call in again.
 */
final class HostScheduler {
    private final NanoClock clock;
    private final LongConsumer passTimeTo;
    private final Fabric fabric;
    private final WakeTimes wakeTimes = new WakeTimes();
    private Machine[] machines = new Machine[2];
    private int count;

    /** The numbers of the machines that are awake, as a ring with room for all. */
    private int[] awake = new int[machines.length];

    private int head;
    private int tail;
    private long rounds;

    HostScheduler(NanoClock clock, LongConsumer passTimeTo, Fabric fabric) {
        this.clock = clock;
        this.passTimeTo = passTimeTo;
        this.fabric = fabric;
    }

    NanoClock clock() {
        return clock;
    }

    /** How often the machines have been given their turns. */
    long rounds() {
        return rounds;
    }

    void add(Machine machine) {
        if (count == machines.length) {
            int[] larger = new int[2 * count];
            for (int i = head; i != tail; i++) {
                larger[i & (larger.length - 1)] = awake[i & (awake.length - 1)];
            }
            awake = larger;
            machines = Arrays.copyOf(machines, larger.length);
        }
        machine.number = count;
        machines[count++] = machine;
        wakeTimes.add(machine.timer, machine.number);
    }

    void wake(Machine machine) {
        if (!machine.awake) {
            machine.awake = true;
            awake[tail++ & (awake.length - 1)] = machine.number;
        }
    }

    void wakeAll() {
        for (int i = 0; i < count; i++) {
            wake(machines[i]);
        }
    }

    /** Keeps the contract of {@link Bus#advance}. */
    boolean advance(long deadline) {
        fabric.horizon(deadline);
        int work = round();
        fabric.horizon(0);
        return work > 0 || head != tail || passTime(deadline);
    }

    /** Returns the work done. A machine has one turn in a round, even if it wakes during it. */
    int round() {
        long round = ++rounds;
        wakeThoseDue();
        int work = fabric.doWork();
        while (head != tail) {
            Machine machine = machines[awake[head & (awake.length - 1)]];
            if (machine.lastRound >= round) {
                break;
            }
            head++;
            machine.lastRound = round;
            work += step(machine);
        }
        return work;
    }

    long nextDeadline() {
        return head != tail ? clock.nanoTime() : Math.min(fabric.nextDeadline(), wakeTimes.earliestBy(Steppable.NEVER));
    }

    void skipTo(long time) {
        passTimeTo.accept(time);
        wakeThoseDue();
    }

    private int step(Machine machine) {
        machine.awake = false;
        int work = machine.adapter().doWork();
        long next = machine.adapter().nextDeadline();
        if (next <= clock.nanoTime()) {
            wake(machine);
        } else {
            wakeTimes.set(machine.timer, next);
        }
        return work + machine.handleInterrupts();
    }

    private boolean passTime(long deadline) {
        long next = fabric.nextDeadline();
        next = Math.min(next, wakeTimes.earliestBy(Math.min(next, deadline)));
        long end = Math.min(next, deadline);
        if (end == Steppable.NEVER) {
            return false;
        }
        skipTo(end);
        return next <= deadline;
    }

    private void wakeThoseDue() {
        long now = clock.nanoTime();
        while (wakeTimes.earliestBy(now) != Steppable.NEVER) {
            wake(machines[wakeTimes.takeEarliest()]);
        }
    }
}
