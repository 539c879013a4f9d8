package org.hcaemu.host.driver;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.agrona.LangUtil;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.bus.Steppable;
import org.hcaemu.host.WaitTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Notes MSI-X messages as they come, runs their handlers once the device has returned, and does the driver's waiting.
 */
public final class InterruptLines implements Interrupts {
    /** More failures in one wait are taken for those of a broken bus, on which it would never end. */
    private static final int MOST_FAILURES = 64;

    private final Bus bus;
    private final @Nullable Runnable[] handlers = new Runnable[Long.SIZE];
    private long pending;
    private int shieldedWaits;

    /** What a handler threw during a shielded wait. */
    private @Nullable Throwable failure;

    /** Takes over the interrupts of this bus. */
    public InterruptLines(Bus bus) {
        this.bus = bus;
        bus.interruptsTo(this);
    }

    @Override
    public void raise(int vector) {
        if (vector >= 0 && vector < handlers.length) {
            pending |= 1L << vector;
        }
    }

    /** Runs the handlers of the pending vectors, and returns how many there were. */
    public int doWork() {
        if (shieldedWaits == 0) {
            throwFailure();
        }
        int work = 0;
        for (; pending != 0; work++) {
            int vector = Long.numberOfTrailingZeros(pending);
            pending &= pending - 1;
            Runnable handler = handlers[vector];
            if (handler != null) {
                handler.run();
            }
        }
        return work;
    }

    /** As {@link Bus#advance}, and handles the interrupts that come of it. */
    public boolean advance(long deadline) {
        if (doWork() > 0) {
            return true;
        }
        boolean more = bus.advance(deadline);
        return doWork() > 0 || more;
    }

    /** The time at which a wait of {@code timeout} nanoseconds ends. */
    public long deadline(long timeout) {
        long deadline = bus.nanoTime() + timeout;
        return deadline < timeout ? Steppable.NEVER : deadline;
    }

    /** Lets the world run until a condition holds. */
    public void await(BooleanSupplier condition, long timeout, String awaited, Supplier<String> reasonForStall) {
        long deadline = deadline(timeout);
        for (boolean more = true; !condition.getAsBoolean(); more = advance(deadline)) {
            if (!more) {
                throw new WaitTimeoutException(awaited, timeout, reasonForStall.get());
            }
        }
    }

    /**
     * As {@link #await}, for work that must not be left half done, such as a command. What a handler throws meanwhile
     * is kept, and thrown by the next wait of another kind.
     */
    public void awaitShielded(BooleanSupplier condition, long timeout, Supplier<String> awaited) {
        long deadline = deadline(timeout);
        int failures = 0;
        shieldedWaits++;
        try {
            for (boolean more = true; !condition.getAsBoolean(); ) {
                if (!more) {
                    // What was thrown is then the likelier cause.
                    throwFailure();
                    throw new WaitTimeoutException(awaited.get(), timeout);
                }
                try {
                    more = advance(deadline);
                } catch (RuntimeException | AssertionError e) {
                    if (++failures > MOST_FAILURES) {
                        throw e;
                    }
                    keep(e);
                }
            }
        } finally {
            shieldedWaits--;
        }
    }

    void handle(int vector, @Nullable Runnable handler) {
        handlers[vector] = handler;
    }

    @SuppressWarnings("ReferenceEquality") // a throwable can't suppress itself
    private void keep(Throwable thrown) {
        if (failure == null) {
            failure = thrown;
        } else if (failure != thrown) {
            failure.addSuppressed(thrown);
        }
    }

    private void throwFailure() {
        Throwable kept = failure;
        if (kept != null) {
            failure = null;
            LangUtil.rethrowUnchecked(kept);
        }
    }
}
