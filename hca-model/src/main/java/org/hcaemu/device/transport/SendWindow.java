package org.hcaemu.device.transport;

import java.util.Arrays;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.wqe.CompletionMode;
import org.jspecify.annotations.Nullable;

/**
 * The WQEs that a requester has started and not yet retired, oldest first, and how far their packets have got. The
 * requester and the completer both move it on, and only through its methods.
 */
final class SendWindow {
    /** One started WQE. */
    static final class Entry {
        int counter;
        int wqebbs;
        int opcode;
        /** Its {@link CompletionMode}. */
        int completion;

        boolean fetches;
        long length;
        int firstPsn;
        /** The PSNs that it takes; 0 if it sends nothing. */
        int packets;
        /** The timer before the last packet of an unreliable message left. */
        long sentAt;
        /** Why it fails, once all before it have completed. */
        @Nullable
        WqeError error;

        /** What it is, if the device has written it itself. */
        @Nullable
        Offload offload;

        boolean isSignalled() {
            return completion >= CompletionMode.ALWAYS;
        }

        boolean forcesEvent() {
            return completion == CompletionMode.ALWAYS_WITH_EVENT;
        }

        int endPsn() {
            return Wrapping.to24(firstPsn + packets);
        }
    }

    private static final int MAX_WQES = 256;
    private static final Entry[] NONE = {};

    private Entry[] entries = NONE;
    private int head;
    private int size;
    /** The index of the WQE that is being sent; the size, if all have been. */
    private int cursor;
    /** The READs and atomics among the WQEs. */
    private int fetching;
    /** A WQE has failed, so no later one may start. */
    private boolean halted;

    // In their order: the oldest PSN that is not acknowledged; the one after the last packet that asked for an answer;
    // the one that is sent next; the first that has never been sent; and the first that no WQE has been given.
    private int unacknowledgedPsn;
    private int askedPsn;
    private int sendPsn;
    private int unsentPsn;
    private int nextPsn;

    /** Starts from a PSN. WQEs that are still here have been flushed, or never will be. */
    void startAt(int psn) {
        unacknowledgedPsn = psn;
        askedPsn = psn;
        sendPsn = psn;
        unsentPsn = psn;
        nextPsn = psn;
        halted = false;
    }

    boolean isEmpty() {
        return size == 0;
    }

    boolean takesWqe() {
        return !halted && size < MAX_WQES;
    }

    int size() {
        return size;
    }

    int fetching() {
        return fetching;
    }

    int unacknowledgedPsn() {
        return unacknowledgedPsn;
    }

    int sendPsn() {
        return sendPsn;
    }

    int unsentPsn() {
        return unsentPsn;
    }

    int nextPsn() {
        return nextPsn;
    }

    /** How far a PSN lies past the oldest that is not acknowledged. */
    int distanceTo(int psn) {
        return Wrapping.to24(psn - unacknowledgedPsn);
    }

    /** Whether a packet has left that asked for an answer, and has had none. */
    boolean awaitsAnswer() {
        return askedPsn != unacknowledgedPsn;
    }

    Entry oldest() {
        return get(0);
    }

    /** The WQE with this counter, if it is still here. */
    @Nullable
    Entry find(int counter) {
        for (int i = 0; i < size; i++) {
            if (get(i).counter == counter) {
                return get(i);
            }
        }
        return null;
    }

    /** Whether a WQE here has packets to send, for the first time or again. */
    boolean hasUnsent() {
        return cursor < size;
    }

    /** The WQE that is being sent, which there must be. */
    Entry current() {
        return get(cursor);
    }

    /** Adds a WQE, which sends nothing until it is {@link #assign}ed PSNs. */
    Entry add(SendWqe wqe, int wqebbs) {
        if (size == entries.length) {
            Entry[] larger = new Entry[Math.max(1, size * 2)];
            Arrays.setAll(larger, i -> i < size ? get(i) : new Entry());
            entries = larger;
            head = 0;
        }
        Entry entry = get(size++);
        entry.counter = wqe.counter();
        entry.wqebbs = wqebbs;
        entry.opcode = wqe.control.opcode();
        entry.completion = wqe.control.ce();
        entry.fetches = false;
        entry.length = 0;
        entry.firstPsn = nextPsn;
        entry.packets = 0;
        entry.error = null;
        entry.offload = null;
        return entry;
    }

    /** Gives the newest WQE the PSNs of its message. */
    void assign(Entry newest, long length, int packets, boolean fetches) {
        newest.length = length;
        newest.packets = packets;
        newest.fetches = fetches;
        nextPsn = newest.endPsn();
        fetching += fetches ? 1 : 0;
    }

    void fail(Entry entry, WqeError error) {
        entry.error = error;
        halted = true;
    }

    /** Moves past the current WQE, which sends nothing. */
    void skip() {
        cursor++;
    }

    /** The current WQE's next packets are leaving. A READ's request stands for all the PSNs of its response. */
    void sent(Entry current, int packets, boolean ends, boolean asks) {
        int psn = ends ? current.endPsn() : Wrapping.to24(sendPsn + packets);
        unsentPsn = distanceTo(psn) > distanceTo(unsentPsn) ? psn : unsentPsn;
        askedPsn = asks ? psn : askedPsn;
        sendPsn = psn;
        cursor += ends ? 1 : 0;
    }

    /** All PSNs before this one are done with. What is done with is not sent again. */
    void acknowledge(int psn) {
        int advance = distanceTo(psn);
        askedPsn = distanceTo(askedPsn) < advance ? psn : askedPsn;
        boolean overtaken = distanceTo(sendPsn) < advance;
        unacknowledgedPsn = psn;
        if (overtaken) {
            rewind();
        }
    }

    /** Goes back to the oldest PSN that is not acknowledged. */
    void rewind() {
        cursor = 0;
        sendPsn = unacknowledgedPsn;
        askedPsn = unacknowledgedPsn;
    }

    /** Takes out the oldest WQE. Its entry stays readable until the next is added. */
    void removeOldest() {
        fetching -= oldest().fetches ? 1 : 0;
        cursor = Math.max(0, cursor - 1);
        head++;
        size--;
    }

    private Entry get(int index) {
        return entries[(head + index) & (entries.length - 1)];
    }
}
