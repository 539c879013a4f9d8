package org.hcaemu.device.engine;

import java.util.Arrays;
import org.hcaemu.bus.Steppable;

/** A binary heap of tasks by deadline, then by the order of setting. Each task knows its place, to leave quickly. */
final class AlarmHeap {
    private Task[] heap = new Task[8];
    private int size;
    private long nextOrder;

    boolean isEmpty() {
        return size == 0;
    }

    long nextDeadline() {
        return size == 0 ? Steppable.NEVER : heap[0].deadline;
    }

    void set(Task task, long deadline) {
        task.deadline = deadline;
        task.order = nextOrder++;
        if (!task.hasAlarm()) {
            if (size == heap.length) {
                heap = Arrays.copyOf(heap, size * 2);
            }
            task.heapIndex = size++;
        }
        settle(task, task.heapIndex);
    }

    Task removeFirst() {
        Task first = heap[0];
        remove(first);
        return first;
    }

    void remove(Task task) {
        int index = task.heapIndex;
        task.heapIndex = Task.NO_ALARM;
        if (index != --size) {
            settle(heap[size], index);
        }
    }

    void clear() {
        while (size > 0) {
            heap[--size].heapIndex = Task.NO_ALARM;
        }
        Arrays.fill(heap, null);
    }

    /** Puts a task in the hole at an index, moving the hole up or down until the order holds. */
    private void settle(Task task, int hole) {
        int index = hole;
        while (index > 0 && before(task, heap[(index - 1) / 2])) {
            place(heap[(index - 1) / 2], index);
            index = (index - 1) / 2;
        }
        for (int child = 2 * index + 1; child < size; child = 2 * index + 1) {
            if (child + 1 < size && before(heap[child + 1], heap[child])) {
                child++;
            }
            if (!before(heap[child], task)) {
                break;
            }
            place(heap[child], index);
            index = child;
        }
        place(task, index);
    }

    private void place(Task task, int index) {
        heap[index] = task;
        task.heapIndex = index;
    }

    private static boolean before(Task a, Task b) {
        return a.deadline < b.deadline || (a.deadline == b.deadline && a.order < b.order);
    }
}
