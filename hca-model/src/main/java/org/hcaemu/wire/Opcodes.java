package org.hcaemu.wire;

import static org.hcaemu.prm.wire.BthOperation.ACKNOWLEDGE;
import static org.hcaemu.prm.wire.BthOperation.ATOMIC_ACKNOWLEDGE;
import static org.hcaemu.prm.wire.BthOperation.COMPARE_SWAP;
import static org.hcaemu.prm.wire.BthOperation.FETCH_ADD;
import static org.hcaemu.prm.wire.BthOperation.READ_REQUEST;
import static org.hcaemu.prm.wire.BthOperation.READ_RESPONSE_FIRST;
import static org.hcaemu.prm.wire.BthOperation.READ_RESPONSE_LAST;
import static org.hcaemu.prm.wire.BthOperation.READ_RESPONSE_MIDDLE;
import static org.hcaemu.prm.wire.BthOperation.READ_RESPONSE_ONLY;
import static org.hcaemu.prm.wire.BthOperation.SEND_FIRST;
import static org.hcaemu.prm.wire.BthOperation.SEND_LAST;
import static org.hcaemu.prm.wire.BthOperation.SEND_LAST_IMMEDIATE;
import static org.hcaemu.prm.wire.BthOperation.SEND_LAST_INVALIDATE;
import static org.hcaemu.prm.wire.BthOperation.SEND_MIDDLE;
import static org.hcaemu.prm.wire.BthOperation.SEND_ONLY;
import static org.hcaemu.prm.wire.BthOperation.SEND_ONLY_IMMEDIATE;
import static org.hcaemu.prm.wire.BthOperation.SEND_ONLY_INVALIDATE;
import static org.hcaemu.prm.wire.BthOperation.WRITE_FIRST;
import static org.hcaemu.prm.wire.BthOperation.WRITE_LAST;
import static org.hcaemu.prm.wire.BthOperation.WRITE_LAST_IMMEDIATE;
import static org.hcaemu.prm.wire.BthOperation.WRITE_MIDDLE;
import static org.hcaemu.prm.wire.BthOperation.WRITE_ONLY;
import static org.hcaemu.prm.wire.BthOperation.WRITE_ONLY_IMMEDIATE;
import static org.hcaemu.prm.wire.BthTransport.DC;
import static org.hcaemu.prm.wire.BthTransport.RC;
import static org.hcaemu.prm.wire.BthTransport.UC;
import static org.hcaemu.prm.wire.BthTransport.UD;
import static org.hcaemu.prm.wire.BthTransport.VENDOR;
import static org.hcaemu.prm.wire.BthTransport.VENDOR_DC;
import static org.hcaemu.prm.wire.BthTransport.XRC;

import org.hcaemu.prm.wire.Aeth;
import org.hcaemu.prm.wire.AtomicAckEth;
import org.hcaemu.prm.wire.AtomicEth;
import org.hcaemu.prm.wire.Bth;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.prm.wire.DcConnect;
import org.hcaemu.prm.wire.DcEth;
import org.hcaemu.prm.wire.Deth;
import org.hcaemu.prm.wire.Ieth;
import org.hcaemu.prm.wire.ImmDt;
import org.hcaemu.prm.wire.Reth;
import org.hcaemu.prm.wire.XrcEth;

/** The one table of BTH opcodes: which exist, where each stands in its message, and which headers it has. */
public final class Opcodes {
    /** RoCE v2's congestion notification, which has 16 reserved bytes as its payload. */
    public static final int CNP = BthTransport.CNP | 1;

    /** Opens a dynamic connection, with a {@link DcConnect} as its payload. With the solicited bit it ends one. */
    public static final int DC_CONNECT = DC | BthOperation.CONNECT;

    private static final int OPCODES = 256;
    private static final int OPERATIONS = 32;

