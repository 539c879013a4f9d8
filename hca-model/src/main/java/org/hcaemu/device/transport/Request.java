package org.hcaemu.device.transport;

import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.queue.Flaw;
import org.hcaemu.device.queue.SendRing;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wqe.AtomicSegment;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.MaskedAtomic32Segment;
import org.hcaemu.prm.wqe.MaskedAtomicSegment;
import org.hcaemu.prm.wqe.MaskedAtomicSize;
import org.hcaemu.prm.wqe.RemoteAddressSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** A QP's send WQE, taken apart. One is shared by many QPs, and holds a WQE only within a step. */
final class Request {
    final SendWqe wqe;
    private final RemoteAddressSegment remote = new RemoteAddressSegment();

    Operation operation = Operation.NOP;

    /** The bytes of the message, or of an atomic's operand. */
    long length;

    private final MaskedAtomicSegment operands = new MaskedAtomicSegment();
    private final MaskedAtomic32Segment smallOperands = new MaskedAtomic32Segment();

    private @Nullable MutableDirectBuffer passage;

    Request(SendWqe wqe) {
        this.wqe = wqe;
    }

    /** Room for the bytes of a copy on their way. */
    MutableDirectBuffer passage(int bytes) {
        if (passage == null) {
            passage = new UnsafeBuffer(new byte[bytes]);
        }
        return passage;
    }

    /** Reads a WQE in flight again. False if the driver has changed it into something else. */
    boolean reload(Qp qp, SendRing ring, SendWindow.Entry entry) {
        if (entry.offload != null) {
            wqe.load(entry.offload.wqe);
            return parse(qp) == null;
        }
        if (ring.reread(entry.counter, wqe)
                && wqe.control.opcode() == entry.opcode
                && parse(qp) == null
                && length == entry.length) {
            return true;
        }
        ring.reject(wqe, Flaw.MISPLACED, "it has changed since it was started");
        return false;
    }

    /** Returns what is wrong with the WQE on this QP, or null. */
    @Nullable
    Flaw parse(Qp qp) {
        Operation found = Operation.of(wqe.control.opcode());
        if (found == null || !qp.service.runs(found) || !found.takesOpmod(wqe.control.opmod())) {
            return Flaw.OPERATION;
        }
        if (operation != found) {
            operation = found;
        }
        length = 0;
        if (found.kind == Operation.Kind.LOCAL) {
            return null;
        }
        int at = ControlSegment.SIZE + qp.service.segmentBytes();
        if (found.kind != Operation.Kind.SEND) {
            remote.wrap(wqe.buffer, at);
            at += RemoteAddressSegment.SIZE;
        }
        if (found.kind == Operation.Kind.ATOMIC) {
            return parseAtomic(at);
        }
        if (!wqe.listData(at)) {
            return Flaw.SIZE;
        }
        length = wqe.data.length();
        if (found.fetches && wqe.data.hasInline()) {
            return Flaw.OPERATION;
        }
        return length > qp.service.longestMessage(qp) ? Flaw.LENGTH : null;
    }

    /** A sentence for what {@link #parse} returned. */
    String explain(Flaw reason, Qp qp) {
        String opcode = WqeOpcode.nameOf(wqe.control.opcode());
        return switch (reason) {
            case SIZE -> "ds is " + wqe.control.ds() + ", which is not where the segments of this " + opcode + " end";
            case LENGTH ->
                "its data has " + wqe.data.length() + " bytes, and " + qp.service.lengthLimit() + " allows "
                        + (operation.kind == Operation.Kind.ATOMIC ? length : qp.service.longestMessage(qp));
            default ->
                "a QP of type " + ServiceType.nameOf(qp.service.type) + " can't run " + opcode
                        + (wqe.control.opmod() == 0 ? " in this form" : " with opmod " + wqe.control.opmod());
        };
    }

    private @Nullable Flaw parseAtomic(int at) {
        int opmod = operation.isMasked() ? wqe.control.opmod() : MaskedAtomicSize.BYTES_8;
        if (opmod != MaskedAtomicSize.LEGACY
                && opmod != MaskedAtomicSize.BYTES_4
                && opmod != MaskedAtomicSize.BYTES_8) {
            return Flaw.OPERATION;
        }
        length = opmod == MaskedAtomicSize.BYTES_4 ? Integer.BYTES : Long.BYTES;
        operands.wrap(wqe.buffer, at);
        smallOperands.wrap(wqe.buffer, at);
        boolean hasMasks = operation == Operation.MASKED_COMPARE_SWAP && length == Long.BYTES;
        if (!wqe.listData(at + (hasMasks ? MaskedAtomicSegment.SIZE : AtomicSegment.SIZE))) {
            return Flaw.SIZE;
        }
        if (wqe.data.hasInline()) {
            return Flaw.OPERATION;
        }
        return wqe.data.length() < length ? Flaw.LENGTH : null;
    }

    /** Sets what the packet at this offset of the message has in its extension headers, but for its service's own. */
    void putHeaders(Packet packet, long offset, boolean starts, boolean ends) {
        if (starts && operation.kind != Operation.Kind.SEND) {
            packet.virtualAddress = remote.raddr() + offset;
            packet.rkey = remote.rkey();
            packet.dmaLength = length - offset;
        }
        if (operation.kind == Operation.Kind.ATOMIC) {
            putOperands(packet);
        } else if (ends) {
            packet.immediate = wqe.control.imm();
            packet.solicited = wqe.control.se()
                    && (operation.kind == Operation.Kind.SEND || operation == Operation.WRITE_IMMEDIATE);
        }
    }

    /** Sets an atomic's operands. A masked one has its two masks as its payload, each of the operand's size. */
    private void putOperands(Packet packet) {
        boolean small = length == Integer.BYTES;
        packet.swapOrAdd = small ? Integer.toUnsignedLong(smallOperands.swapAdd()) : operands.swapAdd();
        boolean compares = operation != Operation.FETCH_ADD;
        packet.compare = !compares ? 0 : small ? Integer.toUnsignedLong(smallOperands.compare()) : operands.compare();
        int masks = small ? MaskedAtomic32Segment.SWAP_ADD_MASK_OFFSET : MaskedAtomicSegment.SWAP_ADD_MASK_OFFSET;
        packet.payload.wrap(wqe.buffer, operands.offset() + masks, operation.isMasked() ? 2 * (int) length : 0);
    }
}
