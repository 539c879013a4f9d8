package org.hcaemu.fabric;

import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.subnet.Mads;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** The kinds of frame at which a {@link Fault} can aim. */
public enum Traffic {
    /** Every frame. */
    ANY,
    /** Frames that are not RoCE. */
    ETHERNET,
    /** Every packet of the transport, also on InfiniBand, but for those of subnet management. */
    ROCE,
    /** Packets for a responder: of SENDs and WRITEs, READ requests and atomics. */
    REQUEST,
    /** Packets for a requester: ACKs, NAKs, and the responses to READs and atomics. */
    RESPONSE,
    /** Each packet of a SEND. */
    SEND,
    /** Each packet of an RDMA WRITE. */
    WRITE,
    READ_REQUEST,
    /** Each packet of a READ's data. */
    READ_RESPONSE,
    /** Atomic requests. */
    ATOMIC,
    /** The acknowledgements of atomics. */
    ATOMIC_ACK,
    /** Plain positive acknowledgements. */
    ACK,
    /** NAKs, those for RNR too. */
    NAK,
    /** The packets by which an InfiniBand subnet is managed. */
    SMP;

    /** Whether a frame, which is this RoCE packet or else none, is of this kind. */
    boolean includes(@Nullable Packet packet) {
        if (packet == null) {
            return this == ANY || this == ETHERNET;
        }
        if (Mads.isSmp(packet)) {
            return this == ANY || this == SMP;
        }
        if (packet.opcode == Opcodes.CNP) {
            return this == ANY || this == ROCE;
        }
        return switch (this) {
            case ANY, ROCE -> true;
            case REQUEST -> Opcodes.isRequest(packet.opcode);
            case RESPONSE -> !Opcodes.isRequest(packet.opcode);
            default -> this == narrowest(packet);
        };
    }

    boolean isRequest() {
        return this == REQUEST || this == SEND || this == WRITE || this == READ_REQUEST || this == ATOMIC;
    }

    boolean isResponse() {
        return this == RESPONSE || this == READ_RESPONSE || this == ATOMIC_ACK || this == ACK || this == NAK;
    }

    private static Traffic narrowest(Packet packet) {
        int operation = Opcodes.operation(packet.opcode);
        return switch (operation) {
            case BthOperation.ACKNOWLEDGE -> packet.syndrome < AethSyndrome.RNR_NAK ? ACK : NAK;
            case BthOperation.ATOMIC_ACKNOWLEDGE -> ATOMIC_ACK;
            case BthOperation.COMPARE_SWAP, BthOperation.FETCH_ADD -> ATOMIC;
            case BthOperation.CONNECT -> REQUEST;
            case BthOperation.READ_REQUEST -> READ_REQUEST;
            default -> {
                if (!Opcodes.isRequest(packet.opcode)) {
                    yield READ_RESPONSE;
                }
                yield operation >= BthOperation.WRITE_FIRST && operation <= BthOperation.WRITE_ONLY_IMMEDIATE
                        ? WRITE
                        : SEND;
            }
        };
    }
}
