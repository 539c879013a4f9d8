package org.hcaemu.device.transport;

import org.agrona.DirectBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.queue.ReceivePool;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.trace.KeyAccess;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * Serves the requests that reach a QP. The checks run in the specification's order: PSN, opcode sequence, whether the
 * operation is enabled, resources, length, keys. Its task sends the answers, and flushes the receive queue.
 */
final class Responder extends Task {
    /** How a request ends, short of success. */
    private enum Outcome {
        DONE,
        NOT_READY,
        INVALID_REQUEST,
        ACCESS_ERROR,
        CQ_FAILED,
        /** The receive WQE has failed, and has its error CQE. */
        WQE_FAILED
    }

    private enum Message {
        NONE,
        SEND,
        WRITE
    }

    private final Qp qp;
    private final Transport transport;
    private final Receiver receiver;
    private final Outbox outbox;
    private int expectedPsn;
    private boolean established;

    /** A NAK is out for the expected PSN, so later packets are dropped without another. */
    private boolean nakked;

    // The message whose first packet has come, and whose last has not.
    private Message message = Message.NONE;
    private long received;
    private long writeAddress;
    private long writeLength;
    private int writeKey;

    private WqeError wqeError = WqeError.FLUSHED;
    private @Nullable WqeError flush;
    private boolean owesLastWqeEvent;

    Responder(Qp qp) {
        this.qp = qp;
        transport = qp.transport;
        receiver = new Receiver(qp, this);
        outbox = new Outbox(qp, this);
    }

    void expect(int psn) {
        expectedPsn = psn;
    }

    int expectedPsn() {
        return expectedPsn;
    }

    void describe(QpContext out) {
        out.nextRcvPsn(expectedPsn).rmsn(outbox.msn());
        receiver.describe(out);
    }

    /**
     * A command ends the connection: memory is read for no further response. What has been received is acknowledged
     * first, as it would long have been on hardware.
     */
    void fallSilent() {
        outbox.sendAcknowledgement();
        outbox.clear();
    }

    void stop() {
        fallSilent();
        receiver.stop();
        transport.scheduler.cancel(this);
    }

    void startFlushing(WqeError error) {
        flush = error;
        owesLastWqeEvent = qp.parts.pool() != null;
        receiver.watch();
        transport.scheduler.wake(this);
    }

    @Override
    protected void run() {
        int budget = outbox.send(transport.budget());
        while (flush != null && budget > 0 && receiver.flushOne(flush)) {
            budget--;
        }
        if (budget == 0) {
            transport.scheduler.wake(this);
        } else if (owesLastWqeEvent) {
            owesLastWqeEvent = false;
            transport.queues.cqs().settle();
            qp.raise(EventType.SRQ_LAST_WQE);
        }
    }

    void receive(Packet packet) {
        if (qp.wire == BthTransport.UD) {
            Datagrams.receive(qp, receiver, packet);
            return;
        }
        if (!established && qp.state == QpState.RTR) {
            established = true;
            qp.raise(EventType.COMM_EST);
        }
        if (packet.psn != expectedPsn && !resynchronise(packet)) {
            return;
        }
        Outcome outcome = serve(packet);
        if (outcome == Outcome.DONE) {
            nakked = false;
        } else if (qp.isReliable()) {
            nak(outcome);
        } else if (outcome == Outcome.WQE_FAILED) {
            qp.fail(wqeError.flush(), "a receive WQE failed with " + wqeError);
        } else {
            message = Message.NONE;
        }
    }

    /** Handles a packet that is not the expected one. UC drops the broken message, and goes on from a new start. */
    private boolean resynchronise(Packet packet) {
        boolean duplicate = qp.isReliable() && Wrapping.precedes24(packet.psn, expectedPsn);
        if (!nakked || duplicate) {
            transport.refuse(packet, duplicate ? Reason.DUPLICATE : Reason.OUT_OF_SEQUENCE, packet.psn, expectedPsn);
            qp.counters.count(
                    duplicate ? QueryQCounterOut.DUPLICATE_REQUEST_OFFSET : QueryQCounterOut.OUT_OF_SEQUENCE_OFFSET);
        }
        if (!qp.isReliable()) {
            message = Message.NONE;
            nakked = true;
            return Opcodes.startsMessage(packet.opcode);
        }
        if (duplicate) {
            repeat(packet);
        } else if (!nakked) {
            nakked = true;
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
                && packet.dmaLength <= (long) Wrapping.to24(expectedPsn - packet.psn) << qp.logMtu) {
            outbox.repeatRead(packet, duplicateKeyUser(packet));
        }
    }

    private KeyUser duplicateKeyUser(Packet packet) {
        ReceivePool pool = qp.wire == BthTransport.XRC ? transport.queues.srqs().find(packet.xrcSrq) : null;
        ReceivePool.Xrc xrc = pool == null ? null : pool.xrc();
        return pool != null && xrc != null && xrc.domain() == qp.context.xrcd() ? pool.keyUser() : qp.keyUser();
    }

