package org.hcaemu.testbed;

import java.util.Arrays;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.Steppable;
import org.hcaemu.bus.VirtualClock;

/**
 * Steps the machines that are awake, in turn, and moves the clock when none is. A machine that has no work sleeps, and
 * costs nothing until input or its timer wakes it. An interrupt handler may wait, and so call in again.
 */
final class HostScheduler {
    private final VirtualClock clock;
    private final Steppable fabric;
    private Machine[] machines = new Machine[2];
    private int count;

    /** The numbers of the machines that are awake, as a ring with room for all. */
    private int[] awake = new int[machines.length];

    private int head;
    private int tail;
    private long rounds;

    /** No sleeping machine's timer is earlier than this. It may be one that has since been cancelled. */
    private long earliest = Steppable.NEVER;

    HostScheduler(VirtualClock clock, Steppable fabric) {
        this.clock = clock;
        this.fabric = fabric;
    }

    VirtualClock clock() {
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
    }

    void wake(Machine machine) {
        if (!machine.awake) {
            machine.awake = true;
            awake[tail++ & (awake.length - 1)] = machine.number;
        }
    }

    /** As {@link #advance}, after waking every machine. */
    boolean advanceAll(long deadline) {
        for (int i = 0; i < count; i++) {
            wake(machines[i]);
        }
        return advance(deadline);
    }

    /** Keeps the contract of {@link Bus#advance}. A machine has one turn in a round, even if it wakes during it. */
    boolean advance(long deadline) {
        long round = ++rounds;
        int work = fabric.doWork();
        while (head != tail) {
            Machine machine = machines[awake[head & (awake.length - 1)]];
            if (machine.lastRound >= round) {
                return true;
            }
            head++;
            machine.lastRound = round;
            work += step(machine);
        }
        return work > 0 || passTime(deadline);
    }

    private int step(Machine machine) {
        machine.awake = false;
        int work = machine.adapter().doWork();
        machine.wakeAt = machine.adapter().nextDeadline();
        if (machine.wakeAt <= clock.nanoTime()) {
            wake(machine);
        } else {
            earliest = Math.min(earliest, machine.wakeAt);
        }
        return work + machine.handleInterrupts();
    }

    private boolean passTime(long deadline) {
        long next = fabric.nextDeadline();
        if (earliest <= Math.min(next, deadline)) {
            earliest = Steppable.NEVER;
            for (int i = 0; i < count; i++) {
                earliest = Math.min(earliest, machines[i].wakeAt);
            }
            next = Math.min(next, earliest);
        }
        if (next > deadline || next == Steppable.NEVER) {
            if (deadline != Steppable.NEVER) {
                clock.advanceTo(deadline);
            }
            return false;
        }
        clock.advanceTo(next);
        for (int i = 0; earliest <= next && i < count; i++) {
            if (machines[i].wakeAt <= next) {
                wake(machines[i]);
            }
        }
        return true;
    }
}
