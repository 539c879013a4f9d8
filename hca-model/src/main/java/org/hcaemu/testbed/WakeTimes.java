package org.hcaemu.testbed;

import java.util.Arrays;
import org.hcaemu.bus.Steppable;

/**
 * A timer for each machine, in a heap by time and then by the machine's number. A timer that is put off keeps its place
 * until that comes up. Each message sets a retry timer and cancels it, and so costs the heap nothing.
 */
final class WakeTimes {
    static final class Timer {
        private int number;
        private int index;
        private long time = Steppable.NEVER;

        /** The time that its place in the heap stands for, which is never the later one. */
        private long filedAt = Steppable.NEVER;

        private boolean isBefore(Timer other) {
            return filedAt < other.filedAt || (filedAt == other.filedAt && number < other.number);
        }
    }

    private Timer[] heap = new Timer[2];
    private int size;

    /** The {@code filedAt} of the heap's root. */
    private long firstFiled = Steppable.NEVER;

    /** Takes a timer that is not set, with a higher number than all before. */
    void add(Timer timer, int number) {
        if (size == heap.length) {
            heap = Arrays.copyOf(heap, 2 * size);
        }
        timer.number = number;
        place(timer, size++);
    }

    void set(Timer timer, long time) {
        timer.time = time;
        if (time < timer.filedAt) {
            refile(timer);
        }
    }

    /** The time of the earliest timer, or {@link Steppable#NEVER} if that is after the limit. */
    long earliestBy(long limit) {
        while (firstFiled <= limit && firstFiled != Steppable.NEVER) {
            if (heap[0].time == firstFiled) {
                return firstFiled;
            }
            refile(heap[0]);
        }
        return Steppable.NEVER;
    }

    /** Cancels the timer that {@link #earliestBy} has just found, and returns its number. */
    int takeEarliest() {
        heap[0].time = Steppable.NEVER;
        return heap[0].number;
    }

    private void refile(Timer timer) {
        timer.filedAt = timer.time;
        int index = timer.index;
        while (index > 0 && timer.isBefore(heap[(index - 1) / 2])) {
            place(heap[(index - 1) / 2], index);
            index = (index - 1) / 2;
        }
        for (int child = 2 * index + 1; child < size; child = 2 * index + 1) {
            if (child + 1 < size && heap[child + 1].isBefore(heap[child])) {
                child++;
            }
            if (!heap[child].isBefore(timer)) {
                break;
            }
            place(heap[child], index);
            index = child;
        }
        place(timer, index);
        firstFiled = heap[0].filedAt;
    }

    private void place(Timer timer, int index) {
        heap[index] = timer;
        timer.index = index;
    }
}
