package org.hcaemu.kit.bus;

import java.util.List;

/** A device with its RAM, clock and port. It runs until it is idle after each call, as the qtest protocol says. */
public interface TestedDevice extends AutoCloseable {
    /** Puts the device and its RAM as they were at the start. */
    void reset();

    byte[] read(long address, int length);

    void write(long address, byte[] bytes);

    /** Loads a dword of the BAR, as a little-endian CPU does. */
    int load(int offset);

    /** Stores a run of bytes to the BAR; one of 4 or 8 bytes is a single store. */
    void store(int offset, byte[] bytes);

    /** Lets virtual time pass. */
    void pass(long nanos);

    void frameIn(byte[] frame);

    /** The frames that have left since the last call. */
    List<byte[]> takeFrames();

    /** The vectors that were raised since the last call. */
    List<Integer> takeInterrupts();

    /** Says what the next calls are for. */
    default void note(String text) {}

    @Override
    default void close() {}
}