    private Outcome serve(Packet packet) {
        int operation = Opcodes.operation(packet.opcode);
        boolean starts = Opcodes.startsMessage(packet.opcode);
        Message kind = kindOf(operation);
        if (message != (starts ? Message.NONE : kind)) {
            return invalid(packet, Reason.OPCODE_SEQUENCE, 0, 0);
        }
        if (qp.wire == BthTransport.XRC && (starts ? !receiver.select(packet.xrcSrq) : receiver.hasLostPool())) {
            return invalid(packet, Reason.NO_SUCH_SRQ, packet.xrcSrq, qp.context.xrcd());
        }
        if (qp.wire == BthTransport.XRC && receiver.hasFailedCq()) {
            return Outcome.CQ_FAILED;
        }
        if (kind != Message.NONE) {
            return serveData(packet, kind, starts);
        }
        if (!(operation == BthOperation.READ_REQUEST ? qp.context.rre() : Atomics.isEnabled(qp, packet))) {
            return invalid(packet, Reason.NOT_ENABLED, 0, 0);
        }
        int limit = 1 << qp.context.logRraMax();
        if (outbox.owed() >= limit) {
            return invalid(packet, Reason.TOO_MANY_READS, outbox.owed() + 1L, limit);
        }
        return operation == BthOperation.READ_REQUEST ? read(packet) : atomic(packet);
    }

    private static Message kindOf(int operation) {
        if (operation <= BthOperation.SEND_ONLY_IMMEDIATE || operation >= BthOperation.SEND_LAST_INVALIDATE) {
            return Message.SEND;
        }
        return operation <= BthOperation.WRITE_ONLY_IMMEDIATE ? Message.WRITE : Message.NONE;
    }

    private Outcome serveData(Packet packet, Message kind, boolean starts) {
        int length = packet.payload.capacity();
        boolean ends = Opcodes.endsMessage(packet.opcode);
        if (ends ? length > qp.mtu() : length != qp.mtu()) {
            return invalid(packet, Reason.PATH_MTU, length, qp.mtu());
        }
        if (starts) {
            received = 0;
        }
        Outcome outcome = kind == Message.SEND ? send(packet, starts, ends) : write(packet, starts, ends);
        if (outcome == Outcome.DONE) {
            received += length;
            Message next = ends ? Message.NONE : kind;
            if (message != next) {
                message = next;
            }
            expectedPsn = Wrapping.to24(packet.psn + 1);
            if (qp.isReliable()) {
                outbox.accepted(ends, packet.ackRequest);
            }
        }
        return outcome;
    }

    private Outcome send(Packet packet, boolean starts, boolean ends) {
        if (starts && !receiver.acquire()) {
            return notReady(packet);
        }
        int length = packet.payload.capacity();
        if (!receiver.isReadable()) {
            return failWqe(WqeError.UNREADABLE);
        }
        if (received + length > receiver.room()) {
            transport.refuse(packet, Reason.RECEIVE_TOO_SHORT, received + length, receiver.room());
            return failWqe(WqeError.TOO_SHORT);
        }
        boolean inCqe = starts && ends && receiver.fitsInCqe(length);
        WqeError error = inCqe ? null : receiver.write(received, packet.payload, 0, length);
        if (error != null) {
            return failWqe(error);
        }
        return ends ? completeSend(packet, inCqe) : Outcome.DONE;
    }

    private Outcome completeSend(Packet packet, boolean inCqe) {
        if (Opcodes.hasInvalidate(packet.opcode)
                && !transport.umr.invalidateForPeer(packet.immediate, receiver.remoteKeyUser())) {
            transport.refuse(packet, Reason.NOT_INVALIDATED, Integer.toUnsignedLong(packet.immediate), 0);
            return Outcome.ACCESS_ERROR;
        }
        receiver.begin(packet, true, received + packet.payload.capacity());
        if (inCqe) {
            receiver.inline(packet.payload);
        }
        receiver.complete();
        return Outcome.DONE;
    }

    private Outcome write(Packet packet, boolean starts, boolean ends) {
        if (starts) {
            if (!qp.context.rwe()) {
                return invalid(packet, Reason.NOT_ENABLED, 0, 0);
            }
            writeAddress = packet.virtualAddress;
            writeKey = packet.rkey;
            writeLength = packet.dmaLength;
        }
        boolean immediate = Opcodes.hasImmediate(packet.opcode);
        if (immediate && !receiver.acquire()) {
            return notReady(packet);
        }
        long total = received + packet.payload.capacity();
        if (ends ? total != writeLength : total >= writeLength) {
            return invalid(packet, Reason.MESSAGE_LENGTH, total, writeLength);
        }
        if (!store(packet.payload, starts && !ends)) {
            return Outcome.ACCESS_ERROR;
        }
        if (immediate) {
            receiver.begin(packet, false, writeLength);
            receiver.complete();
        }
        if (ends) {
            qp.counters.count(QueryQCounterOut.RX_WRITE_REQUESTS_OFFSET);
        }
        return Outcome.DONE;
    }

