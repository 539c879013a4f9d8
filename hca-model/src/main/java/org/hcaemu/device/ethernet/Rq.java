package org.hcaemu.device.ethernet;

import java.util.Objects;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.memory.Right;
import org.hcaemu.device.port.VportCounters;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.device.queue.QCounterSet;
import org.hcaemu.device.queue.ReceivePool;
import org.hcaemu.device.queue.ReceiveRing;
import org.hcaemu.device.queue.ReceiveSource;
import org.hcaemu.device.queue.ReceiveWqe;
import org.hcaemu.device.queue.UserIndex;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.eq.EventQueueType;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.ethernet.RqContext;
import org.hcaemu.prm.ethernet.RqMemoryType;
import org.hcaemu.prm.ethernet.StrideByteCount;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.prm.wqe.WqType;
import org.hcaemu.trace.FrameDropped;
import org.hcaemu.trace.QueueKind;
import org.jspecify.annotations.Nullable;

/** An Ethernet receive queue. It never makes the port wait: a frame that finds no WQE is dropped and counted. */
final class Rq extends EthernetQueue {
    private static final int FLUSHES_PER_STEP = 64;
    private static final int MOST_DROPS = 0xff;

    final RqContext context = new RqContext().allocate();
    QCounterSet counterSet;

    private final VportCounters vportCounters;
    private final ReceiveCompletions completions;
    private final ReceiveWqe wqe;
    private final @Nullable Strides strides;
    private final StrideByteCount strideCount = new StrideByteCount().allocate();
    private final Task flusher = new Task() {
        @Override
        protected void run() {
            flush();
        }
    };
    private @Nullable ReceiveRing ring;
    private @Nullable ReceiveSource source;
    private @Nullable KeyUser keyUser;
    private int drops;

    Rq(
            Engine engine,
            EventQueues eqs,
            ReceiveWqe wqe,
            VportCounters counters,
            RqContext given,
            CompletionRing cq,
            QCounterSet set) {
        super(engine, eqs, EventQueueType.RQ, QueueKind.ETHERNET_RECEIVE, cq);
        context.copy(given);
        vportCounters = counters;
        counterSet = set;
        this.wqe = wqe;
        boolean striding =
                given.memRqType() == RqMemoryType.INLINE && given.wq().wqType() > WqType.CYCLIC;
        strides = striding ? new Strides(given.wq()) : null;
        completions = new ReceiveCompletions(engine, cq, striding);
    }

    /** Gives the queue, once it has its number, a ring of its own. */
    void place(ReceiveRing own) {
        ring = own;
        source = own;
        keyUser = own.keyUser();
    }

    /** Has the queue take its WQEs from an RMP. */
    void share(ReceivePool shared) {
        source = shared;
        KeyUser owner = shared.keyUser();
        keyUser = new KeyUser(owner.kind(), owner.number(), owner.pd(), owner.reservedLkey() || context.rlky());
    }

    RqContext query() {
        if (ring != null) {
            ring.available();
            context.wq().hwCounter(ring.taken()).swCounter(ring.posted());
        }
        return context.state(state());
    }

    void receive(ReceivedFrame frame) {
        if (state() != EthernetQueueState.RDY) {
            FrameDropped.emit(engine.trace(), FrameDropped.Reason.QUEUE_NOT_READY, number());
            return;
        }
        frame.prepare(!context.vsd(), context.scatterFcs());
        if (strides != null) {
            receiveInStrides(frame, strides);
        } else if (takeWqe()) {
            scatter(frame, 0, frame.cqe.wqeCounter(wqe.counter()));
        }
    }

