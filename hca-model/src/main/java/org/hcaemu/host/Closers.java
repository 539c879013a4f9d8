package org.hcaemu.host;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.agrona.CloseHelper;
import org.hcaemu.prm.Internal;

/** What must be closed before its owner is. */
@Internal
public final class Closers {
    private final Set<Runnable> actions = new LinkedHashSet<>();

    public void add(Runnable action) {
        actions.add(action);
    }

    public void remove(Runnable action) {
        actions.remove(action);
    }

    /** Runs each action once, the latest first, even if one throws. */
    public void run() {
        List<AutoCloseable> all = new ArrayList<>();
        actions.forEach(action -> all.add(action::run));
        Collections.reverse(all);
        actions.clear();
        CloseHelper.closeAll(all);
    }
}
