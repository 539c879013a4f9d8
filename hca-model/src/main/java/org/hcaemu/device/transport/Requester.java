package org.hcaemu.device.transport;

import java.util.List;
import org.hcaemu.bus.RingMap;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.memory.Umr;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.SendRing;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.prm.wqe.FenceMode;
import org.hcaemu.trace.KeyAccess;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.trace.WqeAnnounced;
import org.hcaemu.trace.WqeRejected;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * Works off a QP's send queue: starts WQEs in order, and cuts them into packets. It holds no payload, so a
 * retransmission reads the WQE again. Its alarm is the completer's timer.
 */
final class Requester extends SendRing.Worker {
    /** The most packets that may be unacknowledged. An acknowledgement is asked for four times in that span. */
    private static final int WINDOW = 128;

    private static final int LOG_ACK_INTERVAL = 5;
    private static final int MAX_IN_FLIGHT = 256;

    /** A Q_Key with this bit asks for the QP's own. */
    private static final int CONTROLLED_QKEY = 1 << 31;

    final Completer completer;
    final InFlight inFlight = new InFlight();

    /** The first PSN that no WQE has been given. */
    int nextPsn;

    /** The first PSN that has never been sent. */
    int unsentPsn;

    /** The index in {@link #inFlight} of the WQE that is being sent; its size, if all have been. */
    int cursor;

    /** The PSN that is sent next. */
    int sendPsn;

    /** The READs and atomics in flight. */
    int fetching;

    private final Qp qp;
    private final Transport transport;
    private final SendRing ring;
    private int messages;

    /** A packet whose index in its message has all these bits asks for an acknowledgement. */
    private int ackMask;

    /** A WQE in flight has failed, so no later one may start. */
    private boolean halted;

    private @Nullable WqeError flush;

    Requester(Qp qp, RingMap map, CompletionRing cq) {
        this.qp = qp;
        transport = qp.transport;
        int uar = qp.context.uarPage();
        long record = qp.parts.doorbellRecord();
        ring = new SendRing(transport.engine, transport.queues.uars(), qp.number(), uar, map, record, qp.service, this);
        completer = new Completer(qp, this, ring, cq);
        ring.open();
    }

    void startAt(int psn) {
        ackMask = (1 << Math.min(qp.context.logAckReqFreq(), LOG_ACK_INTERVAL)) - 1;
        nextPsn = psn;
        unsentPsn = psn;
        sendPsn = psn;
        completer.startAt(psn);
    }

    /** The QP is ready to send, for the first time or again. */
    void resume() {
        if (flush != null) {
            flush = null;
            halted = false;
            startAt(unsentPsn);
        }
        transport.scheduler.wake(this);
    }

    void stop() {
        ring.close();
    }

    void startFlushing(WqeError error) {
        flush = error;
        ring.readDoorbellRecord();
        transport.scheduler.cancelAlarm(this);
        transport.scheduler.wake(this);
    }

    /** Wakes the requester if it may have been waiting for an acknowledgement. */
    void onProgress() {
        if (cursor < inFlight.size() || ring.hasNext() || qp.state == QpState.SQ_DRAINING) {
            transport.scheduler.wake(this);
        }
    }

    void describe(QpContext out) {
        out.nextSendPsn(nextPsn)
                .ssn(Wrapping.to24(messages))
                .hwSqWqebbCounter(ring.retired())
                .swSqWqebbCounter(ring.posted());
        completer.describe(out);
    }

    @Override
    protected void onAlarm() {
        completer.onTimer();
    }

    @Override
    protected void run() {
        Request request = transport.sending;
        InFlight.Entry loaded = null;
        for (int budget = transport.budget(); budget > 0; budget--) {
            if (flush != null) {
                if (!flushOne(flush, request.wqe)) {
                    return;
                }
            } else if (!mayTransmit()) {
                return;
            } else if (cursor < inFlight.size()) {
                InFlight.Entry entry = inFlight.get(cursor);
                if (entry.error != null) {
                    return;
                }
                advance(entry, request, entry == loaded);
                loaded = entry;
            } else {
                loaded = start(request);
                if (loaded == null) {
                    return;
                }
                advance(loaded, request, true);
            }
        }
        transport.scheduler.wake(this);
    }

