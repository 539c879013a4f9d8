package org.hcaemu.cli.serve.vfio;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.bus.Steppable;

/** The loop of {@code serve --vfio-user}: answer the clients, step the devices, and sleep when neither has work. */
public final class VfioServer implements AutoCloseable {
    /** How long devices may work before the clients are heard again. */
    private static final long SLICE = TimeUnit.MICROSECONDS.toNanos(50);

    /** After work it looks for the next doorbell for so long before it sleeps, which spares that one a wake-up. */
    private static final long SPIN = TimeUnit.MICROSECONDS.toNanos(50);

    private static final int CPUS_OF_A_GUEST = 2;

    // Receive queues have no doorbell, so an adapter must look now and then for WQEs to flush. They mostly follow other
    // work closely, so the loop sleeps for as long as it has been idle, within these bounds.
    private static final long FIRST_SLEEP = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long LONGEST_SLEEP = TimeUnit.MILLISECONDS.toNanos(200);

    private final List<VfioSlot> slots = new ArrayList<>();
    private final List<Steppable> parts = new ArrayList<>();
    private final int processors = Runtime.getRuntime().availableProcessors();
    private final NanoClock clock;
    private final Consumer<String> log;
    private final Poller poller;
    private long lastWork;
    private volatile boolean stopping;

    /** A server for up to {@code capacity} sockets. The clock must follow the wall's. */
    public VfioServer(int capacity, NanoClock clock, Consumer<String> log) {
        this.clock = clock;
        this.log = log;
        poller = new Poller(2 * capacity);
        for (int slot = 0; slot < 2 * capacity; slot++) {
            poller.watch(slot, -1, Poller.POLLIN);
        }
    }

    public void listen(Path socket, VfioSlot.CardMaker maker) {
        slots.add(new VfioSlot(socket, maker, log));
    }

    /** Adds something to step. */
    public void add(Steppable part) {
        parts.add(part);
    }

    /** Tells the loop that a part has work. Any thread may call this. */
    public void wake() {
        poller.wake();
    }

    /** Makes {@link #run} return. Any thread may call this. */
    public void stop() {
        stopping = true;
        wake();
    }

    public void run() {
        while (!stopping) {
            try {
                turn();
            } catch (InternalError fault) {
                // This is how the JVM reports a bus error. It comes late, so which client caused it is unknown.
                log.accept("a client's memory shrank under the device; hanging up on all clients");
                slots.forEach(VfioSlot::hangUp);
            }
        }
    }

    private void turn() {
        long sleep = work();
        for (int i = 0; i < slots.size(); i++) {
            slots.get(i).watch(poller, 2 * i);
        }
        poller.await(sleep);
        for (int i = 0; i < slots.size(); i++) {
            slots.get(i).serve(poller, 2 * i);
        }
    }

    /** Steps the parts for a slice at most, and returns how long they can be left alone. */
    private long work() {
        long end = clock.nanoTime() + SLICE;
        while (step() > 0) {
            lastWork = clock.nanoTime();
            if (lastWork >= end) {
                return 0;
            }
        }
        long deadline = Steppable.NEVER;
        for (int i = 0; i < parts.size(); i++) {
            deadline = Math.min(deadline, parts.get(i).nextDeadline());
        }
        long now = clock.nanoTime();
        if (now - lastWork < SPIN && CPUS_OF_A_GUEST * slots.size() < processors) {
            return 0;
        }
        long sleep = Math.min(Math.max(now - lastWork, FIRST_SLEEP), LONGEST_SLEEP);
        return Math.max(0, Math.min(deadline - now, sleep));
    }

    private int step() {
        int work = 0;
        for (int i = 0; i < parts.size(); i++) {
            work += parts.get(i).doWork();
        }
        return work;
    }

    @Override
    public void close() {
        slots.forEach(VfioSlot::close);
        poller.close();
    }
}