    /** The first of several packets checks the whole range, so that a WRITE which the key refuses changes nothing. */
    private boolean store(DirectBuffer payload, boolean checksAll) {
        KeyedMemory memory = transport.queues.memory();
        KeyUser user = receiver.remoteKeyUser();
        KeyAccess access = KeyAccess.REMOTE_WRITE;
        return (!checksAll || memory.check(user, access, writeKey, writeAddress, writeLength) == KeyFault.NONE)
                && memory.write(user, access, writeKey, writeAddress + received, payload, 0, payload.capacity())
                        == KeyFault.NONE;
    }

    private Outcome read(Packet packet) {
        if (packet.dmaLength > 1L << Limits.LOG_MESSAGE) {
            return invalid(packet, Reason.MESSAGE_LENGTH, packet.dmaLength, 1L << Limits.LOG_MESSAGE);
        }
        KeyUser user = receiver.remoteKeyUser();
        KeyedMemory memory = transport.queues.memory();
        if (memory.check(user, KeyAccess.REMOTE_READ, packet.rkey, packet.virtualAddress, packet.dmaLength)
                != KeyFault.NONE) {
            return Outcome.ACCESS_ERROR;
        }
        qp.counters.count(QueryQCounterOut.RX_READ_REQUESTS_OFFSET);
        expectedPsn = Wrapping.to24(expectedPsn + qp.packets(packet.dmaLength));
        outbox.answerRead(packet, user);
        return Outcome.DONE;
    }

    private Outcome atomic(Packet packet) {
        int size = Atomics.operandSize(packet);
        if (size == 0 || packet.virtualAddress % size != 0) {
            return invalid(packet, Reason.MISALIGNED, packet.virtualAddress, size);
        }
        if (!Atomics.execute(transport, receiver.remoteKeyUser(), packet, size)) {
            return Outcome.ACCESS_ERROR;
        }
        qp.counters.count(QueryQCounterOut.RX_ATOMIC_REQUESTS_OFFSET);
        expectedPsn = Wrapping.to24(expectedPsn + 1);
        outbox.answerAtomic(packet.psn, Atomics.original(transport));
        return Outcome.DONE;
    }

    private Outcome invalid(Packet packet, Reason reason, long seen, long expected) {
        transport.refuse(packet, reason, seen, expected);
        return Outcome.INVALID_REQUEST;
    }

    private Outcome notReady(Packet packet) {
        transport.refuse(packet, Reason.NO_RECEIVE_WQE, 0, 0);
        qp.counters.count(QueryQCounterOut.OUT_OF_BUFFER_OFFSET);
        return Outcome.NOT_READY;
    }

    private Outcome failWqe(WqeError error) {
        wqeError = error;
        receiver.completeInError(error);
        return Outcome.WQE_FAILED;
    }

    /** Any NAK but "not ready" ends the connection. Where no CQE tells of that, an event does. */
    private void nak(Outcome outcome) {
        switch (outcome) {
            case NOT_READY -> {
                nakked = true;
                outbox.nak(AethSyndrome.RNR_NAK | qp.context.minRnrNak());
            }
            case WQE_FAILED -> {
                boolean length = wqeError.syndrome() == CqeSyndrome.LOCAL_LENGTH_ERR;
                outbox.nak(length ? AethSyndrome.NAK_INVALID_REQUEST : AethSyndrome.NAK_REMOTE_OPERATION);
                qp.fail(wqeError.flush(), "a receive WQE failed with " + wqeError);
            }
            case CQ_FAILED -> qp.onCqFailure();
            case ACCESS_ERROR -> {
                outbox.nak(AethSyndrome.NAK_REMOTE_ACCESS);
                onAccessError();
            }
            default -> {
                outbox.nak(AethSyndrome.NAK_INVALID_REQUEST);
                qp.counters.count(QueryQCounterOut.RESP_REMOTE_INVALID_REQUEST_OFFSET);
                qp.raise(EventType.WQ_INVAL_REQ_ERROR);
                qp.fail(WqeError.FLUSHED, "the peer's request was invalid");
            }
        }
    }

    void onAccessError() {
        if (qp.state != QpState.ERR) {
            qp.counters.count(QueryQCounterOut.RESP_REMOTE_ACCESS_ERRORS_OFFSET);
            qp.raise(EventType.WQ_ACCESS_ERROR);
            qp.fail(WqeError.FLUSHED, "a key refused the peer's request");
        }
    }
}
