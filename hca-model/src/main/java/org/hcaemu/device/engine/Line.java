package org.hcaemu.device.engine;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Tasks that wait their turn for something. A task stands in one line at most, and leaves it if it is cancelled. */
public final class Line {
    private final ArrayDeque<Task> tasks = new ArrayDeque<>();

    /** Puts a task at the end, unless it has a place already. */
    public void join(Task task) {
        task.waits = true;
        if (!task.inLine) {
            task.inLine = true;
            tasks.addLast(task);
        }
    }

    public boolean isEmpty() {
        return tasks.isEmpty();
    }

    /** Takes out the task whose turn it is. */
    public @Nullable Task next() {
        for (Task task = tasks.poll(); task != null; task = tasks.poll()) {
            task.inLine = false;
            if (task.waits) {
                return task;
            }
        }
        return null;
    }

    /** Forgets all tasks, which must never run again. */
    public void clear() {
        tasks.clear();
    }
}
