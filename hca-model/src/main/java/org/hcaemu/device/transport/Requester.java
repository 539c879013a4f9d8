package org.hcaemu.device.transport;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import org.hcaemu.bus.RingMap;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Obstacle;
import org.hcaemu.device.memory.Right;
import org.hcaemu.device.queue.Flaw;
import org.hcaemu.device.queue.InjectedErrors;
import org.hcaemu.device.queue.SendRing;
import org.hcaemu.device.queue.SendRings;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wqe.FenceMode;
import org.hcaemu.trace.WqeAnnounced;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * Works off a QP's send queue: starts WQEs in order, and cuts them into packets, as far as the window and the link have
 * room. It holds no payload, so a retransmission reads the WQE again.
 */
final class Requester extends SendRing.Worker {
    /**
     * The packets that may be unacknowledged, beyond those that the links to the peer and back hold. An acknowledgement
     * is asked for four times in that span.
     */
    private static final int WINDOW = 128;

    private static final int LOG_ACK_INTERVAL = 5;
    /** With the longest READ, this stays within the half of all PSNs that lie ahead. */
    private static final int WIDEST_WINDOW = 1 << 21;

    /** The code of 131 µs. A shorter ACK timeout could run out while a request and its answer wait behind trains. */
    private static final int LEAST_TIMEOUT_FOR_TRAINS = 5;

    final Completer completer;
    /** Only a DC initiator has one. */
    final @Nullable Dialer dialer;

    private final Qp qp;
    final SendWindow window = new SendWindow();
    private final SendRing ring;
    private final Outbound outbound;
    private final KeyedMemory memory;
    private final LocalChanges changes;
    /** Holds a WQE of this QP only within one run. */
    private final Request request;

    private int messages;
    /** Null unless INIT2INIT_QP has set {@code mmo}. */
    private @Nullable MemoryCopy copy;
    /** A packet whose index in its message has all these bits asks for an acknowledgement. */
    private int ackMask;

    /** A signature error has begun the draining, which therefore stops no WQE before the next fenced one. */
    private boolean drainsToFence;

    private @Nullable WqeError flush;
    private @Nullable RequesterFault fault;

    /** The device's own WQEs that wait to start, ahead of the ring's. Null while there is none. */
    private @Nullable ArrayDeque<Offload> offloads;
    /** The ring's counter when a command failed the QP, or -1. */
    private int postedAtCommand = -1;

    Requester(
            Qp qp,
            SendRings rings,
            Outbound outbound,
            KeyedMemory memory,
            LocalChanges changes,
            Request request,
            ResponseScatter scatter) {
        this.qp = qp;
        this.outbound = outbound;
        this.memory = memory;
        this.changes = changes;
        this.request = request;
        RingMap map = Objects.requireNonNullElse(qp.parts.sendRing(), SendRing.NONE);
        ring = rings.ofQp(qp.number(), qp.context.uarPage(), map, qp.parts.doorbellRecord(), qp.service.type, this);
        dialer = qp.service.newDialer(qp, window, this);
        completer = new Completer(qp, window, ring, this, scatter);
        ring.open();
    }

    void enableCopies(boolean on) {
        copy = on ? new MemoryCopy(qp, ring, request, memory) : null;
    }

    void offload(Offload wqe) {
        if (offloads == null) {
            offloads = new ArrayDeque<>();
        }
        offloads.add(wqe);
        qp.engine.scheduler().wake(this);
    }

    /** Whether an answer that has come may let it do something. */
    boolean hasWork() {
        return window.hasUnsent()
                || ring.hasNext()
                || qp.state == QpState.SQ_DRAINING
                || dialer != null
                || offloads != null;
    }

    void startAt(int psn) {
        ackMask = (1 << Math.min(qp.context.logAckReqFreq(), LOG_ACK_INTERVAL)) - 1;
        window.startAt(psn);
        ring.takeDoorbells();
    }

    /** The QP is ready to send, for the first time or again. */
    void resume() {
        drainsToFence = false;
        if (qp.ackTimeout != 0 && qp.ackTimeout < LEAST_TIMEOUT_FOR_TRAINS) {
            outbound.refuseTrains();
        }
        if (flush != null) {
            flush = null;
            startAt(window.unsentPsn());
        }
        qp.engine.scheduler().wake(this);
    }

