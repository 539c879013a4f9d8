package org.hcaemu.device.memory;

/** Contiguous bytes of a message. Each step of a translation narrows it, from a key's addresses to the host's. */
final class Span {
    /** The address is one under {@link #key}. */
    static final int UNDER_KEY = 0;

    static final int IN_HOST = 1;
    /** The address is an offset in the device's copy of the WQE. */
    static final int IN_WQE = 2;
    /** No memory is behind it: writes vanish, and reads give zeros. */
    static final int NOWHERE = 3;

    int place;
    int key;
    long address;
    long length;
    /** The translation has passed from the message's own key to one within it. */
    boolean isInner;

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
