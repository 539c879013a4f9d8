package org.hcaemu.device.ethernet;

import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.eq.EventQueueType;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.trace.EthernetQueueChanged;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Topic;

/** What an SQ and an RQ have in common: a CQ, and three states. */
abstract class EthernetQueue extends DeviceObject implements CompletionRing.User {
    final Engine engine;
    final CompletionRing cq;

    /** What the WQEs that are flushed complete with. */
    WqeError flushError = WqeError.FLUSHED;

    private final QueueKind kind;
    private final int eventQueueType;
    private final EventQueues eqs;
    private int state = EthernetQueueState.RST;

    /** Events name it by an {@link EventQueueType}, and the trace by its kind. */
    EthernetQueue(Engine engine, EventQueues eqs, int eventQueueType, QueueKind kind, CompletionRing cq) {
        this.eventQueueType = eventQueueType;
        this.engine = engine;
        this.eqs = eqs;
        this.kind = kind;
        this.cq = cq;
    }

    /** Refuses what neither kind of queue can be created with. */
    static void requireNew(int state, int timestampFormat) {
        CommandFailure.refuseIf(state != EthernetQueueState.RST, "creating a queue in a state other than RST");
        CommandFailure.requireRange("ts_format", timestampFormat, 0, 1);
    }

    /** The queue leaves its reset state. */
    abstract void start();

    /** The queue has entered its error state. */
    abstract void startFlushing();

    /** The queue forgets all its work. */
    abstract void stop();

    final int state() {
        return state;
    }

    /** Refuses a MODIFY command's change of state unless it can be made. Only a reset ends the error state. */
    final void requireTransition(int from, int to) {
        if (from != state) {
            throw CommandFailure.of(
                    CommandStatus.BAD_RES_STATE_ERR,
                    "%s is in state %s, not %s",
                    kind.label(number()),
                    EthernetQueueState.nameOf(state),
                    EthernetQueueState.nameOf(from));
        }
        if (EthernetQueueState.enumeration().find(to) == null
                || (from == EthernetQueueState.ERR && to == EthernetQueueState.RDY)) {
            throw CommandFailure.badParameter(
                    "a queue can't go from %s to %s", EthernetQueueState.nameOf(from), EthernetQueueState.nameOf(to));
        }
    }

    final void moveTo(int next, String cause) {
        int previous = state;
        if (next == previous) {
            return;
        }
        if (engine.trace().wants(Topic.STATE)) {
            engine.trace().emit(new EthernetQueueChanged(kind, number(), previous, next, cause));
        }
        state = next;
        if (previous == EthernetQueueState.RST) {
            start();
            cq.attach(this);
        }
        if (next == EthernetQueueState.ERR) {
            startFlushing();
        } else if (next == EthernetQueueState.RST) {
            close();
        }
    }

    /** Call it when the queue is destroyed. */
    final void close() {
        stop();
        cq.detach(this);
        flushError = WqeError.FLUSHED;
    }

    /** A WQE has completed with an error that stops the queue. */
    final void fail(WqeError error) {
        flushError = error.flush();
        moveTo(EthernetQueueState.ERR, error.toString());
    }

    @Override
    public final void onCqFailure() {
        if (state == EthernetQueueState.RDY) {
            moveTo(EthernetQueueState.ERR, "its CQ has failed");
            eqs.queueEvent(EventType.WQ_CATAS_ERROR, eventQueueType, number());
        }
    }
}