    /** A frame never spans WQEs: a filler CQE gives back the strides that are too few for it. */
    private void receiveInStrides(ReceivedFrame frame, Strides room) {
        int needed = room.neededFor(frame.length());
        if (needed > room.perWqe()) {
            tooLong();
            return;
        }
        if (needed > room.left()) {
            if (room.left() > 0) {
                complete(giveBack(room).opcode(CqeOpcode.RESP_SEND), null);
            }
            if (!takeWqe()) {
                return;
            }
            room.startWqe();
        }
        int offset = room.offset();
        frame.cqe
                .wqeId(wqe.counter())
                .wqeCounter(room.consume(needed))
                .byteCnt(strideCount
                        .clear()
                        .strides(needed)
                        .bytes(frame.length())
                        .value());
        scatter(frame, offset, frame.cqe);
    }

    private Cqe giveBack(Strides room) {
        int left = room.left();
        return completions
                .blank()
                .wqeId(wqe.counter())
                .wqeCounter(room.consume(left))
                .byteCnt(strideCount
                        .clear()
                        .filler(true)
                        .strides(Math.min(left, Short.MAX_VALUE))
                        .value());
    }

    private boolean takeWqe() {
        if (!source().hasNext()) {
            drops = Math.min(drops + 1, MOST_DROPS);
            counterSet.count(QueryQCounterOut.OUT_OF_BUFFER_OFFSET);
            FrameDropped.emit(engine.trace(), FrameDropped.Reason.NO_RECEIVE_WQE, number());
            return false;
        }
        source().take(wqe);
        return true;
    }

    private ReceiveSource source() {
        return Objects.requireNonNull(source);
    }

    /** A WQE that is too short fails alone, so that no sender can stop the queue. Any other error stops it. */
    private void scatter(ReceivedFrame frame, int offset, Cqe cqe) {
        if (wqe.isReadable() && offset + frame.length() > wqe.room()) {
            tooLong();
            complete(cqe, WqeError.TOO_SHORT);
            return;
        }
        WqeError error = WqeError.UNREADABLE;
        if (wqe.isReadable()) {
            DmaTransfer transfer = wqe.transfer.begin(Objects.requireNonNull(keyUser), Right.LOCAL_WRITE, offset);
            boolean done = transfer.write(frame.bytes, 0, frame.length()) == DmaTransfer.End.DONE;
            error = done ? null : WqeError.ofScatter(transfer.obstacle());
        }
        if (error == null) {
            complete(cqe.rxDropCounter(drops), null);
            drops = 0;
        } else {
            vportCounters.countReceiveError(frame.length());
            complete(cqe, error);
            fail(error);
        }
    }

    private void tooLong() {
        vportCounters.countWqeTooSmall();
        FrameDropped.emit(engine.trace(), FrameDropped.Reason.RECEIVE_TOO_SHORT, number());
    }

    private void complete(Cqe cqe, @Nullable WqeError error) {
        cqe.userIndex(UserIndex.inCqe(context.userIndex(), source().sharedNumber()));
        if (error == null) {
            completions.add(cqe.timestamp(engine.timestamp()));
        } else {
            counterSet.countResponderError(error);
            completions.addError(cqe, error);
        }
    }

    @Override
    void start() {
        if (ring != null) {
            ring.open();
        }
    }

    @Override
    void startFlushing() {
        if (ring != null && context.flushInErrorEn()) {
            ring.flushWith(flusher);
            engine.scheduler().wake(flusher);
        }
    }

    private void flush() {
        ReceiveRing own = Objects.requireNonNull(ring);
        if (strides != null && strides.left() > 0) {
            complete(giveBack(strides), flushError);
        }
        for (int i = 0; i < FLUSHES_PER_STEP && own.hasNext(); i++) {
            own.take(wqe);
            if (strides != null) {
                strides.startWqe();
            }
            complete(strides == null ? completions.blank().wqeCounter(wqe.counter()) : giveBack(strides), flushError);
        }
        if (own.hasNext()) {
            engine.scheduler().wake(flusher);
        }
    }

    @Override
    void stop() {
        completions.flush();

        engine.scheduler().cancel(flusher);
        drops = 0;
        if (ring != null) {
            ring.close();
        }
        if (strides != null) {
            strides.consume(strides.left());
        }
    }
}
