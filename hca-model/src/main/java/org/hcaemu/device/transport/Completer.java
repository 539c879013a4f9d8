package org.hcaemu.device.transport;

import java.util.Objects;
import org.agrona.DirectBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.engine.Scheduler;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.SendRing;
import org.hcaemu.device.queue.UserIndex;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.InlineCqe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.prm.qp.RequesterScatter;
import org.hcaemu.prm.wire.Aeth;
import org.hcaemu.prm.wire.AethKind;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.Retransmitting;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;

/**
 * Takes the answers to a requester's packets, and retires its WQEs in order. When something is lost it rewinds the
 * window to the oldest PSN that is not acknowledged: go-back-N. Its task is the timer, which runs only while a packet
 * that has left the port awaits its answer, or while an RNR NAK is waited out.
 */
final class Completer extends Task {
    private static final long TIMEOUT_UNIT_NANOS = 4096;
    private static final int LEAST_TIMEOUT_OF_A_CARD = 16;
    private static final int RNR_FOR_EVER = 7;
    /** The waits that the codes of an RNR NAK stand for, in units of 10 microseconds. */
    private static final int[] RNR_WAITS = {
        65536, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192,
        256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192, 12288, 16384, 24576, 32768, 49152
    };

    private static final long RNR_UNIT_NANOS = 10_000;

    private final Qp qp;
    private final Scheduler scheduler;
    private final SendWindow window;
    private final SendRing ring;
    final CompletionRing cq;
    private final Requester requester;
    private final ResponseScatter scatter;
    /** When the last packet that asked for an answer leaves the port, or 0 if it left at once. */
    private long askedAt;

    private int retries;
    private int rnrRetries;
    private boolean awaitsReceiver;
    /** A WQE of a DC initiator has failed, and those that are in flight with it have yet to be flushed. */
    private boolean streamHasFailed;
    /** It has gone back, and nothing has been acknowledged since: further signs of the same loss mean nothing. */
    private boolean recovering;

    Completer(Qp qp, SendWindow window, SendRing ring, Requester requester, ResponseScatter scatter) {
        this.qp = qp;
        this.window = window;
        this.ring = ring;
        this.requester = requester;
        this.scatter = scatter;
        scheduler = qp.engine.scheduler();
        cq = Objects.requireNonNull(qp.parts.sendCq() == null ? qp.parts.receiveCq() : qp.parts.sendCq());
    }

    /** Whether it is waiting out an RNR NAK. */
    boolean awaitsReceiver() {
        return awaitsReceiver;
    }

    void describe(QpContext out) {
        out.lastAckedPsn(Wrapping.to24(window.unacknowledgedPsn() - 1))
                .curRetryCount(Math.max(0, out.retryCount() - retries))
                .curRnrRetry(Math.max(0, out.rnrRetry() - rnrRetries));
    }

    /** A packet is leaving. Without acknowledgements, that is all that a WQE waits for. */
    void onSent(boolean asks, long leaves) {
        if (asks) {
            askedAt = leaves;
            if (!hasAlarm()) {
                restartTimer();
            }
        } else if (!qp.service.reliable) {
            window.acknowledge(window.sendPsn());
            retireFinished();
        }
    }

    void stopTimer() {
        scheduler.cancelAlarm(this);
    }

    /** Runs the timer for a connect that leaves at this time, as for a packet that asks for an answer. */
    void awaitHandshake(long leaves) {
        askedAt = leaves;
        startTimer();
    }

    /** A handshake has ended, or must be made again. */
    void sendFromOldest() {
        window.rewind();
        stopTimer();
        scheduler.wake(requester);
    }

    /** Flushes what was in flight when a stream failed, if one has, and starts afresh. */
    void flushFailedStream() {
        if (streamHasFailed) {
            while (!window.isEmpty()) {
                retireInError(WqeError.FLUSHED);
            }
            window.startAt(window.nextPsn());
            streamHasFailed = false;
            forgetRetries();
        }
    }

    private boolean hasFailed() {
        return streamHasFailed || qp.state == QpState.ERR;
    }

    private void forgetRetries() {
        retries = 0;
        rnrRetries = 0;
        recovering = false;
        awaitsReceiver = false;
    }

    void receive(Packet packet) {
        if (requester.dialer != null && (streamHasFailed || !requester.dialer.passes(packet))) {
            return;
        }
        int ahead = window.distanceTo(packet.psn);
        int outstanding = window.distanceTo(window.unsentPsn());
        if (Opcodes.operation(packet.opcode) != BthOperation.ACKNOWLEDGE) {
            if (ahead < outstanding && acknowledgeBefore(packet.psn)) {
                takeResponse(packet);
            }
        } else if (kindOf(packet.syndrome) == AethKind.ACK) {
            if (ahead < outstanding) {
                acknowledgeBefore(Wrapping.to24(packet.psn + 1));
            }
        } else if (ahead <= outstanding && acknowledgeBefore(packet.psn) && ahead < outstanding) {
            takeNak(packet.syndrome);
        }
    }

