package org.hcaemu.device.transport;

import java.util.Objects;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** The receiving side of a QP. It serves requests as they arrive; its task sends the answers, and flushes the WQEs. */
abstract class Responder extends Task {
    final Qp qp;
    final Delivery delivery;
    /** The PSN that the next request must have, where requests have an order. */
    int expectedPsn;

    private @Nullable WqeError flush;
    private boolean owesLastWqeEvent;

    Responder(Qp qp, @Nullable Inlet inlet, KeyedMemory memory) {
        this.qp = qp;
        delivery = new Delivery(qp, inlet, memory);
    }

    abstract void receive(Packet request);

    /** Sends up to this many answers, and returns how much of that budget is left. */
    int answer(int budget) {
        return budget;
    }

    /** A command ends the connection: memory is read for no further response. */
    void fallSilent() {}

    void describe(QpContext out) {
        out.nextRcvPsn(expectedPsn).rmsn(0);
    }

    final void stop() {
        fallSilent();
        delivery.abandonMatch(false);
        qp.engine.scheduler().cancel(this);
    }

    final void startFlushing(WqeError error) {
        flush = error;
        delivery.abandonMatch(true);
        owesLastWqeEvent = qp.parts.pool() != null;
        qp.engine.scheduler().wake(this);
    }

    @Override
    protected final void run() {
        int budget = answer(qp.budget());
        while (flush != null && budget > 0 && delivery.flushOne(flush)) {
            budget--;
        }
        if (budget == 0) {
            qp.engine.scheduler().wake(this);
        } else if (owesLastWqeEvent) {
            owesLastWqeEvent = false;
            Objects.requireNonNull(qp.parts.receiveCq()).settle();
            qp.raise(EventType.SRQ_LAST_WQE);
        }
    }
}
