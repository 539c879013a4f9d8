package org.hcaemu.host.registration;

import org.hcaemu.host.Closers;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.prm.Internal;
import org.jspecify.annotations.Nullable;

/** One use of registered memory. Closing it tells the cache, which decides when the key goes. */
public final class Registration implements AutoCloseable {
    private final Registrations owner;
    private final BufferSlice memory;
    private final MemoryRegion region;
    private final boolean readOnly;
    private final boolean hit;
    private @Nullable Closers dependents;
    private boolean open = true;

    Registration(Registrations owner, BufferSlice memory, MemoryRegion region, boolean readOnly, boolean hit) {
        this.owner = owner;
        this.memory = memory;
        this.region = region;
        this.readOnly = readOnly;
        this.hit = hit;
    }

    public BufferSlice memory() {
        return memory;
    }

    /** The region that covers the memory. It may be larger, and is the cache's to close. */
    public MemoryRegion region() {
        return region;
    }

    /** Where in the {@link #region} the memory starts. */
    public long offset() {
        return memory.address() - region.address();
    }

    /** The memory as a peer names it. */
    public RemoteRegion remote() {
        return new RemoteRegion(memory.address(), memory.length(), region.rkey());
    }

    public boolean isReadOnly() {
        return readOnly;
    }

    /** Whether the memory was registered already, so that no command was needed. */
    public boolean wasHit() {
        return hit;
    }

    public boolean isOpen() {
        return open;
    }

    @Internal
    public Closers dependents() {
        if (dependents == null) {
            dependents = new Closers();
        }
        return dependents;
    }

    @Override
    public void close() {
        if (!open) {
            return;
        }
        open = false;
        try {
            if (dependents != null) {
                dependents.run();
            }
        } finally {
            owner.release(this);
        }
    }
}