    private static int kindOf(int syndrome) {
        return Aeth.kindIn(Aeth.syndromeWord(syndrome));
    }

    /**
     * Any answer acknowledges all that came before it, except READs and atomics, which need their own. Returns false
     * if one of those was skipped, which implies that its response is lost, or if the QP has failed.
     */
    private boolean acknowledgeBefore(int psn) {
        int before = window.unacknowledgedPsn();
        boolean skipped = false;
        while (window.unacknowledgedPsn() != psn && !hasFailed() && !skipped) {
            SendWindow.Entry oldest = window.oldest();
            skipped = oldest.fetches;
            if (!skipped) {
                window.acknowledge(Wrapping.precedes24(psn, oldest.endPsn()) ? psn : oldest.endPsn());
                retireFinished();
            }
        }
        if (window.unacknowledgedPsn() != before) {
            progressed();
        }
        if (skipped && !recovering) {
            qp.counters.count(QueryQCounterOut.IMPLIED_NAK_SEQ_ERR_OFFSET);
            retry(Retransmitting.Cause.IMPLIED_NAK);
        }
        return !skipped && !hasFailed();
    }

    private void progressed() {
        if (hasFailed()) {
            return;
        }
        forgetRetries();
        restartTimer();
        if (requester.hasWork()) {
            scheduler.wake(requester);
        }
    }

    private void takeNak(int syndrome) {
        if (kindOf(syndrome) == AethKind.RNR_NAK) {
            receiverNotReady(Aeth.valueIn(Aeth.syndromeWord(syndrome)));
            return;
        }
        switch (syndrome) {
            case AethSyndrome.NAK_PSN_SEQUENCE -> {
                qp.counters.count(QueryQCounterOut.PACKET_SEQ_ERR_OFFSET);
                if (!recovering) {
                    retry(Retransmitting.Cause.SEQUENCE_NAK);
                }
            }
            case AethSyndrome.NAK_INVALID_REQUEST -> fail(WqeError.REMOTE_INVALID_REQUEST);
            case AethSyndrome.NAK_REMOTE_ACCESS -> fail(WqeError.REMOTE_ACCESS);
            case AethSyndrome.NAK_REMOTE_OPERATION -> fail(WqeError.REMOTE_OPERATION);
            default -> fail(WqeError.BAD_RESPONSE);
        }
    }

    /** The peer has answered, so the count of timeouts starts again. */
    private void receiverNotReady(int waitCode) {
        qp.counters.count(QueryQCounterOut.RNR_NAK_RETRY_ERR_OFFSET);
        if (awaitsReceiver) {
            return;
        }
        int limit = qp.context.rnrRetry();
        if (limit != RNR_FOR_EVER && rnrRetries++ >= limit) {
            fail(WqeError.RNR_RETRY_EXCEEDED);
            return;
        }
        retries = 0;
        awaitsReceiver = true;
        goBack(Retransmitting.Cause.RECEIVER_NOT_READY, limit - rnrRetries);
        scheduler.setAlarm(this, RNR_WAITS[waitCode] * RNR_UNIT_NANOS);
    }

    /** The timer has run out. */
    @Override
    protected void run() {
        if (awaitsReceiver) {
            awaitsReceiver = false;
            scheduler.wake(requester);
        } else {
            qp.counters.count(QueryQCounterOut.LOCAL_ACK_TIMEOUT_ERR_OFFSET);
            retry(Retransmitting.Cause.TIMEOUT);
        }
    }

    private void retry(Retransmitting.Cause cause) {
        if (retries++ >= qp.context.retryCount()) {
            fail(WqeError.RETRY_EXCEEDED);
            return;
        }
        goBack(cause, qp.context.retryCount() - retries);
        stopTimer();
        scheduler.wake(requester);
    }

    private void goBack(Retransmitting.Cause cause, int retriesLeft) {
        Trace trace = qp.engine.trace();
        if (trace.wants(Topic.FAULT)) {
            trace.emit(new Retransmitting(qp.number(), window.unacknowledgedPsn(), cause, retriesLeft));
        }
        if (requester.dialer != null) {
            requester.dialer.onRetry();
        }
        recovering = true;
        window.rewind();
    }

    private void restartTimer() {
        if (window.awaitsAnswer()) {
            startTimer();
        } else {
            stopTimer();
        }
    }

    private void startTimer() {
        if (qp.ackTimeout == 0) {
            stopTimer();
        } else {
            long untilItLeaves =
                    askedAt == 0 ? 0 : Math.max(0, askedAt - qp.engine.clock().nanoTime());
            scheduler.setAlarm(this, untilItLeaves + timeoutNanos());
        }
    }

    /**
     * Virtual time has the specification's formula. A card has a floor, and waits twice as long as the formula says.
     */
    private long timeoutNanos() {
        return qp.engine.byWallClock()
                ? (2 * TIMEOUT_UNIT_NANOS) << Math.max(qp.ackTimeout, LEAST_TIMEOUT_OF_A_CARD)
                : TIMEOUT_UNIT_NANOS << qp.ackTimeout;
    }

