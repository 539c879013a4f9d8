package org.hcaemu.cli.serve.vfio;

import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.exec.os.Reactor;

/** Waits for sockets, for a time, or for another thread. */
final class Poller implements AutoCloseable {
    static final short POLLIN = 1;
    static final short POLLOUT = 4;
    static final short POLLHUP = 0x10;

    // struct pollfd
    private static final int ENTRY = 8;
    private static final int WANTED = 4;
    private static final int HAPPENED = 6;

    private final int slots;
    private final UnsafeBuffer entries;
    private final UnsafeBuffer scratch = Libc.allocate(2 * Long.BYTES);
    private int alarm = Libc.eventfd(0, Libc.O_NONBLOCK | Libc.O_CLOEXEC);

    Poller(int slots) {
        this.slots = slots;
        entries = Libc.allocate((slots + 1) * ENTRY);
        watch(slots, alarm, POLLIN);
    }

    /** Sets what a slot waits for; a negative descriptor is nothing. */
    void watch(int slot, int descriptor, short events) {
        entries.putInt(slot * ENTRY, descriptor);
        entries.putShort(slot * ENTRY + WANTED, events);
        entries.putShort(slot * ENTRY + HAPPENED, (short) 0);
    }

    short events(int slot) {
        return entries.getShort(slot * ENTRY + HAPPENED);
    }

    void await(long nanos) {
        long seconds = TimeUnit.NANOSECONDS.toSeconds(nanos);
        scratch.putLong(0, seconds);
        scratch.putLong(Long.BYTES, nanos - TimeUnit.SECONDS.toNanos(seconds));
        if (Libc.ppoll(entries.addressOffset(), slots + 1L, scratch.addressOffset(), 0) > 0 && events(slots) != 0) {
            Libc.read(entries.getInt(slots * ENTRY), scratch.addressOffset(), Long.BYTES);
        }
    }

    /** Ends the current or the next wait. Any thread may call this, also after {@link #close}. */
    synchronized void wake() {
        if (alarm >= 0) {
            Reactor.signal(alarm);
        }
    }

    @Override
    public synchronized void close() {
        Libc.close(alarm);
        alarm = -1;
    }
}
