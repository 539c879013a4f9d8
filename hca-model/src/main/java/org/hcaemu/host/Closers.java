package org.hcaemu.host;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.agrona.CloseHelper;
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

    /** Runs each action once, the latest first, even if one throws. */
    public void run() {
        List<AutoCloseable> all =
                actions.stream().<AutoCloseable>map(action -> action::run).toList();
        actions.clear();
        CloseHelper.closeAll(all);
    }
}