    /** Stops sending until the page that a WQE has just met is there. One fault is raised at a time. */
    void awaitPage(SendWindow.Entry entry, int packetBytes) {
        if (entry.offload != null) {
            // No driver could find the page from a WQE that is in no ring.
            memory.refuseAbsence(qp.keyUser());
            failWqe(entry, WqeError.ofScatter(Obstacle.ABSENT_PAGE));
        } else if (fault == null) {
            fault = new RequesterFault(qp, this, window, entry.counter, packetBytes, memory.absence());
        }
    }

    /** The page fault has ended. */
    void goOn() {
        fault = null;
        qp.engine.scheduler().wake(this);
    }

    private void dropFault() {
        if (fault != null) {
            fault.drop();
            fault = null;
        }
    }

    void drainToFence() {
        drainsToFence = true;
        qp.moveTo(QpState.SQ_DRAINING, "a signature error");
        qp.engine.scheduler().wake(this);
    }

    void stop() {
        dropFault();
        ring.close();
        completer.stopTimer();
    }

    void startFlushing(WqeError error) {
        dropFault();
        flush = error;
        if (copy != null) {
            copy.abandon();
        }
        ring.readDoorbellRecord();
        completer.stopTimer();
        qp.engine.scheduler().wake(this);
    }

    /** It is a command that has started the flushing. */
    void flushByCommand() {
        postedAtCommand = ring.posted();
    }

    void describe(QpContext out) {
        out.nextSendPsn(window.nextPsn())
                .ssn(Wrapping.to24(messages))
                .hwSqWqebbCounter(ring.retired())
                .swSqWqebbCounter(ring.posted());
        completer.describe(out);
    }

    @Override
    protected void run() {
        SendWindow.Entry loaded = null;
        for (int budget = qp.budget(); budget > 0; budget--) {
            if (flush != null) {
                if (!flushOne()) {
                    return;
                }
                continue;
            }
            if (!mayTransmit()) {
                return;
            }
            if (!window.hasUnsent()) {
                loaded = start();
                if (loaded == null) {
                    return;
                }
                if (loaded.error != null) {
                    continue;
                }
            }
            SendWindow.Entry entry = window.current();
            if (entry.error != null || !isConnectedFor(entry) || !advance(entry, entry == loaded, budget)) {
                return;
            }
            budget -= entry.packets > 1 ? outbound.followers() : 0;
            loaded = entry;
        }
        qp.engine.scheduler().wake(this);
    }

    @Override
    protected List<WqeAnnounced.Span> locatePayload(SendWqe wqe) {
        Request announced = new Request(wqe);
        boolean sends = qp.state >= QpState.RTR && announced.parse(qp) == null && !announced.operation.fetches;
        return sends ? wqe.transfer.begin(qp.keyUser(), Right.LOCAL_READ, 0).locate() : List.of();
    }

    private boolean mayTransmit() {
        if (dialer != null) {
            completer.flushFailedStream();
            if (!dialer.hangUpIfIdle()) {
                return false;
            }
        }
        if (qp.state == QpState.SQ_DRAINING && window.isEmpty() && !isCopying()) {
            qp.moveTo(QpState.SQD, "its send queue has drained");
            completer.cq.settle();
            qp.raise(EventType.SQ_DRAINED);
        }
        int unacknowledged = window.distanceTo(window.sendPsn());
        return (qp.state == QpState.RTS || qp.state == QpState.SQ_DRAINING)
                && !completer.awaitsReceiver()
                && fault == null
                && (unacknowledged < WINDOW || unacknowledged < widestWindow());
    }

    private int widestWindow() {
        return (int) Math.min(WIDEST_WINDOW, WINDOW + outbound.roundTripPackets(qp.path));
    }

    /** How many packets could go as a train: in the window, and before the last or up to one that asks. */
    private int room(SendWindow.Entry entry, int index, int budget) {
        int packets = Math.min(budget, entry.packets - 1 - index);
        packets = qp.service.reliable ? Math.min(packets, ackMask - (index & ackMask) + 1) : packets;
        int unacknowledged = window.distanceTo(window.sendPsn());
        return unacknowledged + packets <= WINDOW ? packets : Math.min(packets, widestWindow() - unacknowledged);
    }

