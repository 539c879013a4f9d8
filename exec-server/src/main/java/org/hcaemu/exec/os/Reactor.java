package org.hcaemu.exec.os;

import com.sun.jna.Platform;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.concurrent.UnsafeBuffer;

/** Waits for descriptors, for a time, or for another thread, and runs the handlers of what is ready. */
public final class Reactor implements AutoCloseable {
    public static final int READABLE = 1;
    public static final int WRITABLE = 4;

    private static final int ADD = 1;
    private static final int DELETE = 2;
    private static final int MODIFY = 3;
    private static final int BATCH = 64;
    // struct epoll_event is packed on x86 alone.
    private static final int DATA = Platform.isIntel() ? 4 : 8;
    private static final int EVENT = DATA + Long.BYTES;
    private static final byte[] ONE = new StructWriter().u64(1).toArray();

    private final int epoll = Libc.checked(Libc.epollCreate1(Libc.O_CLOEXEC), "wait for descriptors");
    private final Int2ObjectHashMap<IntConsumer> handlers = new Int2ObjectHashMap<>();
    private final UnsafeBuffer events = Libc.allocate(BATCH * EVENT);
    private final UnsafeBuffer change = Libc.allocate(EVENT);
    private final UnsafeBuffer pollEntry = Libc.allocate(Long.BYTES);
    private final UnsafeBuffer timeout = Libc.allocate(2 * Long.BYTES);
    private int alarm = Libc.checked(Libc.eventfd(0, Libc.O_NONBLOCK | Libc.O_CLOEXEC), "make an eventfd");

    public Reactor() {
        pollEntry.putInt(0, epoll);
        pollEntry.putShort(Integer.BYTES, (short) READABLE);
        watch(alarm, READABLE, ready -> Libc.read(alarm, new byte[Long.BYTES], Long.BYTES));
    }

    /** Adds one to an eventfd. */
    public static void signal(int eventDescriptor) {
        Libc.write(eventDescriptor, ONE, ONE.length);
    }

    /** Sets what a descriptor waits for. The handler hears what happened, which may also be an error or a hang-up. */
    public void watch(int descriptor, int wanted, IntConsumer handler) {
        change.putInt(0, wanted);
        change.putLong(DATA, descriptor);
        int operation = handlers.put(descriptor, handler) == null ? ADD : MODIFY;
        Libc.checked(Libc.epollCtl(epoll, operation, descriptor, change.addressOffset()), "watch a descriptor");
    }

    /** Stops watching a descriptor, and closes it. */
    public void close(int descriptor) {
        handlers.remove(descriptor);
        Libc.epollCtl(epoll, DELETE, descriptor, 0);
        Libc.close(descriptor);
        // A new descriptor may get this number before the events that are at hand have been handled.
        for (int i = 0; i < BATCH; i++) {
            if (events.getInt(i * EVENT + DATA) == descriptor) {
                events.putInt(i * EVENT + DATA, -1);
            }
        }
    }

    /** Waits this long at most, and returns how many descriptors were ready. */
    public int poll(long nanos) {
        if (nanos > 0) {
            // epoll_wait counts in milliseconds.
            long seconds = TimeUnit.NANOSECONDS.toSeconds(nanos);
            timeout.putLong(0, seconds);
            timeout.putLong(Long.BYTES, nanos - TimeUnit.SECONDS.toNanos(seconds));
            if (Libc.ppoll(pollEntry.addressOffset(), 1, timeout.addressOffset(), 0) <= 0) {
                return 0;
            }
        }
        int count = Libc.epollWait(epoll, events.addressOffset(), BATCH, 0);
        for (int i = 0; i < count; i++) {
            IntConsumer handler = handlers.get(events.getInt(i * EVENT + DATA));
            if (handler != null) {
                handler.accept(events.getInt(i * EVENT));
            }
        }
        return Math.max(count, 0);
    }

    /** Ends the current or the next wait. Any thread may call this, also after {@link #close()}. */
    public synchronized void wake() {
        if (alarm >= 0) {
            signal(alarm);
        }
    }

    /** Closes every descriptor that is still watched. */
    @Override
    public synchronized void close() {
        handlers.forEachInt((descriptor, handler) -> Libc.close(descriptor));
        Libc.close(epoll);
        alarm = -1;
    }
}
