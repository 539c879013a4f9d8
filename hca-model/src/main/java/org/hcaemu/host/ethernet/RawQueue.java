package org.hcaemu.host.ethernet;

import org.hcaemu.host.Rollback;
import org.hcaemu.host.WaitTimeoutException;
import org.hcaemu.host.driver.InterruptLines;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.memory.QueueMemory;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.wqe.WorkQueue;
import org.jspecify.annotations.Nullable;

/** An SQ or an RQ, with the CQ that it alone completes on. */
public abstract class RawQueue extends NicObject {
    private static final long TIMEOUT = RdmaDevice.DEFAULT_TIMEOUT.toNanos();

    /** For the completions that the queue takes itself. */
    final FrameCompletion taken = new FrameCompletion();

    RawQueue(Nic nic, NicObject.Kind kind) {
        super(nic, kind);
    }

    /** Arm it and wait for its events, but poll this queue and not the CQ. */
    public abstract CompletionQueue cq();

    /** Asks the device for the queue's {@link EthernetQueueState}. */
    public abstract int state();

    /** Takes the next completion, or returns null. It does not wait, so it does not let the adapter run. */
    public final @Nullable FrameCompletion poll() {
        FrameCompletion completion = new FrameCompletion();
        return poll(completion) ? completion : null;
    }

    /** As {@link #poll()} without allocating: fills in a completion of yours, or returns false. */
    public abstract boolean poll(FrameCompletion into);

    /** Lets the world run until there is a completion, good or bad, for at most {@link RdmaDevice#DEFAULT_TIMEOUT}. */
    public final FrameCompletion await() {
        return await(new FrameCompletion());
    }

    /** As {@link #await()} without allocating: fills in a completion of yours, and returns it. */
    public final FrameCompletion await(FrameCompletion into) {
        InterruptLines interrupts = nic.driver().interrupts();
        long deadline = interrupts.deadline(TIMEOUT);
        for (boolean more = true; !poll(into); more = interrupts.advance(deadline)) {
            if (!more) {
                throw new WaitTimeoutException("completion of " + this, TIMEOUT, explainStall());
            }
        }
        return into;
    }

    /** Says why there is no completion to take. */
    @Internal
    public abstract String explainStall();

    /** Moves the queue to its error state, in which its WQEs complete as flushed. */
    public final void stop() {
        move(state(), EthernetQueueState.ERR);
    }

    /** Resets the queue, drops its completions, and makes it ready again. */
    public final void restart() {
        move(state(), EthernetQueueState.RST);
        forgetWork();
        move(EthernetQueueState.RST, EthernetQueueState.RDY);
    }

    abstract void move(int from, int to);

    abstract void forgetWork();

    /** Fills in the part of a {@code wq} context that says where the ring is. */
    static WorkQueue describe(WorkQueue wq, Nic nic, Ring ring, DoorbellRecord record) {
        return wq.pd(nic.pd.number())
                .dbrAddr(record.deviceAddress())
                .logWqSz(ring.logSize())
                .logWqStride(ring.logStride());
    }

    static Ring newRing(Nic nic, int entries, int logStride, Rollback rollback) {
        int logSize = Ring.logOf(entries);
        HostBuffer buffer = nic.driver().queueMemory().allocate(QueueMemory.NO_POOL, 1L << (logSize + logStride));
        return new Ring(rollback.add(buffer), 0, logSize, logStride);
    }
}
