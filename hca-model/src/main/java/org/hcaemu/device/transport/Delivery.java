package org.hcaemu.device.transport;

import java.util.Objects;
import org.agrona.DirectBuffer;
import org.hcaemu.device.memory.Absence;
import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Right;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.device.queue.PageFaults;
import org.hcaemu.device.queue.ReceiveWqe;
import org.hcaemu.device.queue.TagList;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.InlineCqe;
import org.hcaemu.prm.mkey.PageFaultType;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.prm.qp.ResponderScatter;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** The receive WQE that a peer's message fills, from taking it to its CQE. */
final class Delivery {
    /** Only a queue that matches tags has one. */
    final @Nullable TagMatcher matcher;

    private final Qp qp;
    private final KeyedMemory memory;
    private @Nullable Inlet inlet;
    private @Nullable ReceiveWqe wqe;
    private boolean holdsWqe;
    private WqeError error = WqeError.FLUSHED;

    /** Without an inlet, no WQE is ever posted. */
    Delivery(Qp qp, @Nullable Inlet inlet, KeyedMemory memory) {
        this.qp = qp;
        this.inlet = inlet;
        this.memory = memory;
        TagList tags = inlet == null ? null : inlet.source().tags();
        matcher = tags == null ? null : new TagMatcher(qp, tags, memory);
    }

    /** The message that is under way will not end. */
    void abandonMatch(boolean tells) {
        if (matcher != null) {
            matcher.abandon(tells);
        }
    }

    @Nullable
    Inlet inlet() {
        return inlet;
    }

    /** Takes WQEs from another inlet from now on. */
    void turnTo(Inlet next) {
        inlet = next;
    }

    /**
     * Takes a WQE for a message, unless one is left from a message that was dropped, and goes to its start. If none is
     * posted, the packet is counted as refused.
     */
    boolean begin(Packet packet) {
        if (!holdsWqe && !take()) {
            qp.refuse(packet, Reason.NO_RECEIVE_WQE, 0, 0);
            qp.counters.count(QueryQCounterOut.OUT_OF_BUFFER_OFFSET);
            return false;
        }
        wqe().transfer.begin(current().source().keyUser(), Right.LOCAL_WRITE, 0);
        return true;
    }

    private boolean take() {
        holdsWqe = inlet != null && inlet.source().hasNext();
        if (holdsWqe) {
            current().source().take(wqe());
        }
        return holdsWqe;
    }

    /** Whether the WQE is known to have no room for a message of this length. If so, the trace is told. */
    boolean isTooShort(Packet packet, long length) {
        boolean tooShort = wqe().isReadable() && length > wqe().room();
        if (tooShort) {
            qp.refuse(packet, Reason.RECEIVE_TOO_SHORT, length, wqe().room());
        }
        return tooShort;
    }

    /** Scatters the next part of the message. If that fails, the WQE {@link #awaitsPage} or has completed in error. */
    boolean scatter(DirectBuffer part) {
        if (!wqe().isReadable()) {
            return fail(WqeError.UNREADABLE);
        }
        DmaTransfer transfer = wqe().transfer;
        long start = transfer.offset();
        DmaTransfer.End end = transfer.write(part, 0, part.capacity());
        if (end == DmaTransfer.End.DONE) {
            return true;
        }
        transfer.seek(start);
        return end != DmaTransfer.End.ABSENT && fail(WqeError.ofReceive(transfer.obstacle()));
    }

    /** The cursor in the receive WQE that is being filled. */
    DmaTransfer transfer() {
        return wqe().transfer;
    }

    /** After a {@link #scatter} that failed: whether it was at an absent page. */
    boolean awaitsPage() {
        return holdsWqe;
    }

    /**
     * Raises the WQE's page fault, and returns its token. An SRQ gives the WQE back, unless earlier packets of the
     * message are in it, which the peer may no longer be able to send again.
     */
    int raiseFault(int packetBytes, Absence absence, PageFaults.Waiter waiter) {
        KeyUser queue = current().source().keyUser();
        int type = current().source().sharedNumber() == 0 ? PageFaultType.RECEIVE : PageFaultType.SHARED_RECEIVE;
        int token = qp.pageFaults().ofWqe(type, queue.number(), wqe().counter(), packetBytes, absence, waiter);
        if (queue.kind() == QueueKind.SHARED_RECEIVE && wqe().transfer.offset() == 0) {
            fail(WqeError.PAGE_FAULT);
        }
        return token;
    }

    /** Whether a message of this length goes into its CQE, for the driver to scatter. */
    boolean fitsInCqe(int length) {
        return length > 0
                && wqe().isReadable()
                && switch (qp.context.csRes()) {
                    case ResponderScatter.UP_TO_32B -> length <= InlineCqe.INLINE_DATA_COUNT;
                    case ResponderScatter.UP_TO_64B -> length <= current().cq().inlineRoom();
                    default -> false;
                };
    }

    /** Starts the WQE's CQE, for the message that this packet ends. */
    Cqe beginCqe(Packet last, boolean isSend, long length) {
        boolean invalidates = Opcodes.hasInvalidate(last.opcode);
        boolean immediate = Opcodes.hasImmediate(last.opcode);
        int opcode = CqeOpcode.RESP_WR_IMM;
        if (isSend) {
            opcode = invalidates ? CqeOpcode.RESP_SEND_INV : immediate ? CqeOpcode.RESP_SEND_IMM : CqeOpcode.RESP_SEND;
        }
        Cqe cqe = current()
                .cq()
                .begin(opcode, qp.number(), wqe().counter(), current().indexInCqe())
                .immediate(invalidates || immediate ? last.immediate : 0)
                .byteCnt(length)
                .solicited(last.solicited);
        qp.service.routing.describe(cqe, last.route, Opcodes.hasDeth(last.opcode));
        if (matcher != null) {
            matcher.markUnmatched(cqe, isSend);
        }
        return cqe;
    }

    void inline(DirectBuffer message) {
        current().cq().inline(message, 0, message.capacity());
    }

    /** Writes the CQE that was begun. */
    void complete() {
        current().cq().complete(false);
        holdsWqe = false;
    }

    /** Completes the WQE in error, and returns false. */
    boolean fail(WqeError cause) {
        error = cause;
        qp.counters.countResponderError(cause);
        current()
                .cq()
                .completeInError(
                        cause, -1, qp.number(), wqe().counter(), current().indexInCqe());
        holdsWqe = false;
        return false;
    }

    /** What the last WQE that failed has completed with. */
    WqeError error() {
        return error;
    }

    /** Has the QP follow the WQE that failed. */
    void failQp() {
        qp.fail(error.flush(), "a receive WQE failed with " + error);
    }

    /** Flushes a WQE; those of an SRQ stay for other QPs, unless one was taken. False if none is left. */
    boolean flushOne(WqeError flush) {
        boolean found = inlet != null
                && inlet.source().isOpen()
                && (holdsWqe || (inlet.source().sharedNumber() == 0 && take()));
        if (found) {
            fail(flush);
        }
        return found;
    }

    private ReceiveWqe wqe() {
        if (wqe == null) {
            wqe = new ReceiveWqe(memory);
            wqe.transfer.forResponder(qp);
            if (qp.service.reliable) {
                wqe.transfer.pageable();
            }
        }
        return wqe;
    }

    private Inlet current() {
        return Objects.requireNonNull(inlet);
    }
}
