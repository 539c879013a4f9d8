package org.hcaemu.device.command;

import org.agrona.collections.IntHashSet;
import org.hcaemu.device.engine.Awkwardness;

/** Hands out numbers in turn, round and round, so that a late packet or a stale key seldom finds a new owner. */
final class ObjectNumbers {
    static final int NONE = -1;

    private final IntHashSet used = new IntHashSet();
    private final int first;
    private final int count;
    private final Awkwardness awkward;
    private int next;
    private int lastFreed;

    ObjectNumbers(int first, int count, int start, Awkwardness awkward) {
        this.first = first;
        this.count = count;
        this.awkward = awkward;
        next = start;
        lastFreed = start;
    }

    /** A free number, or {@link #NONE}. */
    int take() {
        if (used.size() == count) {
            return NONE;
        }
        if (awkward.is(Awkwardness.SPARSE_NUMBERS)) {
            next = awkward.choose(2) == 0 && !used.contains(lastFreed) ? lastFreed : awkward.choose(count);
        }
        while (!used.add(next)) {
            next = (next + 1) % count;
        }
        int number = first + next;
        next = (next + 1) % count;
        return number;
    }

    void free(int number) {
        lastFreed = number - first;
        used.remove(lastFreed);
    }
}
