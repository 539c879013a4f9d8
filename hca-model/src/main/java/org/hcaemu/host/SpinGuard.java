package org.hcaemu.host;

import java.util.function.LongSupplier;
import org.hcaemu.prm.Internal;
import org.jspecify.annotations.Nullable;

/** Ends a loop around a poll where adapters run only in calls that wait, since nothing could ever come to it. */
@Internal
public final class SpinGuard {
    private static final int LIMIT = 1_000_000;

    private final @Nullable LongSupplier turns;
    private long lastTurn;
    private int emptyPolls;

    /** {@code turns} changes whenever the world runs. It is null where the adapter may run by itself. */
    public SpinGuard(@Nullable LongSupplier turns) {
        this.turns = turns;
    }

    /** Notes whether a poll found something, and returns that. */
    public boolean polled(boolean found) {
        if (found) {
            emptyPolls = 0;
        } else if (turns != null) {
            countEmpty(turns.getAsLong());
        }
        return found;
    }

    private void countEmpty(long turn) {
        emptyPolls = turn == lastTurn ? emptyPolls + 1 : 1;
        lastTurn = turn;
        if (emptyPolls >= LIMIT) {
            emptyPolls = 0;
            throw new IllegalStateException("a million polls in a row found nothing, and no more will: on a testbed"
                    + " the adapters run only in calls that wait. Call await() or its like, or put"
                    + " testbed.runUntilIdle() or testbed.runFor(time) in the loop");
        }
    }
}
