package org.hcaemu.device.transport;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.SendRing;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.device.queue.UserIndex;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.InlineCqe;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.prm.qp.RequesterScatter;
import org.hcaemu.prm.wire.Aeth;
import org.hcaemu.prm.wire.AethKind;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.KeyAccess;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.Retransmitting;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.WqeRejected;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;

/**
 * Takes the answers to a requester's packets, and retires its WQEs in order. When something is lost it sends the
 * requester back to the oldest PSN that is not acknowledged: go-back-N.
 */
final class Completer {
    private static final long TIMEOUT_UNIT_NANOS = 4096;
    private static final int RNR_FOR_EVER = 7;

    /** The waits that the codes of an RNR NAK stand for, in units of 10 microseconds. */
    private static final int[] RNR_WAITS = {
        65536, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192,
        256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192, 12288, 16384, 24576, 32768, 49152
    };

    private static final long RNR_UNIT_NANOS = 10_000;

    private final Qp qp;
    private final Transport transport;
    private final Requester requester;
    private final InFlight inFlight;
    private final SendRing ring;
    private final CompletionRing cq;
    private int unacknowledgedPsn;
    private int retries;
    private int rnrRetries;
    private boolean awaitsReceiver;

    /** It has gone back, and nothing has been acknowledged since: further signs of the same loss mean nothing. */
    private boolean recovering;

    Completer(Qp qp, Requester requester, SendRing ring, CompletionRing cq) {
        this.qp = qp;
        this.requester = requester;
        this.ring = ring;
        this.cq = cq;
        transport = qp.transport;
        inFlight = requester.inFlight;
    }

    void startAt(int psn) {
        unacknowledgedPsn = psn;
    }

    int unacknowledgedPsn() {
        return unacknowledgedPsn;
    }

    /** Whether it is waiting out an RNR NAK. */
    boolean awaitsReceiver() {
        return awaitsReceiver;
    }

    void describe(QpContext out) {
        out.lastAckedPsn(Wrapping.to24(unacknowledgedPsn - 1))
                .curRetryCount(Math.max(0, out.retryCount() - retries))
                .curRnrRetry(Math.max(0, out.rnrRetry() - rnrRetries));
    }

    /** A packet has left. Without acknowledgements, that is all that a WQE waits for. */
    void onSent() {
        if (!qp.isReliable()) {
            unacknowledgedPsn = requester.sendPsn;
            retireFinished();
        } else if (!requester.hasAlarm()) {
            restartTimer();
        }
    }

    /** Reads a WQE in flight again. False if the driver has changed it into something else. */
    boolean reload(InFlight.Entry entry, Request request) {
        SendWqe wqe = request.wqe;
        if (ring.reread(entry.counter, wqe)
                && wqe.control.opcode() == entry.opcode
                && request.parse(qp) == null
                && request.length == entry.length) {
            return true;
        }
        ring.reject(wqe, WqeRejected.Reason.MISPLACED, "it has changed since it was started");
        return false;
    }

    void receive(Packet packet) {
        int ahead = Wrapping.to24(packet.psn - unacknowledgedPsn);
        int outstanding = Wrapping.to24(requester.unsentPsn - unacknowledgedPsn);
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
        int before = unacknowledgedPsn;
        boolean skipped = false;
        while (unacknowledgedPsn != psn && qp.state != QpState.ERR && !skipped) {
            InFlight.Entry oldest = inFlight.get(0);
            skipped = oldest.fetches;
            if (!skipped) {
                unacknowledgedPsn = Wrapping.precedes24(psn, oldest.endPsn()) ? psn : oldest.endPsn();
                retireFinished();
            }
        }
        if (unacknowledgedPsn != before) {
            progressed();
        }
        if (skipped && !recovering) {
            qp.counters.count(QueryQCounterOut.IMPLIED_NAK_SEQ_ERR_OFFSET);
            retry(Retransmitting.Cause.IMPLIED_NAK);
        }
        return !skipped && qp.state != QpState.ERR;
    }

    private void progressed() {
        if (qp.state == QpState.ERR) {
            return;
        }
        retries = 0;
        rnrRetries = 0;
        recovering = false;
        awaitsReceiver = false;
        if (Wrapping.precedes24(requester.sendPsn, unacknowledgedPsn)) {
            rewind();
        }
        restartTimer();
        requester.onProgress();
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
        transport.scheduler.setAlarm(requester, RNR_WAITS[waitCode] * RNR_UNIT_NANOS);
    }

