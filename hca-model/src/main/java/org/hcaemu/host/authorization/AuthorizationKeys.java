package org.hcaemu.host.authorization;

import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.agrona.CloseHelper;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.registration.CachePolicy;
import org.hcaemu.host.verbs.RdmaDevice;

/** A process's protection tags, by the 32-bit protection keys that name them. */
public final class AuthorizationKeys implements AutoCloseable {
    /** The protection key of whoever gives none. */
    public static final int DEFAULT_KEY = 0;

    private final RdmaDevice device;
    private final CachePolicy policy;
    private final KeyLimits limits;
    private final int rank;
    private final int userKeys;
    private final Path keyFile;
    private final Map<Integer, ProtectionTag> tags = new TreeMap<>();

    public AuthorizationKeys(RdmaDevice device) {
        this(device, new AuthorizationOptions());
    }

    public AuthorizationKeys(RdmaDevice device, AuthorizationOptions options) {
        this.device = device;
        policy = options.policy;
        limits = options.limits;
        rank = options.rank;
        userKeys = limits.user() / options.ranks;
        keyFile = options.keyFile(device);
    }

    /** The tag of whoever gives no protection key. */
    public ProtectionTag defaultTag() {
        return tag(DEFAULT_KEY);
    }

    /** The tag that a protection key names. If it is not open yet, it opens with basic registration. */
    public ProtectionTag tag(int protectionKey) {
        ProtectionTag tag = tags.get(protectionKey);
        return tag != null && tag.isOpen() ? tag : open(protectionKey, TagKeys.unshared(protectionKey, limits), false);
    }

    /**
     * The tag that a protection key names, with scalable registration: its keys are numbers, shared in the key file.
     *
     * @throws org.hcaemu.host.ExhaustedException if four other such tags are open on the node
     * @throws KeyFileException if the key file can't be used
     */
    public ProtectionTag scalableTag(int protectionKey) {
        ProtectionTag tag = tags.get(protectionKey);
        if (tag == null || !tag.isOpen()) {
            return open(protectionKey, TagKeys.shared(keyFile, protectionKey, limits), true);
        }
        if (!tag.isScalable()) {
            throw new IllegalStateException(tag + " is open with basic registration");
        }
        return tag;
    }

    /** Where scalable tags keep their bitmaps. */
    public Path keyFile() {
        return keyFile;
    }

    /** Closes every tag. */
    @Override
    public void close() {
        CloseHelper.closeAll(tags.values());
    }

    private ProtectionTag open(int protectionKey, TagKeys keys, boolean scalable) {
        ProtectionTag.Share share =
                new ProtectionTag.Share(scalable, scalable ? rank * userKeys : 0, scalable ? userKeys : 0);
        ProtectionTag tag = Rollback.allOrNothing(
                rollback -> new ProtectionTag(device, protectionKey, keys, share, policy, rollback));
        tags.put(protectionKey, tag);
        return tag;
    }
}
