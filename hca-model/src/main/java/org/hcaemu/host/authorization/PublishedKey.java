package org.hcaemu.host.authorization;

import org.hcaemu.host.registration.Registration;

/** A registration that peers can find by a portable key. Closing it, or the registration, withdraws the key. */
public final class PublishedKey implements AutoCloseable {
    private final ProtectionTag tag;
    private final Registration registration;
    private final int slot;
    private final long key;
    private final Runnable closer = this::close;
    private boolean open = true;

    PublishedKey(ProtectionTag tag, Registration registration, int slot, long key) {
        this.tag = tag;
        this.registration = registration;
        this.slot = slot;
        this.key = key;
        registration.dependents().add(closer);
    }

    /** What the application passes to its peers. */
    public long key() {
        return key;
    }

    /** The registration key, which is also the slot in the tag's table. */
    public int slot() {
        return slot;
    }

    public Registration registration() {
        return registration;
    }

    @Override
    public void close() {
        if (open) {
            open = false;
            registration.dependents().remove(closer);
            tag.withdraw(this);
        }
    }
}
