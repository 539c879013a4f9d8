package org.hcaemu.device.transport;

import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Serves a peer that is told of every outcome, and that may send a request again. It adds READs and atomics. */
class ReliableResponder extends ConnectedResponder {
    private final RemoteAccess access;
    private final Outbox outbox;
    private @Nullable ResponderFault fault;

    ReliableResponder(Qp qp, @Nullable Inlet inlet, Outbound outbound, RemoteAccess access) {
        super(qp, inlet, access);
        this.access = access;
        outbox = new Outbox(this, outbound, access.memory);
    }

    /** Finds the inlet of a request that comes in turn, where that is not always the same. */
    Outcome select(Packet packet) {
        return Outcome.DONE;
    }

    /** Whom the keys of a request are checked for. Unless it is a duplicate, its inlet has been selected. */
    KeyUser keyUser(Packet packet, boolean duplicate) {
        return qp.keyUser();
    }

    /** Acknowledges all that has come, whether or not that was asked for. */
    final void acknowledge() {
        outbox.acknowledge();
    }

    final boolean owesResponses() {
        return outbox.owed() > 0;
    }

    @Override
    final int answer(int budget) {
        return outbox.send(budget);
    }

    /** What has been received is acknowledged first, as it would long have been on hardware. */
    @Override
    final void fallSilent() {
        outbox.sendAcknowledgement();
        outbox.clear();
        if (fault != null) {
            fault.drop();
            fault = null;
        }
    }

    /** Takes no request until the page that has just been met is there. One fault is raised at a time. */
    final void awaitPage(ResponderFault.Need need, int packetBytes) {
        if (fault == null) {
            fault = new ResponderFault(this, outbox, need, packetBytes, access.memory.absence());
        }
    }

    /** The page fault has ended. */
    final void goOn() {
        fault = null;
        outbox.release();
    }

    @Override
    final void describe(QpContext out) {
        out.nextRcvPsn(expectedPsn).rmsn(outbox.msn());
    }

    @Override
    final boolean resynchronise(Packet packet) {
        if (Wrapping.precedes24(packet.psn, expectedPsn)) {
            qp.refuse(packet, Reason.DUPLICATE, packet.psn, expectedPsn);
            qp.counters.count(QueryQCounterOut.DUPLICATE_REQUEST_OFFSET);
            repeat(packet);
        } else if (noteGap(packet)) {
            outbox.nak(AethSyndrome.NAK_PSN_SEQUENCE);
        }
        return false;
    }

    /** A duplicate READ runs again, a duplicate atomic gets its saved result, and any other only an acknowledgement. */
    private void repeat(Packet packet) {
        if (Opcodes.hasAtomicEth(packet.opcode)) {
            outbox.repeatAtomic(packet.psn);
        } else if (Opcodes.operation(packet.opcode) != BthOperation.READ_REQUEST) {
            outbox.acknowledge();
        } else if (qp.context.rre()
                && packet.dmaLength <= (long) Wrapping.to24(expectedPsn - packet.psn) << qp.path.logMtu()) {
            outbox.repeatRead(packet, keyUser(packet, true));
        }
    }

    @Override
    final Outcome serve(Packet packet) {
        Outcome outcome = fault == null ? select(packet) : Outcome.ABSENT;
        if (outcome != Outcome.DONE) {
            return outcome;
        }
        if (!IncomingMessage.isData(packet)) {
            return serveFetch(packet);
        }
        outcome = serveData(packet, keyUser(packet, false));
        if (outcome == Outcome.DONE) {
            outbox.accepted(Opcodes.endsMessage(packet.opcode), packet.ackRequest);
        }
        return outcome;
    }

    private Outcome serveFetch(Packet packet) {
        boolean reads = Opcodes.operation(packet.opcode) == BthOperation.READ_REQUEST;
        if (!(reads ? qp.context.rre() : RemoteAccess.enablesAtomic(qp.context, packet))) {
            return qp.invalid(packet, Reason.NOT_ENABLED, 0, 0);
        }
        int limit = 1 << qp.context.logRraMax();
        if (outbox.owed() >= limit) {
            return qp.violation(packet, Reason.TOO_MANY_READS, outbox.owed() + 1L, limit);
        }
        return reads ? read(packet) : atomic(packet);
    }

