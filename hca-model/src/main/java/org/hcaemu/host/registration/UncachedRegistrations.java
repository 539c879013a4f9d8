package org.hcaemu.host.registration;

import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.trace.Trace;

/** The policy that keeps nothing. */
final class UncachedRegistrations implements RegistrationCache {
    private final Registrar registrar;
    private final Trace trace;

    UncachedRegistrations(Registrar registrar, Trace trace) {
        this.registrar = registrar;
        this.trace = trace;
    }

    @Override
    public MemoryRegion acquire(BufferSlice memory) {
        MemoryRegion region = registrar.register(memory);
        CacheChanged.report(trace, CacheChanged.Action.MISS, region);
        return region;
    }

    @Override
    public void release(MemoryRegion region) {
        CacheChanged.report(trace, CacheChanged.Action.EVICTED, region);
        region.closeWhenUnused();
    }

    @Override
    public void invalidate(HostBuffer freed) {}

    @Override
    public void flush() {}
}