    @Override
    protected List<WqeAnnounced.Span> locatePayload(SendWqe wqe) {
        Request request = new Request(wqe);
        boolean sends = qp.state >= QpState.RTR && request.parse(qp) == null && !request.operation.fetches;
        return sends ? wqe.data.locate(qp.keyUser()) : List.of();
    }

    private boolean mayTransmit() {
        if (qp.state == QpState.SQ_DRAINING && inFlight.size() == 0) {
            qp.moveTo(QpState.SQD, "its send queue has drained");
            qp.raise(EventType.SQ_DRAINED);
        }
        return (qp.state == QpState.RTS || qp.state == QpState.SQ_DRAINING)
                && !completer.awaitsReceiver()
                && Wrapping.to24(sendPsn - completer.unacknowledgedPsn()) < WINDOW;
    }

    /** Puts the next WQE in flight, unless there is none or it must wait. */
    private InFlight.@Nullable Entry start(Request request) {
        if (!ring.hasNext() || halted || qp.state != QpState.RTS || inFlight.size() == MAX_IN_FLIGHT) {
            return null;
        }
        WqeError error = peek(request);
        if (error == null && mustWait(request)) {
            return null;
        }
        InFlight.Entry entry = take(request.wqe);
        if (error == null) {
            error = prepare(request);
        }
        if (error != null) {
            failWqe(entry, error);
        } else if (request.operation.kind != Operation.Kind.LOCAL) {
            entry.length = request.length;
            entry.fetches = request.operation.fetches;
            entry.packets = qp.packets(request.length);
            nextPsn = entry.endPsn();
            fetching += entry.fetches ? 1 : 0;
            messages++;
        }
        return entry;
    }

    private @Nullable WqeError peek(Request request) {
        WqeError error = ring.peek(request.wqe);
        if (error != null) {
            if (error.equals(WqeError.MALFORMED)) {
                ring.explain(request.wqe);
            }
            return error;
        }
        WqeRejected.Reason reason = request.parse(qp);
        if (reason == null) {
            return null;
        }
        ring.reject(request.wqe, reason, request.explain(reason, qp));
        return reason == WqeRejected.Reason.LENGTH ? WqeError.TOO_LONG : WqeError.MALFORMED;
    }

    /** UMRs take effect at once, so the small fence has nothing to wait for. */
    private boolean mustWait(Request request) {
        if (inFlight.size() == 0) {
            return false;
        }
        int fence = request.wqe.control.fm();
        return fence == FenceMode.STRONG_ORDERING
                || (fence >= FenceMode.FENCE && fetching > 0)
                || (request.operation.fetches && fetching >= 1 << qp.context.logSraMax());
    }

    private InFlight.Entry take(SendWqe wqe) {
        InFlight.Entry entry = inFlight.add();
        entry.counter = wqe.counter();
        entry.wqebbs = ring.take(wqe);
        entry.opcode = wqe.control.opcode();
        entry.signalled = wqe.isSignalled();
        entry.forcesEvent = wqe.forcesEvent();
        entry.fetches = false;
        entry.length = 0;
        entry.firstPsn = nextPsn;
        entry.packets = 0;
        entry.error = null;
        return entry;
    }