    private Outcome read(Packet packet) {
        if (packet.dmaLength > 1L << Limits.LOG_MESSAGE) {
            return qp.violation(packet, Reason.MESSAGE_LENGTH, packet.dmaLength, 1L << Limits.LOG_MESSAGE);
        }
        Outcome outcome = outbox.answerRead(packet, keyUser(packet, false));
        if (outcome != Outcome.DONE) {
            return outcome;
        }
        qp.counters.count(QueryQCounterOut.RX_READ_REQUESTS_OFFSET);
        expectedPsn = Wrapping.to24(expectedPsn + qp.path.packets(packet.dmaLength));
        return Outcome.DONE;
    }

    private Outcome atomic(Packet packet) {
        int size = RemoteAccess.operandSize(packet);
        if (size == 0 || packet.virtualAddress % size != 0) {
            return qp.violation(packet, Reason.MISALIGNED, packet.virtualAddress, size);
        }
        Outcome outcome = access.runAtomic(keyUser(packet, false), packet, size);
        if (outcome != Outcome.DONE) {
            return outcome;
        }
        qp.counters.count(QueryQCounterOut.RX_ATOMIC_REQUESTS_OFFSET);
        expectedPsn = Wrapping.to24(expectedPsn + 1);
        outbox.answerAtomic(packet.psn, access.original());
        return Outcome.DONE;
    }

    /** Any NAK but "not ready" ends the connection. Where no CQE tells of that, an event does. */
    @Override
    final void onRefused(Packet packet, Outcome outcome) {
        switch (outcome) {
            case NOT_READY -> notReady();
            case ABSENT, WQE_ABSENT -> {
                awaitPage(
                        outcome == Outcome.ABSENT ? ResponderFault.Need.REQUEST : ResponderFault.Need.RECEIVE_WQE,
                        IncomingMessage.isData(packet) ? packet.payload.capacity() : 0);
                qp.refuse(packet, Reason.AWAITS_PAGE, 0, 0);
                notReady();
            }
            case WQE_FAILED -> {
                boolean length = delivery.error().syndrome() == CqeSyndrome.LOCAL_LENGTH_ERR;
                outbox.nak(length ? AethSyndrome.NAK_INVALID_REQUEST : AethSyndrome.NAK_REMOTE_OPERATION);
                delivery.failQp();
            }
            case CQ_FAILED -> qp.onCqFailure();
            // No NAK exists for this, so the peer learns of it by its timeout.
            case NOT_INVALIDATED -> delivery.failQp();
            case ACCESS_ERROR, OPERATION_ERROR -> {
                outbox.nak(outcome.keySyndrome());
                if (Opcodes.hasImmediate(packet.opcode)) {
                    delivery.fail(WqeError.WRITE_REFUSED);
                    delivery.failQp();
                } else {
                    onAccessError(!IncomingMessage.isData(packet));
                }
            }
            default -> {
                outbox.nak(AethSyndrome.NAK_INVALID_REQUEST);
                qp.counters.count(QueryQCounterOut.RESP_REMOTE_INVALID_REQUEST_OFFSET);
                qp.raise(outcome == Outcome.VIOLATION ? EventType.WQ_ACCESS_ERROR : EventType.WQ_INVAL_REQ_ERROR);
                qp.fail(WqeError.FLUSHED, "the peer's request was invalid");
            }
        }
    }

    private void notReady() {
        awaitsGap = true;
        outbox.nak(AethSyndrome.RNR_NAK | qp.context.minRnrNak());
    }

    /** A card counts no refused WRITE as an error. */
    final void onAccessError(boolean counts) {
        if (qp.state != QpState.ERR) {
            if (counts) {
                qp.counters.count(QueryQCounterOut.RESP_REMOTE_ACCESS_ERRORS_OFFSET);
            }
            qp.raise(EventType.WQ_ACCESS_ERROR);
            qp.fail(WqeError.FLUSHED, "a key refused the peer's request");
        }
    }
}
