package org.hcaemu.host.registration;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.trace.Trace;

/** The internal policy. A command lets other code run, so each is sent only when the tables are in order. */
final class LruRegistrationCache implements RegistrationCache {
    private static final class Entry {
        final MemoryRegion region;
        int references;
        boolean findable = true;

        Entry(MemoryRegion region) {
            this.region = region;
        }
    }

    private final Registrar registrar;
    private final Trace trace;
    private final int unusedLimit;
    private final RangeTree<Entry> byAddress = new RangeTree<>();
    private final Map<MemoryRegion, Entry> byRegion = new HashMap<>();
    /** The least recently used comes first. */
    private final Set<Entry> unused = new LinkedHashSet<>();

    LruRegistrationCache(Registrar registrar, Trace trace, int unusedLimit) {
        this.registrar = registrar;
        this.trace = trace;
        this.unusedLimit = unusedLimit;
    }

    @Override
    public MemoryRegion acquire(BufferSlice memory) {
        long end = memory.address() + memory.length();
        Entry entry = byAddress.around(memory.address(), end);
        CacheChanged.Action action = entry == null ? CacheChanged.Action.MISS : CacheChanged.Action.HIT;
        if (entry == null) {
            entry = new Entry(registrar.register(memory));
            byRegion.put(entry.region, entry);
            // An event handler may have registered the same memory while the command ran.
            entry.findable = byAddress.around(memory.address(), end) == null;
            if (entry.findable) {
                byAddress.add(memory.address(), end, entry);
            }
        }
        if (entry.references++ == 0) {
            unused.remove(entry);
        }
        CacheChanged.report(trace, action, entry.region);
        return entry.region;
    }

    @Override
    public void release(MemoryRegion region) {
        Entry entry = Objects.requireNonNull(byRegion.get(region));
        if (--entry.references > 0) {
            return;
        }
        if (entry.findable) {
            unused.add(entry);
            evictDownTo(unusedLimit);
        } else {
            deregister(entry);
        }
    }

    @Override
    public void invalidate(HostBuffer freed) {
        long end = freed.address() + freed.length();
        for (Entry entry = byAddress.firstStartingIn(freed.address(), end);
                entry != null;
                entry = byAddress.firstStartingIn(freed.address(), end)) {
            drop(entry, CacheChanged.Action.INVALIDATED);
        }
    }

    @Override
    public void flush() {
        evictDownTo(0);
    }

    private void evictDownTo(int limit) {
        while (unused.size() > limit) {
            drop(unused.iterator().next(), CacheChanged.Action.EVICTED);
        }
    }

    /** An entry that is in use can no longer be found, and stays registered until its last release. */
    private void drop(Entry entry, CacheChanged.Action why) {
        byAddress.remove(entry.region.address(), entry.region.address() + entry.region.length());
        entry.findable = false;
        CacheChanged.report(trace, why, entry.region);
        if (unused.remove(entry)) {
            deregister(entry);
        }
    }

    private void deregister(Entry entry) {
        byRegion.remove(entry.region);
        // The user may have made an indirect region of it.
        entry.region.closeWhenUnused();
    }
}
