package org.hcaemu.device.memory;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Contiguous bytes of a message. Each step of a translation narrows it, from a key's addresses to the host's. */
final class Span {
    /** The address is one under {@link #key}. */
    static final int UNDER_KEY = 0;

    static final int IN_HOST = 1;
    /** The address is an offset in the device's copy of the WQE. */
    static final int IN_WQE = 2;
    /** No memory is behind it: writes vanish, and reads give zeros. */
    static final int NOWHERE = 3;

    /** The address is an offset in the device memory of {@link #onCard}. */
    static final int ON_CARD = 5;

    /** The address is an offset on the wire side of {@link #signatureKey}. */
    static final int SIGNED = 4;

    int place;
    int key;
    long address;
    long length;
    /** If it ends with a page of its key's MTTs: the index of that page, and the wanted bytes in later ones. */
    int page;

    long beyond;

    /** The translation has passed from the message's own key to one within it. */
    boolean isInner;

    DeviceMemory.@Nullable Block onCard;

    DeviceMemory.Block card() {
        return Objects.requireNonNull(onCard);
    }

    @Nullable
    Mkey signatureKey;

    /** How many keys lie above the signature key. */
    int signatureDepth;

    /** Ends the translation at a signature key, with the bytes that it treats alike. */
    void signed(Mkey mkey, SignatureFormat format, int depth) {
        place = SIGNED;
        signatureKey = mkey;
        signatureDepth = depth;
        address -= mkey.start;
        length = Math.min(length, format.runAt(address));
    }

    /** Moves to an inner key, of which at most so many bytes follow on. */
    void under(int innerKey, long innerAddress, long contiguous) {
        key = innerKey;
        address = innerAddress;
        length = Math.min(length, contiguous);
    }

    /** Ends the translation at host memory, of which at most so many bytes follow on. */
    void inHost(long hostAddress, long contiguous) {
        place = IN_HOST;
        address = hostAddress;
        length = Math.min(length, contiguous);
    }
}