    void onTimer() {
        if (awaitsReceiver) {
            awaitsReceiver = false;
            transport.scheduler.wake(requester);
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
        transport.scheduler.cancelAlarm(requester);
        transport.scheduler.wake(requester);
    }

    private void goBack(Retransmitting.Cause cause, int retriesLeft) {
        if (transport.trace.wants(Topic.FAULT)) {
            transport.trace.emit(new Retransmitting(qp.number(), unacknowledgedPsn, cause, retriesLeft));
        }
        recovering = true;
        rewind();
    }

    private void rewind() {
        requester.cursor = 0;
        requester.sendPsn = unacknowledgedPsn;
    }

    private void restartTimer() {
        if (unacknowledgedPsn == requester.unsentPsn || qp.ackTimeout == 0) {
            transport.scheduler.cancelAlarm(requester);
        } else {
            transport.scheduler.setAlarm(requester, TIMEOUT_UNIT_NANOS << qp.ackTimeout);
        }
    }

    /** Takes a packet of a READ's response, or an atomic's, that is the next one due. */
    private void takeResponse(Packet packet) {
        InFlight.Entry entry = inFlight.get(0);
        Request request = transport.completing;
        boolean atomic = Opcodes.hasAtomicAckEth(packet.opcode);
        if (!entry.fetches || atomic == (entry.opcode == WqeOpcode.RDMA_READ)) {
            fail(WqeError.BAD_RESPONSE);
            return;
        }
        long offset = (long) Wrapping.to24(packet.psn - entry.firstPsn) << qp.logMtu;
        int bytes = (int) Math.min(qp.mtu(), entry.length - offset);
        if (!atomic && packet.payload.capacity() != bytes) {
            transport.refuse(packet, PacketRefused.Reason.PATH_MTU, packet.payload.capacity(), qp.mtu());
            fail(WqeError.BAD_RESPONSE);
            return;
        }
        DirectBuffer data = atomic ? atomicResult(packet.original, bytes) : packet.payload;
        if (entry.signalled && fitsInCqe(entry.length)) {
            unacknowledgedPsn = entry.endPsn();
            removeOldest();
            beginCqe(entry);
            cq.inline(data, 0, bytes);
            cq.complete(entry.forcesEvent);
        } else if (scatter(entry, request, offset, data, bytes)) {
            unacknowledgedPsn = Wrapping.to24(packet.psn + 1);
        }
        retireFinished();
        progressed();
    }

    private boolean scatter(InFlight.Entry entry, Request request, long offset, DirectBuffer data, int bytes) {
        if (!reload(entry, request)) {
            fail(WqeError.MALFORMED);
            return false;
        }
        KeyFault fault = offset == 0 ? request.wqe.data.check(qp.keyUser(), KeyAccess.LOCAL_WRITE) : KeyFault.NONE;
        if (fault == KeyFault.NONE) {
            fault = request.wqe.data.write(qp.keyUser(), offset, data, 0, bytes);
        }
        if (fault != KeyFault.NONE) {
            fail(WqeError.ofScatter(fault));
        }
        return fault == KeyFault.NONE;
    }

    private DirectBuffer atomicResult(long original, int bytes) {
        if (bytes == Integer.BYTES) {
            transport.small.putInt(0, (int) original, ByteOrder.BIG_ENDIAN);
        } else {
            boolean hostOrder = transport.capabilities.atomicResultsInHostOrder();
            transport.small.putLong(0, original, hostOrder ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        }
        return transport.small;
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
        while (inFlight.size() > 0 && qp.state != QpState.ERR && qp.state != QpState.SQER) {
            InFlight.Entry oldest = inFlight.get(0);
            if (oldest.error != null) {
                fail(oldest.error);
            } else if (unacknowledgedPsn == oldest.endPsn()) {
                removeOldest();
                if (oldest.signalled) {
                    beginCqe(oldest);
                    cq.complete(oldest.forcesEvent);
                }
            } else {
                return;
            }
        }
    }

    private void beginCqe(InFlight.Entry entry) {
        cq.begin(CqeOpcode.REQ, qp.number(), entry.counter, UserIndex.inCqe(qp.userIndex, 0))
                .sWqeOpcode(entry.opcode)
                .byteCnt(entry.length);
    }

    /** Fails the oldest WQE. An unreliable QP goes on receiving. */
    private void fail(WqeError error) {
        String cause = "send WQE " + inFlight.get(0).counter + " failed with " + error;
        retireInError(error);
        if (qp.isReliable()) {
            qp.fail(error.flush(), cause);
        } else {
            qp.moveTo(QpState.SQER, cause);
            requester.startFlushing(error.flush());
        }
    }

    /** Gives the oldest WQE an error CQE, signalled or not. */
    void retireInError(WqeError error) {
        InFlight.Entry oldest = inFlight.get(0);
        removeOldest();
        qp.counters.countRequesterError(error);
        cq.completeInError(error, oldest.opcode, qp.number(), oldest.counter, UserIndex.inCqe(qp.userIndex, 0));
    }

    /** This comes before the CQE, after which the WQE is software's. The entry stays readable. */
    private void removeOldest() {
        InFlight.Entry oldest = inFlight.get(0);
        ring.retire(oldest.wqebbs);
        requester.fetching -= oldest.fetches ? 1 : 0;
        requester.cursor = Math.max(0, requester.cursor - 1);
        inFlight.removeFirst();
    }
}