    /** Puts the next WQE in flight, unless there is none or it must wait. */
    private SendWindow.@Nullable Entry start() {
        if (offloads != null && !isCopying()) {
            return startOffload(offloads);
        }
        if (!ring.hasNext() || (qp.state != QpState.RTS && !passesDrain()) || !window.takesWqe()) {
            return null;
        }
        WqeError error = peek();
        if (error == null ? mustWait() : dialer != null && !window.isEmpty()) {
            return null;
        }
        error = stepCopy(vet(error));
        if (isCopying()) {
            qp.engine.scheduler().wake(this);
            return null;
        }
        return launch(error);
    }

    /** What fails a WQE before it has any effect. A copy is asked at each step, and counts once for a fault. */
    private @Nullable WqeError vet(@Nullable WqeError found) {
        WqeError error = dialer == null ? found : dial(dialer, found);
        return error != null || isCopying()
                ? error
                : InjectedErrors.of(qp.engine.mishaps().wqeSyndrome(qp.number(), qp.service.type));
    }

    /** Whether the ring's next WQE is a copy that has begun. */
    private boolean isCopying() {
        return copy != null && copy.isUnderWay();
    }

    private SendWindow.@Nullable Entry startOffload(ArrayDeque<Offload> waiting) {
        loadOffload(waiting);
        if (qp.state != QpState.RTS || !window.takesWqe() || mustWait()) {
            return null;
        }
        SendWindow.Entry entry = takeOffload(waiting);
        window.assign(entry, request.length, qp.path.packets(request.length), request.operation.fetches);
        return entry;
    }

    private void loadOffload(ArrayDeque<Offload> waiting) {
        request.wqe.load(waiting.element().wqe);
        request.parse(qp);
    }

    /** Puts the offload that was loaded in the window. */
    private SendWindow.Entry takeOffload(ArrayDeque<Offload> waiting) {
        SendWindow.Entry entry = window.add(request.wqe, 0);
        entry.offload = waiting.remove();
        offloads = waiting.isEmpty() ? null : waiting;
        return entry;
    }

    /** Copies the next bytes, if the WQE is a copy and has no error so far. */
    private @Nullable WqeError stepCopy(@Nullable WqeError found) {
        if (found != null || request.operation != Operation.COPY) {
            if (copy != null) {
                copy.abandon();
            }
            return found;
        }
        return copy == null
                ? ring.reject(
                        request.wqe, Flaw.OPERATION, "an MMO needs mmo in the QP's context, which INIT2INIT_QP sets")
                : copy.step();
    }

    /** Takes the WQE that has been read off the ring, and gives it its PSNs or its error. */
    private SendWindow.Entry launch(@Nullable WqeError found) {
        SendWindow.Entry entry = window.add(request.wqe, ring.take(request.wqe));
        WqeError error = found == null ? changes.apply(qp, ring, request) : found;
        if (error != null) {
            failWqe(entry, error);
        } else if (request.operation.kind != Operation.Kind.LOCAL) {
            window.assign(entry, request.length, qp.path.packets(request.length), request.operation.fetches);
            messages++;
        }
        return entry;
    }

    private @Nullable WqeError dial(Dialer connector, @Nullable WqeError found) {
        WqeError flushed = connector.enterStream(request);
        if (flushed != null || found != null) {
            return flushed != null ? flushed : found;
        }
        String obstacle = request.operation.kind == Operation.Kind.LOCAL ? null : connector.dial(request);
        return obstacle == null ? null : ring.reject(request.wqe, Flaw.OPERATION, obstacle);
    }

    private boolean passesDrain() {
        return isCopying()
                || (drainsToFence && ring.peek(request.wqe) == null && request.wqe.control.fm() < FenceMode.FENCE);
    }

    private @Nullable WqeError peek() {
        WqeError error = ring.peek(request.wqe);
        if (error != null) {
            if (error.equals(WqeError.MALFORMED)) {
                ring.explain(request.wqe);
            }
            return error;
        }
        Flaw flaw = request.parse(qp);
        return flaw == null ? null : ring.reject(request.wqe, flaw, request.explain(flaw, qp));
    }

