package org.hcaemu.device.engine;

import java.util.Arrays;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.bus.Steppable;

/** Runs the tasks that are awake, in the order in which they woke, and those whose alarm is due. */
public final class Scheduler implements Steppable {
    private static final int TASKS_PER_STEP = 16;

    private final NanoClock clock;
    private final Awkwardness awkward;
    private final AlarmHeap alarms = new AlarmHeap();
    private Task[] queue = new Task[16];
    private int head;
    private int tail;

    public Scheduler(NanoClock clock, Awkwardness awkward) {
        this.clock = clock;
        this.awkward = awkward;
    }

    /** Has the task run soon, once, however often it is woken until then. */
    public void wake(Task task) {
        task.awake = true;
        if (!task.queued) {
            task.queued = true;
            if (tail - head == queue.length) {
                grow();
            }
            queue[tail++ & (queue.length - 1)] = task;
        }
    }

    /** Runs the task at once. Only MMIO may ask for this, or a task that does nothing but give others their turns. */
    public void runNow(Task task) {
        task.awake = false;
        task.run();
    }

    /** Sets the task's alarm, in place of any that it had. */
    public void setAlarm(Task task, long nanos) {
        long deadline = clock.nanoTime() + nanos;
        alarms.set(task, deadline < 0 ? NEVER - 1 : deadline);
    }

    public void cancelAlarm(Task task) {
        if (task.hasAlarm()) {
            alarms.remove(task);
        }
    }

    /** The task will not run until it is woken or given an alarm again. */
    public void cancel(Task task) {
        task.awake = false;
        task.waits = false;
        cancelAlarm(task);
    }

    /** Cancels every task. */
    public void clear() {
        while (head != tail) {
            Task task = queue[head++ & (queue.length - 1)];
            task.awake = false;
            task.queued = false;
        }
        Arrays.fill(queue, null);
        alarms.clear();
    }

    /** Work that is already here goes before alarms: a late step must not time out what has been answered. */
    @Override
    public int doWork() {
        int done = 0;
        for (; done < TASKS_PER_STEP && head != tail; done++) {
            Task task = next();
            task.queued = false;
            if (task.awake) {
                runNow(task);
            }
        }
        if (!alarms.isEmpty()) {
            long now = clock.nanoTime();
            for (int i = 0; i < TASKS_PER_STEP && alarms.nextDeadline() <= now; i++, done++) {
                alarms.removeFirst().onAlarm();
            }
        }
        return done;
    }

    @Override
    public long nextDeadline() {
        return isIdle() ? alarms.nextDeadline() : clock.nanoTime();
    }

    /** Whether no task is awake. */
    public boolean isIdle() {
        return head == tail;
    }

    private Task next() {
        int mask = queue.length - 1;
        if (awkward.is(Awkwardness.INTERLEAVED_QPS)) {
            int other = (head + awkward.choose(tail - head)) & mask;
            Task chosen = queue[other];
            queue[other] = queue[head & mask];
            queue[head & mask] = chosen;
        }
        return queue[head++ & mask];
    }

    private void grow() {
        Task[] larger = new Task[queue.length * 2];
        for (int i = head; i != tail; i++) {
            larger[i & (larger.length - 1)] = queue[i & (queue.length - 1)];
        }
        queue = larger;
    }
}
