package org.hcaemu.host.driver;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.agrona.collections.Int2ObjectHashMap;

/** Copies of a CQ's oldest entries, in their order, from which those of one QP can be taken at no cost to the rest. */
final class WaitingCqes {
    /** Arrays are equal only to themselves, so equal CQEs stay apart. */
    private final Set<byte[]> entries = new LinkedHashSet<>();

    private final Int2ObjectHashMap<Deque<byte[]>> byQp = new Int2ObjectHashMap<>();

    int size() {
        return entries.size();
    }

    void add(int qpn, byte[] entry) {
        entries.add(entry);
        byQp.computeIfAbsent(qpn, key -> new ArrayDeque<>(1)).add(entry);
    }

    byte[] oldest() {
        return entries.iterator().next();
    }

    /** Removes the {@link #oldest}, which is of this QP. */
    void removeOldest(int qpn) {
        Deque<byte[]> own = Objects.requireNonNull(byQp.get(qpn));
        entries.remove(own.remove());
        if (own.isEmpty()) {
            byQp.remove(qpn);
        }
    }

    /** Removes a QP's entries, the oldest first. */
    void removeAll(int qpn, Consumer<byte[]> action) {
        Deque<byte[]> own = byQp.remove(qpn);
        while (own != null && !own.isEmpty()) {
            byte[] entry = own.remove();
            entries.remove(entry);
            action.accept(entry);
        }
    }
}
