package org.hcaemu.device.transport;

import java.nio.ByteOrder;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Right;
import org.hcaemu.device.memory.Umr;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;

/** What peers may do to a function's memory beside SENDs and WRITEs: atomics, and invalidating a key. */
final class RemoteAccess {
    /** For the transfers of the responders. */
    final KeyedMemory memory;

    private final Umr umr;
    private final DmaTransfer transfer;
    /** The operand of the atomic that is running. Memory holds it in the host's byte order, which is little-endian. */
    private final UnsafeBuffer operand = new UnsafeBuffer(new byte[Long.BYTES]);

    private long original;

    RemoteAccess(KeyedMemory memory, Umr umr) {
        this.memory = memory;
        this.umr = umr;
        transfer = memory.newTransfer().pageable();
    }

    /** False if the key does not allow it. */
    boolean invalidate(KeyUser user, int rkey) {
        return umr.invalidateForPeer(rkey, user);
    }

    static boolean enablesAtomic(QpContext context, Packet packet) {
        int least = operandSize(packet) == Long.BYTES ? AtomicMode.ONLY_8B : AtomicMode.UP_TO_8B;
        return context.rae() && (!isMasked(packet) || context.atomicMode() >= least);
    }

    /** 4 or 8, or 0 if the masks of a masked atomic have no such size. */
    static int operandSize(Packet packet) {
        int masks = isMasked(packet) ? packet.payload.capacity() : 2 * Long.BYTES;
        return masks == 2 * Integer.BYTES || masks == 2 * Long.BYTES ? masks / 2 : 0;
    }

    /** Runs an atomic request. */
    Outcome runAtomic(KeyUser user, Packet packet, int size) {
        operand.putLong(0, 0);
        transfer.begin(user, Right.REMOTE_ATOMIC, packet.rkey, packet.virtualAddress, size);
        if (transfer.read(operand, 0, size) != DmaTransfer.End.DONE) {
            return Outcome.ofRemoteKey(transfer);
        }
        original = operand.getLong(0, ByteOrder.LITTLE_ENDIAN);
        long result = Opcodes.operation(packet.opcode) == BthOperation.FETCH_ADD
                ? add(original, packet.swapOrAdd, isMasked(packet) ? packet.compare : 0)
                : swap(original, packet, size);
        operand.putLong(0, result, ByteOrder.LITTLE_ENDIAN);
        boolean stored = result == original
                || transfer.begin(user, Right.REMOTE_ATOMIC, 0).write(operand, 0, size) == DmaTransfer.End.DONE;
        return stored ? Outcome.DONE : Outcome.ofRemoteKey(transfer);
    }

    /** What memory held before the last {@link #runAtomic}. */
    long original() {
        return original;
    }

    private static boolean isMasked(Packet packet) {
        return Opcodes.isMasked(packet.opcode);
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
