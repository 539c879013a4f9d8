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

    /** The first of so many consecutive free numbers, or {@link #NONE}. */
    int take(int span) {
        if (used.size() + span > count) {
            return NONE;
        }
        if (awkward.is(Awkwardness.SPARSE_NUMBERS)) {
            next = awkward.choose(2) == 0 && !used.contains(lastFreed) ? lastFreed : awkward.choose(count);
        }
        int run = 0;
        for (int looked = 0; looked < count + span; looked++) {
            int at = next;
            next = (next + 1) % count;
            run = used.contains(at) ? 0 : at == 0 ? 1 : run + 1;
            if (run == span) {
                for (int i = 0; i < span; i++) {
                    used.add(at - i);
                }
                return first + at - span + 1;
            }
        }
        return NONE;
    }

    void free(int number, int span) {
        lastFreed = number - first;
        for (int i = 0; i < span; i++) {
            used.remove(lastFreed + i);
        }
    }
}