    /** UMRs take effect at once, so the small fence has nothing to wait for. */
    private boolean mustWait() {
        if (window.isEmpty()) {
            return false;
        }
        int fence = request.wqe.control.fm();
        return fence == FenceMode.STRONG_ORDERING
                || (dialer != null && !dialer.admits(request))
                || (fence >= FenceMode.FENCE && window.fetching() > 0)
                || (request.operation.fetches && window.fetching() >= 1 << qp.context.logSraMax());
    }

    private boolean isConnectedFor(SendWindow.Entry entry) {
        return dialer == null || entry.packets == 0 || dialer.connect();
    }

    /** Sends the current WQE's next packet, or moves past one that has none. False if the link has no room. */
    private boolean advance(SendWindow.Entry entry, boolean loaded, int budget) {
        if (entry.packets == 0) {
            window.skip();
            completer.retireFinished();
            return true;
        }

        if (!outbound.admits(this, qp.path, false)) {
            return false;
        }
        WqeError error = loaded || request.reload(qp, ring, entry) ? send(entry, budget) : WqeError.MALFORMED;
        if (error != null) {
            failWqe(entry, error);
        }
        return true;
    }

    /** Null if the WQE waits for a page, which on UC it can't. */
    private @Nullable WqeError onGatherStopped(SendWindow.Entry entry, DmaTransfer transfer, int packetBytes) {
        if (transfer.isAbsent()) {
            if (qp.service.type != ServiceType.UC) {
                awaitPage(entry, packetBytes);
                return null;
            }
            memory.refuseAbsence(qp.keyUser());
        }
        return WqeError.ofGather(transfer.obstacle());
    }

    void failWqe(SendWindow.Entry entry, WqeError error) {
        window.fail(entry, error);
        completer.retireFinished();
    }

    private @Nullable WqeError send(SendWindow.Entry entry, int budget) {
        Path path = qp.path;
        Service service = qp.service;
        int index = Wrapping.to24(window.sendPsn() - entry.firstPsn);
        long offset = (long) index << path.logMtu();
        boolean starts = entry.fetches || index == 0;
        boolean ends = entry.fetches || index == entry.packets - 1;
        Packet packet = outbound.begin(path, request.operation.onWire(service.wire, starts, ends), window.sendPsn());
        String unaddressed = service.address(packet, qp, request.wqe);
        if (unaddressed != null) {
            return ring.reject(request.wqe, Flaw.OPERATION, unaddressed);
        }
        request.putHeaders(packet, offset, starts, ends);
        if (!entry.fetches) {
            DmaTransfer transfer = request.wqe.transfer.begin(qp.keyUser(), Right.LOCAL_READ, offset);
            int bytes = (int) Math.min(path.mtu(), entry.length - offset);
            if (!outbound.carry(transfer, bytes)) {
                return onGatherStopped(entry, transfer, bytes);
            }
            if (!starts && !ends) {
                index += outbound.lengthen(transfer, path, room(entry, index, budget), entry == window.oldest());
            }
        }
        boolean asks = service.reliable && (ends || (index & ackMask) == ackMask);
        packet.ackRequest = asks && packet.followers == 0;
        packet.lastAsks = asks;
        window.sent(entry, packet.count(), ends, asks);
        if (ends && entry.isSignalled() && !service.reliable) {
            entry.sentAt = qp.engine.timestamp();
        }
        long leaves = outbound.send(path);
        if (flush == null) {
            completer.onSent(asks, leaves);
        }
        return null;
    }

    /** Gives the oldest WQE its flush CQE. False if none is left. */
    private boolean flushOne() {
        if (window.isEmpty() && offloads != null) {
            ArrayDeque<Offload> waiting = offloads;
            loadOffload(waiting);
            takeOffload(waiting);
        } else if (window.isEmpty()) {
            if (!ring.hasNext()) {
                return false;
            }
            ring.peek(request.wqe);
            window.add(request.wqe, ring.take(request.wqe));
        }
        if (window.oldest().counter == postedAtCommand) {
            flush = WqeError.POSTED_IN_ERROR;
        }
        completer.retireInError(Objects.requireNonNull(flush));
        return true;
    }
}