    /** Takes a packet of a READ's response, or an atomic's, that is the next one due. */
    private void takeResponse(Packet packet) {
        SendWindow.Entry entry = window.oldest();
        boolean atomic = Opcodes.hasAtomicAckEth(packet.opcode);
        if (!entry.fetches || atomic == (entry.opcode == WqeOpcode.RDMA_READ)) {
            fail(WqeError.BAD_RESPONSE);
            return;
        }
        int mtu = qp.path.mtu();
        long offset = (long) Wrapping.to24(packet.psn - entry.firstPsn) * mtu;
        int bytes = (int) Math.min(mtu, entry.length - offset);
        if (!atomic && packet.payload.capacity() != bytes) {
            qp.refuse(packet, PacketRefused.Reason.PATH_MTU, packet.payload.capacity(), mtu);
            fail(WqeError.BAD_RESPONSE);
            return;
        }
        DirectBuffer data = scatter.dataOf(packet, bytes);
        boolean inCqe = entry.isSignalled() && fitsInCqe(entry.length);
        WqeError error = inCqe ? null : scatter.store(qp, ring, entry, offset, data, bytes);
        if (error != null) {
            if (error.equals(WqeError.PAGE_FAULT)) {
                // The response is dropped, and asked for again once the page is there.
                goBack(Retransmitting.Cause.PAGE_FAULT, qp.context.retryCount() - retries);
                stopTimer();
                awaitsReceiver = false;
                requester.awaitPage(entry, bytes);
            } else {
                fail(error);
            }
            return;
        }
        if (packet.followers > 0) {
            scatter.absorb(packet);
        }
        window.acknowledge(Wrapping.to24(packet.psn + 1));
        if (inCqe) {
            removeOldest(true);
            beginCqe(entry);
            cq.inline(data, 0, bytes);
            cq.complete(entry.forcesEvent());
        }
        retireFinished();
        progressed();
    }

    private boolean fitsInCqe(long length) {
        return length > 0
                && switch (qp.context.csReq()) {
                    case RequesterScatter.UP_TO_32B -> length <= InlineCqe.INLINE_DATA_COUNT;
                    case RequesterScatter.UP_TO_64B -> length <= cq.inlineRoom();
                    default -> false;
                };
    }

    /** Retires the oldest WQEs while they are done, and fails the QP at one that has failed. */
    void retireFinished() {
        while (!window.isEmpty() && !hasFailed() && qp.state != QpState.SQER) {
            SendWindow.Entry oldest = window.oldest();
            if (oldest.error != null) {
                fail(oldest.error);
            } else if (window.unacknowledgedPsn() == oldest.endPsn()) {
                removeOldest(true);
                if (oldest.isSignalled()) {
                    beginCqe(oldest);
                    cq.complete(oldest.forcesEvent());
                }
            } else {
                return;
            }
        }
    }

    private void beginCqe(SendWindow.Entry entry) {
        Cqe cqe = cq.begin(CqeOpcode.REQ, qp.number(), entry.counter, UserIndex.inCqe(qp.userIndex, 0))
                .sWqeOpcode(entry.opcode)
                .byteCnt(entry.length);
        if (!qp.service.reliable && entry.packets > 0) {
            cqe.timestamp(entry.sentAt);
        }
    }

    /** Fails the oldest WQE, and with it its stream or the send queue. */
    void fail(WqeError error) {
        boolean offloaded = window.oldest().offload != null;
        String cause = (offloaded ? "a rendezvous" : "send WQE " + window.oldest().counter) + " failed with " + error;
        if (offloaded) {
            qp.raise(EventType.WQ_CATAS_ERROR);
        }
        retireInError(error);
        if (requester.dialer != null && requester.dialer.containsFailure()) {
            streamHasFailed = true;
            stopTimer();
            scheduler.wake(requester);
        } else {
            qp.failSendQueue(error.flush(), cause);
        }
    }

    /** Gives the oldest WQE an error CQE, signalled or not, unless it asks for one only if it is the first. */
    void retireInError(WqeError error) {
        SendWindow.Entry oldest = window.oldest();
        removeOldest(false);
        if (oldest.offload == null && ring.reportsError(oldest.completion)) {
            qp.counters.countRequesterError(error);
            cq.completeInError(error, oldest.opcode, qp.number(), oldest.counter, UserIndex.inCqe(qp.userIndex, 0));
        }
    }

    /** This comes before the CQE, after which the WQE is software's. */
    private void removeOldest(boolean succeeded) {
        SendWindow.Entry oldest = window.oldest();
        if (oldest.offload == null) {
            ring.retire(oldest.wqebbs);
        } else {
            oldest.offload.listener.onEnd(succeeded);
        }
        window.removeOldest();
    }
}
