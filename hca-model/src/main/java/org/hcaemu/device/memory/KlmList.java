package org.hcaemu.device.memory;

import org.agrona.DirectBuffer;
import org.hcaemu.prm.mkey.Klm;
import org.hcaemu.prm.mkey.RepeatBlock;
import org.hcaemu.prm.mkey.RepeatEntry;

/** Finds an offset in a key's list of KLMs, or in a repeated block, in logarithmic time. */
final class KlmList {
    private final DirectBuffer translations;
    private final Klm klm = new Klm();
    private final RepeatBlock block = new RepeatBlock();
    private final RepeatEntry entry = new RepeatEntry();

    /** For each range, the offset at which it ends: in the key, or in a round of the pattern. */
    private long[] ends = {};

    private boolean stale = true;
    private boolean repeats;

    KlmList(DirectBuffer translations) {
        this.translations = translations;
    }

    /** The translations are about to be written. */
    void changed() {
        stale = true;
    }

    /** Narrows a span to the range that holds an offset. False if the list ends before it. */
    boolean find(long offset, Span span) {
        if (stale) {
            index();
        }
        long total = ends.length == 0 ? 0 : ends[ends.length - 1];
        if (offset < 0 || total == 0 || offset / total >= (repeats ? block.repeatCount() : 1)) {
            return false;
        }
        long inRound = offset % total;
        int index = firstEndingAfter(inRound);
        long into = inRound - (index == 0 ? 0 : ends[index - 1]);
        long remaining = ends[index] - inRound;
        if (repeats) {
            span.under(entryAt(index).memkey(), entry.va() + offset / total * entry.stride() + into, remaining);
        } else {
            span.under(klmAt(index).key(), klm.va() + into, remaining);
        }
        return true;
    }

    private void index() {
        int count = translations.capacity() / Klm.SIZE;
        repeats = count > 0 && block.wrap(translations, 0).repeatedMkey() == SpecialKeys.REPEATED;
        if (repeats) {
            count = Math.min(count - 1, block.numEnt());
        }
        if (ends.length != count) {
            ends = new long[count];
        }
        long end = 0;
        for (int i = 0; i < count; i++) {
            end += repeats ? entryAt(i).byteCount() : klmAt(i).bcount();
            ends[i] = end;
        }
        stale = false;
    }

    private Klm klmAt(int index) {
        return klm.wrap(translations, index * Klm.SIZE);
    }

    private RepeatEntry entryAt(int index) {
        return entry.wrap(translations, RepeatBlock.SIZE + index * RepeatEntry.SIZE);
    }

    private int firstEndingAfter(long offset) {
        int low = 0;
        int high = ends.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (ends[middle] > offset) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
