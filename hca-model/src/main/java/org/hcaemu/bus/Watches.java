package org.hcaemu.bus;

import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Long2LongCounterMap;
import org.agrona.collections.Long2ObjectHashMap;

/** Who wants to hear of writes to which dwords of a {@link HostMemory}. */
final class Watches {
    private final Long2ObjectHashMap<List<Runnable>> byDword = new Long2ObjectHashMap<>();
    /** How many are in each page, so that a write elsewhere takes one look. */
    private final Long2LongCounterMap byPage = new Long2LongCounterMap(0);

    boolean isEmpty() {
        return byDword.isEmpty();
    }

    void add(long address, Runnable listener) {
        byDword.computeIfAbsent(address, same -> new ArrayList<>(1)).add(listener);
        byPage.incrementAndGet(address & -HostMemory.PAGE_SIZE);
    }

    void remove(long address, Runnable listener) {
        List<Runnable> listeners = byDword.get(address);
        if (listeners != null && listeners.remove(listener)) {
            byPage.decrementAndGet(address & -HostMemory.PAGE_SIZE);
            if (listeners.isEmpty()) {
                byDword.remove(address);
            }
        }
    }

    void onWrite(long address, long length) {
        long first = address & -Integer.BYTES;
        for (long done = 0; done < length + (address - first); ) {
            long at = first + done;
            long page = at & -HostMemory.PAGE_SIZE;
            if (byPage.get(page) == 0) {
                done += HostMemory.PAGE_SIZE - (at - page);
                continue;
            }
            List<Runnable> listeners = byDword.get(at);
            if (listeners != null) {
                listeners.forEach(Runnable::run);
            }
            done += Integer.BYTES;
        }
    }
}
