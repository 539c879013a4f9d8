package org.hcaemu.device.transport;

import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.prm.wqe.MmoOperation;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.jspecify.annotations.Nullable;

/** What each opcode of a QP's send queue does. */
enum Operation {
    NOP(Kind.LOCAL, 0, 0, 0),
    UMR(Kind.LOCAL, 0, 0, 0),
    COPY(Kind.LOCAL, 0, 0, 0),
    TAG(Kind.LOCAL, 0, 0, 0),
    SEND(Kind.SEND, BthOperation.SEND_FIRST, BthOperation.SEND_LAST, BthOperation.SEND_ONLY),
    SEND_IMMEDIATE(
            Kind.SEND, BthOperation.SEND_FIRST, BthOperation.SEND_LAST_IMMEDIATE, BthOperation.SEND_ONLY_IMMEDIATE),
    SEND_INVALIDATE(
            Kind.SEND, BthOperation.SEND_FIRST, BthOperation.SEND_LAST_INVALIDATE, BthOperation.SEND_ONLY_INVALIDATE),
    WRITE(Kind.WRITE, BthOperation.WRITE_FIRST, BthOperation.WRITE_LAST, BthOperation.WRITE_ONLY),
    WRITE_IMMEDIATE(
            Kind.WRITE, BthOperation.WRITE_FIRST, BthOperation.WRITE_LAST_IMMEDIATE, BthOperation.WRITE_ONLY_IMMEDIATE),
    READ(Kind.READ, 0, 0, BthOperation.READ_REQUEST),
    COMPARE_SWAP(Kind.ATOMIC, 0, 0, BthOperation.COMPARE_SWAP),
    FETCH_ADD(Kind.ATOMIC, 0, 0, BthOperation.FETCH_ADD),
    MASKED_COMPARE_SWAP(Kind.ATOMIC, 0, 0, BthOperation.COMPARE_SWAP),
    MASKED_FETCH_ADD(Kind.ATOMIC, 0, 0, BthOperation.FETCH_ADD);

    enum Kind {
        /** Sends no packet. */
        LOCAL,
        SEND,
        WRITE,
        READ,
        ATOMIC
    }

    final Kind kind;

    /** It is answered with data, and not by an acknowledgement alone. */
    final boolean fetches;

    private final int first;
    private final int last;
    private final int only;

    Operation(Kind kind, int first, int last, int only) {
        this.kind = kind;
        this.first = first;
        this.last = last;
        this.only = only;
        fetches = kind == Kind.READ || kind == Kind.ATOMIC;
    }

    static @Nullable Operation of(int wqeOpcode) {
        return switch (wqeOpcode) {
            case WqeOpcode.NOP -> NOP;
            case WqeOpcode.UMR, WqeOpcode.SET_PSV -> UMR;
            case WqeOpcode.MMO -> COPY;
            case WqeOpcode.TAG_MATCHING -> TAG;
            case WqeOpcode.SEND -> SEND;
            case WqeOpcode.SEND_IMM -> SEND_IMMEDIATE;
            case WqeOpcode.SEND_INVAL -> SEND_INVALIDATE;
            case WqeOpcode.RDMA_WRITE -> WRITE;
            case WqeOpcode.RDMA_WRITE_IMM -> WRITE_IMMEDIATE;
            case WqeOpcode.RDMA_READ -> READ;
            case WqeOpcode.ATOMIC_CS -> COMPARE_SWAP;
            case WqeOpcode.ATOMIC_FA -> FETCH_ADD;
            case WqeOpcode.ATOMIC_MASKED_CS -> MASKED_COMPARE_SWAP;
            case WqeOpcode.ATOMIC_MASKED_FA -> MASKED_FETCH_ADD;
            default -> null;
        };
    }

    /** A masked atomic judges its own. */
    boolean takesOpmod(int opmod) {
        return opmod == (this == COPY ? MmoOperation.DMA : 0) || isMasked();
    }

    boolean isMasked() {
        return this == MASKED_COMPARE_SWAP || this == MASKED_FETCH_ADD;
    }

    /** The opcode of a packet at this place in its message. A middle's follows the first's. */
    int onWire(int transport, boolean starts, boolean ends) {
        if (!ends) {
            return transport | (starts ? first : first + 1);
        }
        int masked = transport == BthTransport.DC ? BthTransport.VENDOR_DC : BthTransport.VENDOR;
        return (isMasked() ? masked : transport) | (starts ? only : last);
    }
}
