package org.hcaemu.host;

import java.util.ArrayDeque;
import java.util.Deque;
import org.hcaemu.prm.Internal;

/** What must be closed before its owner is. */
@Internal
public final class Closers {
    private final Deque<Runnable> actions = new ArrayDeque<>();

    public void add(Runnable action) {
        actions.push(action);
    }

    public void remove(Runnable action) {
        actions.remove(action);
    }

    /** Runs each action once, the latest first. */
    public void run() {
        while (!actions.isEmpty()) {
            actions.pop().run();
        }
    }
}
