package org.hcaemu.host.registration;

import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.MemoryRegion;

/** Decides when memory is registered and deregistered, for one PD and one set of rights. */
public interface RegistrationCache {
    /** Registers memory with the cache's PD and rights. Closing the region deregisters it. */
    @FunctionalInterface
    interface Registrar {
        MemoryRegion register(BufferSlice memory);
    }

    /** Returns a region that covers the memory, and keeps it registered until as many calls of {@link #release}. */
    MemoryRegion acquire(BufferSlice memory);

    void release(MemoryRegion region);

    /** The buffer has been freed, and another may get its addresses: no region of it may be returned again. */
    void invalidate(HostBuffer freed);

    /** Deregisters what is not in use. */
    void flush();
}