    private static final int VALID = 1;
    private static final int REQUEST = 1 << 1;
    private static final int FIRST = 1 << 2;
    private static final int LAST = 1 << 3;
    private static final int ONLY = FIRST | LAST;
    private static final int DETH = 1 << 4;
    private static final int XRC_ETH = 1 << 5;
    private static final int RETH = 1 << 6;
    private static final int ATOMIC_ETH = 1 << 7;
    private static final int AETH = 1 << 8;
    private static final int ATOMIC_ACK_ETH = 1 << 9;
    private static final int IMMEDIATE = 1 << 10;
    private static final int INVALIDATE = 1 << 11;
    private static final int PAYLOAD = 1 << 12;

    private static final int[] TRAITS = new int[OPCODES];
    private static final int[] HEADER_LENGTHS = new int[OPCODES];

    static {
        define(SEND_FIRST, REQUEST | FIRST | PAYLOAD, RC, XRC, DC, UC);
        define(SEND_MIDDLE, REQUEST | PAYLOAD, RC, XRC, DC, UC);
        define(SEND_LAST, REQUEST | LAST | PAYLOAD, RC, XRC, DC, UC);
        define(SEND_LAST_IMMEDIATE, REQUEST | LAST | IMMEDIATE | PAYLOAD, RC, XRC, DC, UC);
        define(SEND_LAST_INVALIDATE, REQUEST | LAST | INVALIDATE | PAYLOAD, RC, XRC, DC);
        define(SEND_ONLY, REQUEST | ONLY | PAYLOAD, RC, XRC, DC, UC, UD);
        define(SEND_ONLY_IMMEDIATE, REQUEST | ONLY | IMMEDIATE | PAYLOAD, RC, XRC, DC, UC, UD);
        define(SEND_ONLY_INVALIDATE, REQUEST | ONLY | INVALIDATE | PAYLOAD, RC, XRC, DC);
        define(WRITE_FIRST, REQUEST | FIRST | RETH | PAYLOAD, RC, XRC, DC, UC);
        define(WRITE_MIDDLE, REQUEST | PAYLOAD, RC, XRC, DC, UC);
        define(WRITE_LAST, REQUEST | LAST | PAYLOAD, RC, XRC, DC, UC);
        define(WRITE_LAST_IMMEDIATE, REQUEST | LAST | IMMEDIATE | PAYLOAD, RC, XRC, DC, UC);
        define(WRITE_ONLY, REQUEST | ONLY | RETH | PAYLOAD, RC, XRC, DC, UC);
        define(WRITE_ONLY_IMMEDIATE, REQUEST | ONLY | RETH | IMMEDIATE | PAYLOAD, RC, XRC, DC, UC);
        define(READ_REQUEST, REQUEST | ONLY | RETH, RC, XRC, DC);
        define(READ_RESPONSE_FIRST, FIRST | AETH | PAYLOAD, RC, XRC, DC);
        define(READ_RESPONSE_MIDDLE, PAYLOAD, RC, XRC, DC);
        define(READ_RESPONSE_LAST, LAST | AETH | PAYLOAD, RC, XRC, DC);
        define(READ_RESPONSE_ONLY, ONLY | AETH | PAYLOAD, RC, XRC, DC);
        define(ACKNOWLEDGE, ONLY | AETH, RC, XRC, DC);
        define(ATOMIC_ACKNOWLEDGE, ONLY | AETH | ATOMIC_ACK_ETH, RC, XRC, DC);
        define(COMPARE_SWAP, REQUEST | ONLY | ATOMIC_ETH, RC, XRC, DC);
        define(FETCH_ADD, REQUEST | ONLY | ATOMIC_ETH, RC, XRC, DC);
        // Masked atomics carry their masks as payload.
        define(COMPARE_SWAP, REQUEST | ONLY | ATOMIC_ETH | PAYLOAD, VENDOR, VENDOR_DC);
        define(FETCH_ADD, REQUEST | ONLY | ATOMIC_ETH | PAYLOAD, VENDOR, VENDOR_DC);
        define(BthOperation.CONNECT, REQUEST | ONLY | PAYLOAD, DC);
        define(operation(CNP), ONLY | PAYLOAD, BthTransport.CNP);
    }

