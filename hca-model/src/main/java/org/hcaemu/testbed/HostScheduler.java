package org.hcaemu.testbed;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.Steppable;
import org.hcaemu.bus.VirtualClock;
import org.jspecify.annotations.Nullable;

/**
 * Steps the machines that are awake, in turn, and moves the clock when none is. A machine that has no work sleeps, and
 * costs nothing until input or its timer wakes it. An interrupt handler may wait, and so call in again.
 */
final class HostScheduler {
    private final VirtualClock clock;
    private final Steppable fabric;
    private final List<Machine> machines = new ArrayList<>();
    private @Nullable Machine first;
    private @Nullable Machine last;
    private int awake;

    /** No sleeping machine's timer is earlier than this. It may be one that has since been cancelled. */
    private long earliest = Steppable.NEVER;

    HostScheduler(VirtualClock clock, Steppable fabric) {
        this.clock = clock;
        this.fabric = fabric;
    }

    VirtualClock clock() {
        return clock;
    }

    void add(Machine machine) {
        machines.add(machine);
    }

    void wake(Machine machine) {
        if (machine.awake) {
            return;
        }
        machine.awake = true;
        awake++;
        if (last == null) {
            first = machine;
        } else {
            last.nextAwake = machine;
        }
        last = machine;
    }

    /** As {@link #advance}, after waking every machine. */
    boolean advanceAll(long deadline) {
        machines.forEach(this::wake);
        return advance(deadline);
    }

    /** Keeps the contract of {@link Bus#advance}. */
    boolean advance(long deadline) {
        int work = fabric.doWork();
        for (int turns = awake; turns > 0 && first != null; turns--) {
            work += step(first);
        }
        return work > 0 || awake > 0 || passTime(deadline);
    }

    private int step(Machine machine) {
        first = machine.nextAwake;
        if (first == null) {
            last = null;
        }
        machine.nextAwake = null;
        machine.awake = false;
        awake--;
        int work = machine.adapter().doWork();
        if (work > 0) {
            wake(machine);
        } else {
            machine.wakeAt = machine.adapter().nextDeadline();
            earliest = Math.min(earliest, machine.wakeAt);
        }
        return work + machine.handleInterrupts();
    }

    private boolean passTime(long deadline) {
        long next = fabric.nextDeadline();
        if (earliest <= Math.min(next, deadline)) {
            earliest = Steppable.NEVER;
            for (int i = 0; i < machines.size(); i++) {
                earliest = Math.min(earliest, machines.get(i).wakeAt);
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
        for (int i = 0; earliest <= next && i < machines.size(); i++) {
            if (machines.get(i).wakeAt <= next) {
                wake(machines.get(i));
            }
        }
        return true;
    }
}
