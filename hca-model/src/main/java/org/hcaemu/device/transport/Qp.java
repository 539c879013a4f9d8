package org.hcaemu.device.transport;

import org.hcaemu.bus.RingMap;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.CounterSet;
import org.hcaemu.device.queue.ReceivePool;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.eq.EventQueueType;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.QpStateChanged;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Topic;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/** A queue pair: its context, its state, and what its requester and responder share. */
final class Qp extends DeviceObject implements CompletionRing.User {
    /** The number that packets for the general services QP carry. */
    static final int GSI = 1;

    private static final Route NO_ROUTE = new Route();

    /** What CREATE_QP has found for a QP. */
    record Parts(
            @Nullable RingMap sendRing,
            @Nullable RingMap receiveRing,
            long doorbellRecord,
            @Nullable CompletionRing sendCq,
            @Nullable CompletionRing receiveCq,
            @Nullable ReceivePool pool) {}

    final Transport transport;
    final QpContext context = new QpContext().allocate();
    final Parts parts;
    final int service;

    /** The high bits of its opcodes, a {@link BthTransport}. */
    final int wire;

    final int userIndex;

    int state = QpState.RST;
    CounterSet counters;

    // From the transition to RTR on.
    Route route = NO_ROUTE;
    boolean forcesLoopback;
    int remoteQpn;
    int logMtu;
    int ackTimeout;

    private final boolean reliable;
    private @Nullable KeyUser keyUser;
    private @Nullable Requester requester;
    private @Nullable Responder responder;

    Qp(Transport transport, QpContext created, Parts parts, CounterSet counters) {
        this.transport = transport;
        this.parts = parts;
        this.counters = counters;
        context.copy(created);
        service = created.st();
        userIndex = created.userIndex();
        wire = switch (service) {
            case ServiceType.UC -> BthTransport.UC;
            case ServiceType.UD, ServiceType.QP1 -> BthTransport.UD;
            case ServiceType.XRC -> BthTransport.XRC;
            default -> BthTransport.RC;
        };
        reliable = wire == BthTransport.RC || wire == BthTransport.XRC;
    }

    boolean isReliable() {
        return reliable;
    }

    int mtu() {
        return 1 << logMtu;
    }

    /** The packets of a message; an empty one has one. */
    int packets(long bytes) {
        return bytes == 0 ? 1 : (int) ((bytes + mtu() - 1) >>> logMtu);
    }

    KeyUser keyUser() {
        if (keyUser == null) {
            int pd = service == ServiceType.REG_UMR ? KeyUser.ANY_PD : context.pd();
            keyUser = new KeyUser(QueueKind.SEND, number(), pd, context.rlky());
        }
        return keyUser;
    }

    /** Null in the reset state, and without a send queue. */
    @Nullable
    Requester requester() {
        return requester;
    }

    /** Null in the reset state. */
    @Nullable
    Responder responder() {
        return responder;
    }

    /** Leaves the reset state: the rings start at 0. */
    void start() {
        RingMap sendRing = parts.sendRing();
        CompletionRing sendCq = parts.sendCq();
        if (sendRing != null && sendCq != null) {
            requester = new Requester(this, sendRing, sendCq);
            sendCq.attach(this);
        }
        responder = new Responder(this);
        if (parts.receiveCq() != null) {
            parts.receiveCq().attach(this);
        }
    }

    /** Returns to the reset state, or ends: all WQEs are dropped without CQEs. */
    void stop() {
        if (requester != null) {
            requester.stop();
        }
        if (responder != null) {
            responder.stop();
        }
        requester = null;
        responder = null;
        if (parts.sendCq() != null) {
            parts.sendCq().detach(this);
        }
        if (parts.receiveCq() != null) {
            parts.receiveCq().detach(this);
        }
    }

    /** A cause says why the device did it; a command gives none. */
    void moveTo(int next, String cause) {
        int from = state;
        state = next;
        if (transport.trace.wants(Topic.STATE)) {
            Bytes bytes = Bytes.copyOf(describe(new QpContext().allocate()).buffer(), 0, QpContext.SIZE);
            transport.trace.emit(new QpStateChanged(number(), from, next, cause, bytes));
        }
    }

    /** Enters the error state. Both queues then flush, with this error. */
    void fail(WqeError flush, String cause) {
        if (state == QpState.ERR) {
            return;
        }
        moveTo(QpState.ERR, cause);
        if (requester != null) {
            requester.startFlushing(flush);
        }
        if (responder != null) {
            responder.startFlushing(flush);
        }
    }

    /** Raises an asynchronous event of an {@link EventType}. */
    void raise(int eventType) {
        transport.queues.eqs().queueEvent(eventType, EventQueueType.QP, number());
    }

    @Override
    public void onCqFailure() {
        if (state != QpState.ERR) {
            counters.count(QueryQCounterOut.CQ_OVERFLOW_OFFSET);
            raise(EventType.WQ_CATAS_ERROR);
            fail(WqeError.FLUSHED, "its CQ has failed");
        }
    }

    /** Writes the context as QUERY_QP shows it. */
    QpContext describe(QpContext out) {
        out.copy(context).state(state);
        if (requester != null) {
            requester.describe(out);
        }
        if (responder != null) {
            responder.describe(out);
        }
        return out;
    }
}
