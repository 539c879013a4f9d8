package org.hcaemu.device.transport;

import java.nio.ByteOrder;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.trace.KeyAccess;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;

/** Runs atomic requests. Memory holds their operand in the host's byte order, which is little-endian. */
final class Atomics {
    private static final int OLD = 0;
    private static final int NEW = Long.BYTES;

    private Atomics() {}

    private static boolean isMasked(Packet packet) {
        return Opcodes.transport(packet.opcode) == BthTransport.VENDOR;
    }

    static boolean isEnabled(Qp qp, Packet packet) {
        int least = operandSize(packet) == Long.BYTES ? AtomicMode.ONLY_8B : AtomicMode.UP_TO_8B;
        return qp.context.rae() && (!isMasked(packet) || qp.context.atomicMode() >= least);
    }

    /** 4 or 8, or 0 if the masks of a masked atomic have no such size. */
    static int operandSize(Packet packet) {
        int masks = isMasked(packet) ? packet.payload.capacity() : 2 * Long.BYTES;
        return masks == 2 * Integer.BYTES || masks == 2 * Long.BYTES ? masks / 2 : 0;
    }

    /** False if the key refuses. */
    static boolean execute(Transport transport, KeyUser user, Packet packet, int size) {
        KeyedMemory memory = transport.queues.memory();
        UnsafeBuffer small = transport.small;
        KeyAccess access = KeyAccess.REMOTE_ATOMIC;
        small.putLong(OLD, 0);
        if (memory.read(user, access, packet.rkey, packet.virtualAddress, small, OLD, size) != KeyFault.NONE) {
            return false;
        }
        long old = original(transport);
        long result = Opcodes.operation(packet.opcode) == BthOperation.FETCH_ADD
                ? add(old, packet.swapOrAdd, isMasked(packet) ? packet.compare : 0)
                : swap(old, packet, size);
        small.putLong(NEW, result, ByteOrder.LITTLE_ENDIAN);
        return result == old
                || memory.write(user, access, packet.rkey, packet.virtualAddress, small, NEW, size) == KeyFault.NONE;
    }

    /** What memory held before the last {@link #execute}. */
    static long original(Transport transport) {
        return transport.small.getLong(OLD, ByteOrder.LITTLE_ENDIAN);
    }

    /** No carry leaves a bit that is set in {@code boundaries}. */
    private static long add(long a, long b, long boundaries) {
        return ((a & ~boundaries) + (b & ~boundaries)) ^ ((a ^ b) & boundaries);
    }

    private static long swap(long old, Packet packet, int size) {
        long swapMask = mask(packet, 0, size);
        long compareMask = mask(packet, size, size);
        return ((old ^ packet.compare) & compareMask) == 0 ? (old & ~swapMask) | (packet.swapOrAdd & swapMask) : old;
    }

    private static long mask(Packet packet, int offset, int size) {
        if (!isMasked(packet)) {
            return -1;
        }
        return size == Long.BYTES
                ? packet.payload.getLong(offset, ByteOrder.BIG_ENDIAN)
                : Integer.toUnsignedLong(packet.payload.getInt(offset, ByteOrder.BIG_ENDIAN));
    }
}
