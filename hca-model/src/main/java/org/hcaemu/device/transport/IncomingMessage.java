package org.hcaemu.device.transport;

import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.memory.Right;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** A peer's SEND or WRITE, from its first packet to its last. */
final class IncomingMessage {
    private static final int NONE = 0;
    private static final int SEND = 1;
    private static final int WRITE = 2;

    private final Qp qp;
    private final Delivery delivery;
    private final RemoteAccess access;
    private int underWay = NONE;
    private long received;
    /** Over the range that a WRITE names. */
    private @Nullable DmaTransfer written;

    IncomingMessage(Qp qp, Delivery delivery, RemoteAccess access) {
        this.qp = qp;
        this.delivery = delivery;
        this.access = access;
    }

    /** Whether a request is part of a SEND or a WRITE. */
    static boolean isData(Packet packet) {
        return kindOf(packet) != NONE;
    }

    private static int kindOf(Packet packet) {
        int operation = Opcodes.operation(packet.opcode);
        if (operation <= BthOperation.SEND_ONLY_IMMEDIATE || operation >= BthOperation.SEND_LAST_INVALIDATE) {
            return SEND;
        }
        return operation <= BthOperation.WRITE_ONLY_IMMEDIATE ? WRITE : NONE;
    }

    /** Whether a request's opcode may come next. */
    boolean continuesWith(Packet packet) {
        return underWay == (Opcodes.startsMessage(packet.opcode) ? NONE : kindOf(packet));
    }

    void abandon() {
        underWay = NONE;
    }

    /** Takes the next packet. Remote keys are checked for this user. */
    Outcome take(Packet packet, KeyUser user, int mtu) {
        int length = packet.payload.capacity();
        boolean starts = Opcodes.startsMessage(packet.opcode);
        boolean ends = Opcodes.endsMessage(packet.opcode);
        if (ends ? length > mtu : length != mtu) {
            return qp.invalid(packet, Reason.PATH_MTU, length, mtu);
        }
        if (starts) {
            received = 0;
        }
        int kind = kindOf(packet);
        Outcome outcome = kind == SEND ? send(packet, user, starts, ends) : write(packet, user, starts, ends);
        if (outcome == Outcome.DONE) {
            received += length;
            underWay = ends ? NONE : kind;
            if (packet.followers > 0 && delivery.matcher == null) {
                absorb(packet, kind == SEND ? delivery.transfer() : written());
            }
        }
        return outcome;
    }

    /** What let a train's packet in holds for its followers too, so only their bytes are left to move. */
    private void absorb(Packet train, DmaTransfer transfer) {
        transfer.absorb(train);
        received = transfer.offset();
    }

    private Outcome send(Packet packet, KeyUser user, boolean starts, boolean ends) {
        TagMatcher matcher = delivery.matcher;
        if (matcher != null && matcher.matches(packet, starts)) {
            return matcher.take(packet, starts, ends);
        }
        Outcome outcome = scatter(packet, starts, ends);
        if (matcher != null && starts && outcome == Outcome.DONE) {
            matcher.onUnmatchedStart();
        }
        return ends && outcome == Outcome.DONE ? completeSend(packet, user, starts) : outcome;
    }

    private Outcome scatter(Packet packet, boolean starts, boolean ends) {
        if (starts && !delivery.begin(packet)) {
            return Outcome.NOT_READY;
        }
        int length = packet.payload.capacity();
        if (delivery.isTooShort(packet, received + length)) {
            delivery.fail(WqeError.TOO_SHORT);
            return Outcome.WQE_FAILED;
        }
        boolean inCqe = starts && ends && delivery.fitsInCqe(length);
        if (!inCqe && !delivery.scatter(packet.payload)) {
            return delivery.awaitsPage() ? Outcome.WQE_ABSENT : Outcome.WQE_FAILED;
        }
        return Outcome.DONE;
    }

    private Outcome completeSend(Packet packet, KeyUser user, boolean isOnly) {
        if (Opcodes.hasInvalidate(packet.opcode) && !access.invalidate(user, packet.immediate)) {
            qp.refuse(packet, Reason.NOT_INVALIDATED, Integer.toUnsignedLong(packet.immediate), 0);
            delivery.fail(WqeError.UMR_KEY);
            return Outcome.NOT_INVALIDATED;
        }
        delivery.beginCqe(packet, true, received + packet.payload.capacity());
        if (isOnly && delivery.fitsInCqe(packet.payload.capacity())) {
            delivery.inline(packet.payload);
        }
        delivery.complete();
        return Outcome.DONE;
    }

    private Outcome write(Packet packet, KeyUser user, boolean starts, boolean ends) {
        DmaTransfer transfer = written();
        if (starts) {
            if (!qp.context.rwe()) {
                return qp.invalid(packet, Reason.NOT_ENABLED, 0, 0);
            }
            transfer.begin(user, Right.REMOTE_WRITE, packet.rkey, packet.virtualAddress, packet.dmaLength);
        }
        boolean immediate = Opcodes.hasImmediate(packet.opcode);
        if (immediate && !delivery.begin(packet)) {
            return Outcome.NOT_READY;
        }
        int length = packet.payload.capacity();
        if (ends ? length != transfer.remaining() : length >= transfer.remaining()) {
            return qp.violation(packet, Reason.MESSAGE_LENGTH, received + length, transfer.pieces.length());
        }
        boolean stored = transfer.write(packet.payload, 0, length) == DmaTransfer.End.DONE;
        if (!stored && transfer.isAbsent()) {
            transfer.seek(received);
            return Outcome.ABSENT;
        }
        if (ends || !stored) {
            qp.counters.count(QueryQCounterOut.RX_WRITE_REQUESTS_OFFSET);
        }
        if (!stored) {
            return Outcome.ofRemoteKey(transfer);
        }
        if (immediate) {
            delivery.beginCqe(packet, false, transfer.offset());
            delivery.complete();
        }
        return Outcome.DONE;
    }

    private DmaTransfer written() {
        if (written == null) {
            written = access.memory.newTransfer().forResponder(qp);
            if (qp.service.reliable) {
                written.pageable();
            }
        }
        return written;
    }
}
