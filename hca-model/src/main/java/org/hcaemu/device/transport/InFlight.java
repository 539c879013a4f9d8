package org.hcaemu.device.transport;

import java.util.Arrays;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.queue.WqeError;
import org.jspecify.annotations.Nullable;

/** The WQEs that a requester has started and not yet retired, oldest first. */
final class InFlight {
    /** One started WQE. */
    static final class Entry {
        int counter;
        int wqebbs;
        int opcode;
        boolean signalled;
        boolean forcesEvent;
        boolean fetches;
        long length;
        int firstPsn;

        /** The PSNs that it takes; 0 if it sends nothing. */
        int packets;

        /** Why it fails, once all before it have completed. */
        @Nullable
        WqeError error;

        int endPsn() {
            return Wrapping.to24(firstPsn + packets);
        }
    }

    private static final Entry[] NONE = {};

    private Entry[] entries = NONE;
    private int head;
    private int size;

    int size() {
        return size;
    }

    Entry get(int index) {
        return entries[(head + index) & (entries.length - 1)];
    }

    /** A new last entry, whose fields hold old values. */
    Entry add() {
        if (size == entries.length) {
            Entry[] larger = new Entry[Math.max(1, size * 2)];
            Arrays.setAll(larger, i -> i < size ? get(i) : new Entry());
            entries = larger;
            head = 0;
        }
        return get(size++);
    }

    void removeFirst() {
        head++;
        size--;
    }
}
