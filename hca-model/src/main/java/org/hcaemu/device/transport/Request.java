package org.hcaemu.device.transport;

import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.prm.wqe.AtomicSegment;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.MaskedAtomic32Segment;
import org.hcaemu.prm.wqe.MaskedAtomicSegment;
import org.hcaemu.prm.wqe.MaskedAtomicSize;
import org.hcaemu.prm.wqe.RemoteAddressSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.prm.wqe.XrcSegment;
import org.hcaemu.trace.WqeRejected;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** A QP's send WQE, taken apart. One is shared by many QPs, and holds a WQE only within a step. */
final class Request {
    final SendWqe wqe;
    private final RemoteAddressSegment remote = new RemoteAddressSegment();
    final AddressVector vector = new AddressVector();
    private final XrcSegment xrc = new XrcSegment();

    Operation operation = Operation.NOP;

    /** The bytes of the message, or of an atomic's operand. */
    long length;

    private final MaskedAtomicSegment operands = new MaskedAtomicSegment();
    private final MaskedAtomic32Segment smallOperands = new MaskedAtomic32Segment();

    Request(SendWqe wqe) {
        this.wqe = wqe;
        vector.wrap(wqe.buffer, ControlSegment.SIZE);
        xrc.wrap(wqe.buffer, ControlSegment.SIZE);
    }

    /** Returns what is wrong with the WQE on this QP, or null. */
    WqeRejected.@Nullable Reason parse(Qp qp) {
        Operation found = Operation.of(wqe.control.opcode());
        if (found == null || !found.runsOn(qp.service)) {
            return WqeRejected.Reason.OPERATION;
        }
        if (operation != found) {
            operation = found;
        }
        length = 0;
        if (found.kind == Operation.Kind.LOCAL) {
            return null;
        }
        int at = ControlSegment.SIZE + transportBytes(qp);
        if (found.kind != Operation.Kind.SEND) {
            remote.wrap(wqe.buffer, at);
            at += RemoteAddressSegment.SIZE;
        }
        if (found.kind == Operation.Kind.ATOMIC) {
            return parseAtomic(at);
        }
        if (!wqe.listData(at)) {
            return WqeRejected.Reason.SIZE;
        }
        length = wqe.data.length();
        if (found.fetches && wqe.data.hasInline()) {
            return WqeRejected.Reason.OPERATION;
        }
        return length > longest(qp) ? WqeRejected.Reason.LENGTH : null;
    }

    /** A sentence for what {@link #parse} returned. */
    String explain(WqeRejected.Reason reason, Qp qp) {
        String opcode = WqeOpcode.nameOf(wqe.control.opcode());
        return switch (reason) {
            case SIZE -> "ds is " + wqe.control.ds() + ", which is not where the segments of this " + opcode + " end";
            case LENGTH ->
                "its data has " + wqe.data.length() + " bytes, and the QP allows "
                        + (operation.kind == Operation.Kind.ATOMIC ? length : longest(qp));
            default -> "a QP of type " + ServiceType.nameOf(qp.service) + " can't run " + opcode + " in this form";
        };
    }

    private static long longest(Qp qp) {
        long limit = 1L << qp.context.logMsgMax();
        return qp.wire == BthTransport.UD ? Math.min(limit, qp.mtu()) : limit;
    }

    private static int transportBytes(Qp qp) {
        return switch (qp.wire) {
            case BthTransport.UD -> AddressVector.SIZE;
            case BthTransport.XRC -> XrcSegment.SIZE;
            default -> 0;
        };
    }

    private WqeRejected.@Nullable Reason parseAtomic(int at) {
        int opmod = operation.isMasked() ? wqe.control.opmod() : MaskedAtomicSize.BYTES_8;
        if (opmod != MaskedAtomicSize.LEGACY
                && opmod != MaskedAtomicSize.BYTES_4
                && opmod != MaskedAtomicSize.BYTES_8) {
            return WqeRejected.Reason.OPERATION;
        }
        length = opmod == MaskedAtomicSize.BYTES_4 ? Integer.BYTES : Long.BYTES;
        operands.wrap(wqe.buffer, at);
        smallOperands.wrap(wqe.buffer, at);
        boolean hasMasks = operation == Operation.MASKED_COMPARE_SWAP && length == Long.BYTES;
        if (!wqe.listData(at + (hasMasks ? MaskedAtomicSegment.SIZE : AtomicSegment.SIZE))) {
            return WqeRejected.Reason.SIZE;
        }
        if (wqe.data.hasInline()) {
            return WqeRejected.Reason.OPERATION;
        }
        return wqe.data.length() < length ? WqeRejected.Reason.LENGTH : null;
    }

    /** Sets what the packet at this offset of the message has in its extension headers, but for a datagram's. */
    void putHeaders(Packet packet, Qp qp, long offset, boolean starts, boolean ends) {
        if (qp.wire == BthTransport.XRC) {
            packet.xrcSrq = xrc.xrcSrqn();
        }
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
