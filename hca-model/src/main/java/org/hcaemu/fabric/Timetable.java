package org.hcaemu.fabric;

import java.util.PriorityQueue;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.bus.Steppable;
import org.jspecify.annotations.Nullable;

/** What the fabric must do later, by time, and in the order of asking where times are equal. */
final class Timetable implements Steppable {
    private static final int ENTRIES_PER_STEP = 256;

    /** Something to do at a time. It may be added again once it runs. */
    abstract static class Entry implements Comparable<Entry> {
        private long due;
        private long sequence;

        abstract void run();

        @Override
        public final int compareTo(Entry other) {
            return due != other.due ? Long.compare(due, other.due) : Long.compare(sequence, other.sequence);
        }
    }

    /** By how much its runner may be late, which links then make up for. */
    final long lateness;

    private final PriorityQueue<Entry> entries = new PriorityQueue<>();

    /** When the actions of {@link #after} are due. */
    private final PriorityQueue<Long> actions = new PriorityQueue<>();

    private final NanoClock clock;
    private long sequence;
    private long horizon;
    private @Nullable Entry running;

    Timetable(NanoClock clock, long lateness) {
        this.lateness = lateness;
        this.clock = clock;
    }

    long now() {
        return clock.nanoTime();
    }

    /** The entry that is running, or was last. */
    @Nullable
    Entry running() {
        return running;
    }

    void add(long due, Entry entry) {
        entry.due = due;
        entry.sequence = sequence++;
        entries.add(entry);
    }

    void after(long nanos, Runnable action) {
        long due = now() + nanos;
        actions.add(due);
        add(due, new Entry() {
            @Override
            void run() {
                actions.remove();
                action.run();
            }
        });
    }

    void horizon(long time) {
        horizon = time;
    }

    /** For how long from now neither an action nor whoever runs the fabric is due to change anything. */
    long undisturbedFor() {
        Long action = actions.peek();
        return (action == null ? horizon : Math.min(action, horizon)) - now();
    }

    @Override
    public int doWork() {
        int done = 0;
        while (!entries.isEmpty() && done < ENTRIES_PER_STEP && nextDeadline() <= now()) {
            running = entries.remove();
            running.run();
            done++;
        }
        return done;
    }

    @Override
    public long nextDeadline() {
        Entry first = entries.peek();
        return first == null ? NEVER : first.due;
    }
}
