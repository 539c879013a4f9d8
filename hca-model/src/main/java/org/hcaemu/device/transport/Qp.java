package org.hcaemu.device.transport;

import java.util.Objects;
import org.hcaemu.bus.RingMap;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.engine.Awkwardness;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.BadBlock;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.memory.SignatureReports;
import org.hcaemu.device.port.Routing;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.device.queue.PageFaults;
import org.hcaemu.device.queue.QCounterSet;
import org.hcaemu.device.queue.ReceivePool;
import org.hcaemu.device.queue.ReceiveRing;
import org.hcaemu.device.queue.ReceiveRings;
import org.hcaemu.device.queue.ReceiveSource;
import org.hcaemu.device.queue.TagList;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.eq.EventQueueType;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.trace.QpStateChanged;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Topic;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** A queue pair: its context and state, and the requester and responder that it has outside the reset state. */
class Qp extends DeviceObject implements Endpoint, CompletionRing.User, SignatureReports {
    private static final int PACKETS_PER_STEP = 64;

    /** What CREATE_QP has found for a QP. */
    record Parts(
            @Nullable RingMap sendRing,
            @Nullable RingMap receiveRing,
            long doorbellRecord,
            @Nullable CompletionRing sendCq,
            @Nullable CompletionRing receiveCq,
            @Nullable ReceivePool pool) {}

    final Engine engine;
    final Service service;
    final QpContext context;
    final Parts parts;
    final int userIndex;
    int state = QpState.RST;
    QCounterSet counters;
    Path path = Path.NONE;
    int ackTimeout;

    private final EventQueues eqs;
    private @Nullable KeyUser keyUser;
    private @Nullable Requester requester;
    private @Nullable Responder responder;
    private @Nullable ReceiveRing receiveRing;

    Qp(Engine engine, EventQueues eqs, Service service, QpContext created, Parts parts, QCounterSet counters) {
        this.engine = engine;
        this.eqs = eqs;
        this.service = service;
        this.parts = parts;
        this.counters = counters;
        context = new QpContext().allocate().copy(created);
        userIndex = created.userIndex();
    }

    /** One that shares all that another was created with, and is ready to be given its responder. */
    Qp(Qp template) {
        engine = template.engine;
        eqs = template.eqs;
        service = template.service;
        parts = template.parts;
        counters = template.counters;
        context = template.context;
        userIndex = template.userIndex;
        keyUser = template.keyUser();
        state = QpState.RTS;
        takeNumberOf(template);
    }

    final void serveWith(Responder only) {
        responder = only;
    }

    KeyUser keyUser() {
        if (keyUser == null) {
            keyUser = new KeyUser(
                    QueueKind.SEND, number(), service.hasDomain() ? context.pd() : KeyUser.ANY_PD, context.rlky());
        }
        return keyUser;
    }

    /** How many packets one of its tasks may send before it lets the others run. */
    int budget() {
        return engine.awkward().is(Awkwardness.INTERLEAVED_QPS) ? 1 : PACKETS_PER_STEP;
    }

    /** Null in the reset state, and without a send queue. */
    @Nullable
    Requester requester() {
        return requester;
    }

    /** There is none in the reset state. */
    Responder responder() {
        return Objects.requireNonNull(responder);
    }

