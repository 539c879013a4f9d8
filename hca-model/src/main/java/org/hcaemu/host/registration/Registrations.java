package org.hcaemu.host.registration;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.hcaemu.host.Closers;
import org.hcaemu.host.HostException;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.prm.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The registrations of one PD, through two caches: one read-write and one read-only. Freeing memory invalidates both.
 */
public final class Registrations implements AutoCloseable {
    private static final Set<Access> READ_ONLY = Set.of(Access.REMOTE_READ);

    private final ProtectionDomain domain;
    private final AddressSpace space;
    private final RegistrationCache readWrite;
    private final RegistrationCache readOnly;
    private final Set<Registration> inUse = new LinkedHashSet<>();
    private final Closers dependents = new Closers();
    private final Consumer<HostBuffer> onFree = this::invalidate;
    private final Runnable closer = this::close;
    private long misses;
    private long hits;
    private boolean open = true;

    public Registrations(ProtectionDomain domain, CachePolicy policy) {
        domain.requireUsableOn(domain.device());
        this.domain = domain;
        Driver driver = domain.device().driver();
        space = driver.space();
        readWrite = policy.create(memory -> create(memory, Access.ALL), driver.trace());
        readOnly = policy.create(memory -> create(memory, READ_ONLY), driver.trace());
        space.addFreeListener(onFree);
        domain.device().dependents().add(closer);
    }

    public ProtectionDomain domain() {
        return domain;
    }

    /** Registers memory with every right. */
    public Registration register(BufferSlice memory) {
        return register(memory, false);
    }

    /** Registers memory that this host's WQEs and its peers may only read. */
    public Registration registerReadOnly(BufferSlice memory) {
        return register(memory, true);
    }

    /** Deregisters what the caches hold and nobody uses. */
    public void flush() {
        readWrite.flush();
        readOnly.flush();
    }

    /** The requests that needed no command. */
    public long hits() {
        return hits;
    }

    /** The keys that were created. */
    public long misses() {
        return misses;
    }

    @Internal
    public void requireOpen() {
        if (!open) {
            throw new IllegalStateException("the registrations of " + domain + " are closed");
        }
    }

    @Internal
    public Closers dependents() {
        return dependents;
    }

    /** Closes the endpoints and connections that use it, and every registration. The PD stays. */
    @Override
    public void close() {
        if (!open) {
            return;
        }
        open = false;
        space.removeFreeListener(onFree);
        domain.device().dependents().remove(closer);
        CloseHelper.closeAll(dependents::run, () -> CloseHelper.closeAll(List.copyOf(inUse)), this::flush);
    }

    void release(Registration registration) {
        inUse.remove(registration);
        (registration.isReadOnly() ? readOnly : readWrite).release(registration.region());
    }

    private Registration register(BufferSlice memory, boolean onlyRead) {
        requireOpen();
        memory.buffer().requireIn(space);
        memory.buffer().requireRange(memory.offset(), memory.length());
        if (memory.length() == 0) {
            throw new IllegalArgumentException("a registration has at least 1 byte");
        }
        RegistrationCache cache = onlyRead ? readOnly : readWrite;
        long missesBefore = misses;
        MemoryRegion region = cache.acquire(memory);
        String fault = faultOf(region, memory, onlyRead ? READ_ONLY : Access.ALL);
        if (fault != null) {
            cache.release(region);
            throw new HostException("the cache returned " + region + ", which " + fault);
        }
        boolean hit = misses == missesBefore;
        hits += hit ? 1 : 0;
        Registration registration = new Registration(this, memory, region, onlyRead, hit);
        inUse.add(registration);
        return registration;
    }

    /** An application's own cache is not taken on trust, as a wrong key would corrupt memory much later. */
    private @Nullable String faultOf(MemoryRegion region, BufferSlice memory, Set<Access> access) {
        if (!region.isOpen() || region.buffer() != memory.buffer()) {
            return "is stale";
        }
        if (region.domain() != domain || !region.access().equals(access)) {
            return "has another PD or other rights";
        }
        long offset = memory.address() - region.address();
        return offset < 0 || offset + memory.length() > region.length() ? "does not cover the memory" : null;
    }

    private MemoryRegion create(BufferSlice memory, Set<Access> access) {
        MemoryRegion region = domain.register(memory.buffer(), memory.offset(), memory.length(), access);
        misses++;
        return region;
    }

    private void invalidate(HostBuffer freed) {
        readWrite.invalidate(freed);
        readOnly.invalidate(freed);
    }
}
