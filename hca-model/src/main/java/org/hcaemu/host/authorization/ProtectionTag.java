package org.hcaemu.host.authorization;

import java.util.Set;
import org.agrona.CloseHelper;
import org.hcaemu.host.Checks;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.HostException;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.registration.CachePolicy;
import org.hcaemu.host.registration.MemoryHandle;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.registration.Registrations;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.prm.service.KeyDescriptor;
import org.hcaemu.prm.service.PortableKeyFlag;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;

/** A PD with its caches, its registration keys and its table of key descriptors. No other tag's traffic reaches it. */
public final class ProtectionTag implements AutoCloseable {
    /** The user keys of this process's rank. */
    record Share(boolean scalable, int firstKey, int keyCount) {}

    private final int protectionKey;
    private final TagKeys keys;
    private final Share share;
    private final ProtectionDomain domain;
    private final MemoryRegion table;
    private final Registrations registrations;
    private final Trace trace;
    private final Runnable closer = this::close;

    ProtectionTag(
            RdmaDevice device, int protectionKey, TagKeys keys, Share share, CachePolicy policy, Rollback rollback) {
        this.protectionKey = protectionKey;
        this.keys = rollback.add(keys);
        this.share = share;
        trace = device.driver().trace();
        domain = rollback.add(device.allocatePd());
        table = rollback.add(
                domain.allocateRegion((long) KeyLimits.MAX_KEYS * KeyDescriptor.SIZE, Set.of(Access.REMOTE_READ)));
        registrations = new Registrations(domain, policy);
        device.dependents().add(closer);
        report(true);
    }

    public int protectionKey() {
        return protectionKey;
    }

    public boolean isScalable() {
        return share.scalable();
    }

    public boolean isOpen() {
        return table.isOpen();
    }

    public ProtectionDomain domain() {
        return domain;
    }

    public Registrations registrations() {
        return registrations;
    }

    public KeyDirectory directory() {
        return new KeyDirectory(table.remote(), share.scalable(), share.firstKey());
    }

    /**
     * Publishes a registration under the lowest free provider key.
     *
     * @throws ExhaustedException if there is none
     */
    public PublishedKey publish(Registration registration) {
        requireOwn(registration);
        return describe(registration, keys.takeProviderKey());
    }

    /**
     * Publishes a registration of a scalable tag under a number of the caller's choosing, counted from the first of
     * this rank's user keys. That number is the portable key.
     *
     * @throws ExhaustedException if the rank has fewer keys
     */
    public PublishedKey publish(Registration registration, int userKey) {
        requireOwn(registration);
        if (!share.scalable()) {
            throw new IllegalStateException(this + " has basic registration, whose keys the provider chooses");
        }
        if (Checks.within("a user key", userKey, 0, Integer.MAX_VALUE) >= share.keyCount()) {
            throw new ExhaustedException(
                    ExhaustedException.Resource.KEYS,
                    share.keyCount(),
                    "this rank has %d user keys of %s, and so no key %d".formatted(share.keyCount(), this, userKey));
        }
        return describe(registration, keys.takeUserKey(share.firstKey() + userKey));
    }

    /** Creates one end of a connection under this tag. */
    public KeyedConnection createConnection() {
        registrations.requireOpen();
        return Rollback.allOrNothing(rollback -> new KeyedConnection(this, rollback));
    }

    /**
     * Closes the tag, with its connections, endpoints and registrations. Its PD lasts as long as your objects use it.
     */
    @Override
    public void close() {
        if (!isOpen()) {
            return;
        }
        domain.device().dependents().remove(closer);
        CloseHelper.closeAll(registrations, table, keys, () -> report(false), domain::closeWhenUnused);
    }

    @Override
    public String toString() {
        return "tag 0x" + Integer.toHexString(protectionKey);
    }

    void withdraw(PublishedKey published) {
        table.buffer().fill((long) published.slot() * KeyDescriptor.SIZE, KeyDescriptor.SIZE, (byte) 0);
        keys.release(published.slot());
        report(
                KeyChanged.Action.WITHDRAWN,
                isScalable(),
                published.key(),
                published.slot(),
                published.registration().remote());
    }

    void report(KeyChanged.Action action, boolean scalable, long key, int slot, RemoteRegion region) {
        if (trace.wants(Topic.SERVICE)) {
            trace.emit(new KeyChanged(action, protectionKey, scalable, key, slot, region.rkey()));
        }
    }

    private PublishedKey describe(Registration registration, int slot) {
        RemoteRegion region = registration.remote();
        int flags = (registration.isReadOnly() ? PortableKeyFlag.READ_ONLY : 0)
                | (isScalable() ? 0 : PortableKeyFlag.BASIC_REGISTRATION);
        KeyDescriptor descriptor = new KeyDescriptor().allocate().valid(true).flags(flags);
        descriptor.rkey(region.rkey()).address(region.address()).length(region.length());
        try {
            table.buffer().put((long) slot * KeyDescriptor.SIZE, descriptor.buffer(), 0, KeyDescriptor.SIZE);
        } catch (HostException noRam) {
            keys.release(slot);
            throw noRam;
        }
        long key = isScalable()
                ? slot - share.firstKey()
                : new MemoryHandle(region.address() & -AddressSpace.PAGE_SIZE, slot, flags).key();
        report(KeyChanged.Action.PUBLISHED, isScalable(), key, slot, region);
        return new PublishedKey(this, registration, slot, key);
    }

    private void requireOwn(Registration registration) {
        if (!registration.isOpen() || registration.region().domain() != domain) {
            throw new IllegalArgumentException("the registration is closed, or not one of " + this);
        }
    }

    private void report(boolean opened) {
        if (trace.wants(Topic.SERVICE)) {
            trace.emit(new TagChanged(opened, protectionKey, domain.number(), isScalable()));
        }
    }
}