    private Opcodes() {}

    private static void define(int operation, int traits, int... transports) {
        for (int transport : transports) {
            int opcode = transport | operation;
            boolean xrcRequest = transport == XRC && (traits & REQUEST) != 0;
            TRAITS[opcode] = VALID | traits | (transport == UD ? DETH : 0) | (xrcRequest ? XRC_ETH : 0);
            HEADER_LENGTHS[opcode] = Bth.SIZE
                    + (hasDeth(opcode) ? Deth.SIZE : 0)
                    + (hasDcEth(opcode) ? DcEth.SIZE : 0)
                    + (hasXrcEth(opcode) ? XrcEth.SIZE : 0)
                    + (hasReth(opcode) ? Reth.SIZE : 0)
                    + (hasAtomicEth(opcode) ? AtomicEth.SIZE : 0)
                    + (hasAeth(opcode) ? Aeth.SIZE : 0)
                    + (hasAtomicAckEth(opcode) ? AtomicAckEth.SIZE : 0)
                    + (hasImmediate(opcode) ? ImmDt.SIZE : 0)
                    + (hasInvalidate(opcode) ? Ieth.SIZE : 0);
        }
    }

    private static boolean has(int opcode, int trait) {
        return (TRAITS[opcode & (OPCODES - 1)] & trait) != 0;
    }

    public static boolean isValid(int opcode) {
        return has(opcode, VALID);
    }

    /** One of {@link BthTransport}. */
    public static int transport(int opcode) {
        return opcode & (OPCODES - OPERATIONS);
    }

    /** One of {@link BthOperation}. */
    public static int operation(int opcode) {
        return opcode & (OPERATIONS - 1);
    }

    /** Whether the packet is for the responder. A response and a CNP are not. */
    public static boolean isRequest(int opcode) {
        return has(opcode, REQUEST);
    }

    public static boolean startsMessage(int opcode) {
        return has(opcode, FIRST);
    }

    public static boolean endsMessage(int opcode) {
        return has(opcode, LAST);
    }

    public static boolean hasDeth(int opcode) {
        return has(opcode, DETH);
    }

    public static boolean hasDcEth(int opcode) {
        return isValid(opcode) && (transport(opcode) == DC || transport(opcode) == VENDOR_DC);
    }

    /** Whether it is a masked atomic. */
    public static boolean isMasked(int opcode) {
        return transport(opcode) >= VENDOR;
    }

    public static boolean hasXrcEth(int opcode) {
        return has(opcode, XRC_ETH);
    }

    public static boolean hasReth(int opcode) {
        return has(opcode, RETH);
    }

    public static boolean hasAtomicEth(int opcode) {
        return has(opcode, ATOMIC_ETH);
    }

    public static boolean hasAeth(int opcode) {
        return has(opcode, AETH);
    }

    public static boolean hasAtomicAckEth(int opcode) {
        return has(opcode, ATOMIC_ACK_ETH);
    }

    public static boolean hasImmediate(int opcode) {
        return has(opcode, IMMEDIATE);
    }

    public static boolean hasInvalidate(int opcode) {
        return has(opcode, INVALIDATE);
    }

    public static boolean hasPayload(int opcode) {
        return has(opcode, PAYLOAD);
    }

    /** The bytes of a valid opcode's BTH and extension headers. */
    public static int headerLength(int opcode) {
        return HEADER_LENGTHS[opcode & (OPCODES - 1)];
    }

    /** A name for people, such as {@code RC SEND_ONLY}. */
    public static String nameOf(int opcode) {
        if (!isValid(opcode)) {
            return "opcode 0x" + Integer.toHexString(opcode);
        }
        if (opcode == CNP) {
            return "CNP";
        }
        String prefix =
                isMasked(opcode) ? (hasDcEth(opcode) ? "DC masked" : "masked") : BthTransport.nameOf(transport(opcode));
        return prefix + " " + BthOperation.nameOf(operation(opcode));
    }
}