    /** Leaves the reset state: the rings start at 0. */
    void start(Requesters requesters, ReceiveRings rings) {
        requester = requesters.create(this);
        if (parts.sendCq() != null) {
            parts.sendCq().attach(this);
        }
        if (parts.receiveRing() != null) {
            KeyUser owner = new KeyUser(QueueKind.RECEIVE, number(), context.pd(), context.rlky());
            receiveRing = rings.create(owner, parts.receiveRing(), parts.doorbellRecord(), ReceiveRing.Form.CYCLIC);
            receiveRing.open();
        }
        ReceiveSource source = receiveRing != null ? receiveRing : parts.pool();
        CompletionRing cq = parts.receiveCq();
        TagList tags = source == null ? null : source.tags();
        Inlet own = source == null || cq == null ? null : new Inlet(source, cq, userIndex);
        responder = service.newResponder(this, tags == null ? own : tags.inlet);
        if (cq != null) {
            cq.attach(this);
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
        if (receiveRing != null) {
            receiveRing.close();
        }
        keyUser = null;
        requester = null;
        responder = null;
        receiveRing = null;
        if (parts.sendCq() != null) {
            parts.sendCq().detach(this);
        }
        if (parts.receiveCq() != null) {
            parts.receiveCq().detach(this);
        }
    }

    @Override
    public void receive(Packet packet, boolean looped) {
        if ((looped && path.forcesLoopback()) || service.hears(this, packet)) {
            deliver(packet);
        }
    }

    /** Takes a packet whose addresses are right. */
    void deliver(Packet packet) {
        int transport = Opcodes.transport(packet.opcode);
        if (responder == null || state == QpState.INIT || state == QpState.ERR) {
            refuse(packet, Reason.QP_NOT_READY, state, QpState.RTR);
        } else if (!service.speaks(transport)) {
            refuse(packet, Reason.WRONG_TRANSPORT, transport, service.wire);
        } else if (!service.sharesPartition(this, packet)) {
            service.refuseStranger(this, packet);
        } else if (Opcodes.isRequest(packet.opcode)) {
            responder.receive(packet);
        } else if (requester != null) {
            requester.completer.receive(packet);
        }
    }

    /** Tells the trace of a packet that is dropped or NAKed. */
    void refuse(Packet packet, Reason reason, long seen, long expected) {
        Inbound.refuse(engine.trace(), packet, reason, seen, expected);
    }

    Outcome invalid(Packet packet, Reason reason, long seen, long expected) {
        refuse(packet, reason, seen, expected);
        return Outcome.INVALID_REQUEST;
    }

    Outcome violation(Packet packet, Reason reason, long seen, long expected) {
        refuse(packet, reason, seen, expected);
        return Outcome.VIOLATION;
    }

    /** Whether there is no mismatch. If there is one, the trace is told. */
    boolean accepts(Packet packet, Routing.@Nullable Mismatch mismatch) {
        if (mismatch != null) {
            refuse(packet, mismatch.reason, mismatch.seen, mismatch.expected);
        }
        return mismatch == null;
    }

    /** A cause says why the device did it; a command gives none. */
    void moveTo(int next, String cause) {
        int from = state;
        state = next;
        if (engine.trace().wants(Topic.STATE)) {
            Bytes bytes = Bytes.copyOf(describe(new QpContext().allocate()).buffer(), 0, QpContext.SIZE);
            engine.trace().emit(new QpStateChanged(number(), from, next, cause, bytes));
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
        responder().startFlushing(flush);
        if (receiveRing != null) {
            receiveRing.flushWith(responder());
        }
    }

    /** A send WQE has failed. An unreliable QP goes on receiving. */
    void failSendQueue(WqeError flush, String cause) {
        if (service.reliable) {
            fail(flush, cause);
        } else {
            moveTo(QpState.SQER, cause);
            Objects.requireNonNull(requester).startFlushing(flush);
        }
    }

    PageFaults pageFaults() {
        return eqs.pageFaults;
    }

    /** Raises an asynchronous event of an {@link EventType}. */
    void raise(int eventType) {
        eqs.queueEvent(eventType, EventQueueType.QP, number());
    }

    @Override
    public void onCqFailure() {
        if (state != QpState.ERR) {
            counters.count(QueryQCounterOut.CQ_OVERFLOW_OFFSET);
            raise(EventType.WQ_CATAS_ERROR);
            fail(WqeError.FLUSHED, "its CQ has failed");
        }
    }

    @Override
    public void onSignatureError(BadBlock block, boolean sends) {
        SignatureCompletions.report(this, block, sends);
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
        if (receiveRing != null) {
            receiveRing.available();
            out.hwRqCounter(receiveRing.taken()).swRqCounter(receiveRing.posted());
        }
        return out;
    }
}
