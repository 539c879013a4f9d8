package org.hcaemu.host.authorization;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Supplier;
import org.hcaemu.host.Checks;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.HostException;
import org.hcaemu.prm.service.KeyBitmap;
import org.jspecify.annotations.Nullable;

/** The registration keys of one tag, as one user of them sees them. Closing it releases those that it took. */
public final class TagKeys implements AutoCloseable {
    private final int protectionKey;
    private final KeyLimits limits;
    private final @Nullable MappedKeyFile file;
    private final int index;
    private final KeyBitmap bitmap;
    private final BitSet held = new BitSet();
    private boolean open = true;

    private TagKeys(int protectionKey, KeyLimits limits, @Nullable MappedKeyFile file) {
        this.protectionKey = protectionKey;
        this.limits = limits;
        this.file = file;
        index = file == null ? 0 : file.openTag(protectionKey, limits);
        bitmap = file == null ? new KeyBitmap().allocate() : file.bitmap(index);
    }

    /**
     * Opens a tag's keys in the file that a node's processes share, and creates the file if there is none. The keys of
     * a process that dies stay taken until no process has the tag open.
     *
     * @throws KeyFileException if the file can't be used
     * @throws ExhaustedException if four other tags are open
     */
    public static TagKeys shared(Path file, int protectionKey, KeyLimits limits) {
        MappedKeyFile mapped = MappedKeyFile.open(file);
        try {
            return new TagKeys(protectionKey, limits, mapped);
        } catch (HostException e) {
            mapped.release();
            throw e;
        }
    }

    static TagKeys unshared(int protectionKey, KeyLimits limits) {
        return new TagKeys(protectionKey, limits, null);
    }

    /**
     * Takes the lowest provider key that is free.
     *
     * @throws ExhaustedException if none is
     */
    public int takeProviderKey() {
        return guarded(() -> {
            for (int key = limits.user(); key < limits.user() + limits.provider(); key++) {
                if (!isSet(key)) {
                    return mark(key, true);
                }
            }
            throw new ExhaustedException(
                    ExhaustedException.Resource.KEYS,
                    limits.provider(),
                    "all %d provider keys of tag 0x%x are taken".formatted(limits.provider(), protectionKey));
        });
    }

    /** Takes a user key, which must be free. */
    public int takeUserKey(int key) {
        Checks.within("a user key", key, 0, limits.user() - 1);
        return guarded(() -> {
            if (isSet(key)) {
                throw new IllegalStateException(describe(key) + " is taken");
            }
            return mark(key, true);
        });
    }

    /** Releases a key that was taken here. Releasing a free key, or another's, is an error. */
    public void release(int key) {
        boolean taken = isTaken(key);
        if (!held.get(key)) {
            throw new IllegalStateException(describe(key) + (taken ? " is another's" : " is free"));
        }
        guarded(() -> mark(key, false));
    }

    /** Whether anyone holds a key. */
    public boolean isTaken(int key) {
        Checks.within("a key", key, 0, limits.user() + limits.provider() - 1);
        return guarded(() -> isSet(key));
    }

    @Override
    public void close() {
        if (!open) {
            return;
        }
        try {
            Arrays.stream(held.stream().toArray()).forEach(this::release);
        } finally {
            open = false;
            if (file != null) {
                file.closeTag(index);
                file.release();
            }
        }
    }

    private <T> T guarded(Supplier<T> action) {
        if (!open) {
            throw new IllegalStateException("the keys of tag 0x" + Integer.toHexString(protectionKey) + " are closed");
        }
        return file == null ? action.get() : file.locked(action::get);
    }

    private boolean isSet(int key) {
        return (bitmap.taken(key / Long.SIZE) & (1L << (key % Long.SIZE))) != 0;
    }

    /** One store, so that a process that dies leaves the bitmap whole. */
    private int mark(int key, boolean taken) {
        long word = bitmap.taken(key / Long.SIZE);
        long bit = 1L << (key % Long.SIZE);
        bitmap.taken(key / Long.SIZE, taken ? word | bit : word & ~bit);
        held.set(key, taken);
        return key;
    }

    private String describe(int key) {
        return "key %d of tag 0x%x".formatted(key, protectionKey);
    }
}