    /** Does what comes before the first packet. A bad key must stop a long message before any of it is sent. */
    private @Nullable WqeError prepare(Request request) {
        SendWqe wqe = request.wqe;
        if (request.operation == Operation.UMR) {
            Umr.Result result = transport.umr.execute(wqe.buffer, wqe.size(), qp.keyUser());
            if (result != Umr.Result.DONE) {
                boolean size = result == Umr.Result.TOO_SHORT;
                ring.reject(wqe, size ? WqeRejected.Reason.SIZE : WqeRejected.Reason.OPERATION, result.cause());
            }
            return WqeError.ofUmr(result);
        }
        if (request.operation.fetches || qp.packets(request.length) == 1) {
            return null;
        }
        KeyFault fault = wqe.data.check(qp.keyUser(), KeyAccess.LOCAL_READ);
        return fault == KeyFault.NONE ? null : WqeError.ofGather(fault);
    }

    /** Sends the next packet of the WQE at the cursor, or moves past one that has none. */
    private void advance(InFlight.Entry entry, Request request, boolean loaded) {
        if (entry.error != null) {
            return;
        }
        if (entry.packets == 0) {
            cursor++;
            completer.retireFinished();
            return;
        }
        WqeError error = loaded || completer.reload(entry, request) ? send(entry, request) : WqeError.MALFORMED;
        if (error != null) {
            failWqe(entry, error);
        }
    }

    private void failWqe(InFlight.Entry entry, WqeError error) {
        entry.error = error;
        halted = true;
        completer.retireFinished();
    }

    private @Nullable WqeError send(InFlight.Entry entry, Request request) {
        Operation operation = request.operation;
        int index = Wrapping.to24(sendPsn - entry.firstPsn);
        long offset = (long) index << qp.logMtu;
        boolean starts = entry.fetches || index == 0;
        boolean ends = entry.fetches || index == entry.packets - 1;
        Packet packet = transport.packetFor(qp, operation.onWire(qp.wire, starts, ends), sendPsn);
        if (qp.wire == BthTransport.UD && !address(packet, request)) {
            return WqeError.MALFORMED;
        }
        request.putHeaders(packet, qp, offset, starts, ends);
        KeyFault fault = entry.fetches ? KeyFault.NONE : gather(packet, request, offset);
        if (fault != KeyFault.NONE) {
            return WqeError.ofGather(fault);
        }
        packet.ackRequest = qp.isReliable() && (ends || (index & ackMask) == ackMask);
        int psn = ends ? entry.endPsn() : Wrapping.to24(sendPsn + 1);
        unsentPsn = sendPsn == unsentPsn ? psn : unsentPsn;
        sendPsn = psn;
        cursor += ends ? 1 : 0;
        transport.transmit(qp);
        if (flush == null) {
            completer.onSent();
        }
        return null;
    }

    /** Sets the payload of the packet at this offset of its message. */
    private KeyFault gather(Packet packet, Request request, long offset) {
        int bytes = (int) Math.min(qp.mtu(), request.length - offset);
        return request.wqe.data.view(qp.keyUser(), offset, bytes, packet.payload, transport.payload);
    }

    private boolean address(Packet packet, Request request) {
        AddressVector vector = request.vector;
        packet.route = transport.datagramRoute;
        packet.destinationQp = vector.dqpDctNumber();
        packet.sourceQp = qp.service == ServiceType.QP1 ? Qp.GSI : qp.number();
        packet.qkey = (vector.qkey() & CONTROLLED_QKEY) != 0 ? qp.context.qKey() : vector.qkey();
        if (transport.routing.fill(packet.route, vector, qp.number())) {
            return true;
        }
        ring.reject(
                request.wqe,
                WqeRejected.Reason.OPERATION,
                "RoCE is off, or src_addr_index " + vector.srcAddrIndex() + " is not set in the RoCE address table");
        return false;
    }

    /** Gives the oldest WQE its flush CQE. False if none is left. */
    private boolean flushOne(WqeError error, SendWqe wqe) {
        if (inFlight.size() == 0) {
            if (!ring.hasNext()) {
                return false;
            }
            ring.peek(wqe);
            take(wqe);
        }
        completer.retireInError(error);
        return true;
    }
}
