package org.hcaemu.device.ethernet;

import java.util.List;
import java.util.Objects;
import org.hcaemu.bus.RingMap;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.memory.Right;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.device.queue.SendRing;
import org.hcaemu.device.queue.SendRings;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.device.queue.UserIndex;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.eq.EventQueueType;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.ethernet.SqContext;
import org.hcaemu.prm.wqe.EthernetSegment;
import org.hcaemu.prm.wqe.WorkQueue;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.WqeAnnounced;
import org.jspecify.annotations.Nullable;

/** An Ethernet send queue. It runs its WQEs in order, a bounded number of frames in each step. */
final class Sq extends EthernetQueue {
    private static final int FRAMES_PER_STEP = 32;
    private static final int IDLE = -1;

    final SqContext context = new SqContext().allocate();

    final Pacer pacer;

    private final Transmitter transmitter;
    private final SendWqe wqe;
    private final int domain;
    private final Worker worker = new Worker();
    private @Nullable SendRing ring;
    private @Nullable KeyUser keyUser;

    // The WQE that has been taken, and has frames left to send.
    private int counter;
    private int wqebbs;
    private int nextFrame = IDLE;

    /** Read before the last frame left: by the wall clock, it has arrived by the time that its CQE is made. */
    private long sentAt;

    /** An SQ without a TIS has the domain {@link Receiver#FROM_OUTSIDE}, and sends no frames. */
    Sq(
            Engine engine,
            EventQueues eqs,
            Transmitter transmitter,
            SqContext given,
            CompletionRing cq,
            int domain,
            RateLimits rates) {
        super(engine, eqs, EventQueueType.SQ, QueueKind.ETHERNET_SEND, cq);
        this.transmitter = transmitter;
        this.domain = domain;
        wqe = transmitter.wqe;
        context.copy(given);
        pacer = new Pacer(engine, rates);
        pacer.use(given.packetPacingRateLimitIndex());
    }

    /** Called once the queue has its number. */
    void place(SendRings rings, RingMap map, long doorbellRecord) {
        WorkQueue wq = context.wq();
        keyUser = new KeyUser(QueueKind.ETHERNET_SEND, number(), wq.pd(), context.rlky());
        ring = rings.ofSq(number(), wq.uarPage(), map, doorbellRecord, worker);
    }

    KeyUser keyUser() {
        return Objects.requireNonNull(keyUser);
    }

    SendRing ring() {
        return Objects.requireNonNull(ring);
    }

    int domain() {
        return domain;
    }

    /** Takes another entry of the table of rates, and no longer waits for the old one. */
    void pace(int index) {
        pacer.use(index);
        if (worker.hasAlarm()) {
            engine.scheduler().cancelAlarm(worker);
            engine.scheduler().wake(worker);
        }
    }

    SqContext query() {
        context.wq().hwCounter(ring().retired()).swCounter(ring().posted());
        return context.state(state()).packetPacingRateLimitIndex(pacer.index());
    }

    @Override
    void start() {
        ring().open();
        ring().takeDoorbells();
    }

    @Override
    void startFlushing() {
        pace(0);
        ring().readDoorbellRecord();
        engine.scheduler().wake(worker);
    }

    @Override
    void stop() {
        // Linux takes it that a queue which stops being ready has given up its rate.
        pace(0);
        ring().close();
        nextFrame = IDLE;
    }

    private boolean hasWork() {
        return (nextFrame != IDLE || ring().hasNext())
                && (state() == EthernetQueueState.RDY || context.flushInErrorEn());
    }

    /** Works on one WQE, and returns what that cost of the budget. */
    private int step(int budget) {
        WqeError error = nextFrame == IDLE ? take() : resume();
        if (state() == EthernetQueueState.ERR) {
            finish(flushError);
            return 1;
        }
        int first = nextFrame;
        error = error == null ? transmitter.prepare(this) : error;
        while (error == null
                && nextFrame < transmitter.frames()
                && nextFrame - first < budget
                && transmitter.vport.hasRoom()
                && !pacer.mustWait()) {
            sentAt = wqe.isSignalled() ? engine.timestamp() : 0;
            error = transmitter.send(this, nextFrame++);
        }
        int cost = Math.max(1, nextFrame - first);
        if (error != null || nextFrame >= transmitter.frames()) {
            finish(error);
        }
        return cost;
    }

    private @Nullable WqeError take() {
        WqeError error = ring().peek(wqe);
        if (WqeError.MALFORMED.equals(error) && state() == EthernetQueueState.RDY) {
            ring().explain(wqe);
        }
        counter = wqe.counter();
        wqebbs = ring().take(wqe);
        nextFrame = 0;
        return error;
    }

    private @Nullable WqeError resume() {
        return ring().reread(counter, wqe) ? null : WqeError.MALFORMED;
    }

    private void finish(@Nullable WqeError error) {
        nextFrame = IDLE;
        ring().retire(wqebbs);
        int userIndex = UserIndex.inCqe(context.userIndex(), 0);
        if (error != null) {
            if (ring().reportsError(wqe.control.ce())) {
                cq.completeInError(error, wqe.control.opcode(), number(), counter, userIndex);
            }
            if (state() == EthernetQueueState.RDY) {
                fail(error);
            }
        } else if (wqe.isSignalled()) {
            Cqe cqe = cq.begin(CqeOpcode.REQ, number(), counter, userIndex).sWqeOpcode(wqe.control.opcode());
            if (transmitter.frames() > 0) {
                cqe.timestamp(sentAt);
            }
            cq.complete(wqe.forcesEvent());
        }
    }

    private final class Worker extends SendRing.Worker {
        @Override
        protected void run() {
            int budget = FRAMES_PER_STEP;
            while (budget > 0 && hasWork()) {
                if (state() == EthernetQueueState.RDY && !transmitter.vport.hasRoom()) {
                    transmitter.vport.awaitRoom(this, false);
                    return;
                }
                if (pacer.mustWait()) {
                    pacer.await(this, number());
                    return;
                }
                budget -= step(budget);
            }
            if (hasWork()) {
                engine.scheduler().wake(this);
            }
        }

        @Override
        protected List<WqeAnnounced.Span> locatePayload(SendWqe peeked) {
            return Transmitter.sendsFrames(peeked) && Transmitter.listFrames(peeked, new EthernetSegment())
                    ? peeked.transfer.begin(keyUser(), Right.LOCAL_READ, 0).locate()
                    : List.of();
        }
    }
}
