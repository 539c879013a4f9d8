package org.hcaemu.device.queue;

import java.util.ArrayList;
import java.util.List;

/** Receive rings have no doorbell, so the idle device looks for WQEs that are posted to queues in error. */
public final class Flushing {
    /** A receive queue in error. */
    public interface Watcher {
        /** Wakes the task that flushes if WQEs are posted, and says whether it did. */
        boolean wakeIfPosted();
    }

    private final List<Watcher> watchers = new ArrayList<>();

    /** Call it once when the queue fails. */
    public void watch(Watcher watcher) {
        watchers.add(watcher);
    }

    public void forget(Watcher watcher) {
        watchers.remove(watcher);
    }

    /** Returns how many queues have work. */
    public int poll() {
        int woken = 0;
        for (int i = 0; i < watchers.size(); i++) {
            woken += watchers.get(i).wakeIfPosted() ? 1 : 0;
        }
        return woken;
    }
}
