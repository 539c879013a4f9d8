package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.NotAdvertised;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.capability.AtomicCapabilities;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wqe.AtomicSegment;
import org.hcaemu.prm.wqe.MaskedAtomicSize;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.wire.Packet;

@Chapter(
        id = "ATOM",
        title = "Atomics",
        needs = {"rc", "atomic"})
public final class AtomicRules {
    private static final int MASKED_OPERATIONS = 0b1100;

    private AtomicRules() {}

    @Holds(
            number = 1,
            cold = true,
            steps = 10,
            says = "In host byte order, compare-and-swap and fetch-and-add change a little-endian qword, and"
                    + " return what it held.",
            evidence = "Linux sets `atomic_req_8B_endianness_mode` to 1 in `handle_hca_cap_atomic`, and only "
                    + "then offers atomics")
    static void plain(Rig rig, Choices any) {
        start(rig);
        RigQp qp = rig.pair();
        RigRegion remote = rig.region();
        RigRegion local = rig.region();
        while (any.step()) {
            Extent at = remote.aligned(Long.BYTES);
            Extent result = local.aligned(Long.BYTES);
            long old = value(at.bytes());
            long operand = any.bits();
            long compare = any.flag() ? old : old ^ 1L << any.from(0, 63);
            boolean adds = any.flag();
            qp.succeeds(new RawWqe(adds ? WqeOpcode.ATOMIC_FA : WqeOpcode.ATOMIC_CS)
                    .remote(at)
                    .add(new AtomicSegment().allocate().swapAdd(operand).compare(compare))
                    .data(result));
            result.receives(at.bytes());
            at.receives(bytes(adds ? old + operand : compare == old ? operand : old, Long.BYTES));
            rig.checkMemory();
        }
        rig.counters.counted("rx_atomic_requests");
    }

    @Holds(
            number = 2,
            cold = true,
            steps = 10,
            says = "Masked atomics of 4 and 8 bytes compare and swap only the bits of their masks, and add "
                    + "without a carry out of a boundary bit.",
            evidence = "`IB_WR_MASKED_ATOMIC_CMP_AND_SWP` and `IB_WR_MASKED_ATOMIC_FETCH_AND_ADD` in Linux; "
                    + "`mlx5_wqe_masked_atomic_seg`")
    static void masked(Rig rig, Choices any) {
        AtomicCapabilities offered = start(rig);
        if ((offered.atomicOperations() & MASKED_OPERATIONS) != MASKED_OPERATIONS) {
            throw new NotAdvertised("masked atomics");
        }
        RigQp qp = rig.pair(context -> context.atomicMode(AtomicMode.UP_TO_8B));
        RigRegion remote = rig.region();
        RigRegion local = rig.region();
        while (any.step()) {
            int size = (offered.atomicSizeQp() & Integer.BYTES) != 0 && any.flag() ? Integer.BYTES : Long.BYTES;
            Extent at = remote.aligned(size);
            Extent result = local.aligned(size);
            long old = value(at.bytes());
            long operand = any.bits();
            long mask = any.bits();
            long compareMask = any.bits() | 1;
            long compare = old ^ (any.bits() & ~compareMask) ^ any.from(0, 1);
            boolean adds = any.flag();
            qp.succeeds(new RawWqe(adds ? WqeOpcode.ATOMIC_MASKED_FA : WqeOpcode.ATOMIC_MASKED_CS)
                    .with(control ->
                            control.opmod(size == Long.BYTES ? MaskedAtomicSize.BYTES_8 : MaskedAtomicSize.BYTES_4))
                    .remote(at)
                    .add(adds ? operands(size, operand, mask) : operands(size, operand, compare, mask, compareMask))
                    .data(result));
            // The host's byte order is promised for results of 8 bytes alone.
            long returned = value(result.undefined());
            that(
                    returned == old || (size == Integer.BYTES && Integer.reverseBytes((int) returned) == (int) old),
                    "the result is not what memory held");
            long swapped = ((compare ^ old) & 1) == 0 ? (old & ~mask) | (operand & mask) : old;
            at.receives(bytes(adds ? addBitByBit(old, operand, mask) : swapped, size));
            rig.checkMemory();
        }
    }

    @Holds(
            number = 3,
            cold = true,
            says = "A duplicate of a recent atomic gets its saved result, and does not run again.",
            evidence = "InfiniBand's rule for duplicate requests, as in soft-RoCE's `duplicate_request`")
    static void duplicates(Rig rig, Choices any) {
        start(rig);
        WirePeer peer = rig.peer();
        Extent at = rig.region().aligned(Long.BYTES);
        List<Packet> requests = new ArrayList<>();
        while (any.step()) {
            for (int i = any.from(1, 7); i > 0; i--) {
                Packet request = peer.request(BthOperation.FETCH_ADD, at, new byte[0]);
                request.swapOrAdd = any.bits();
                request.original = value(at.bytes());
                at.receives(bytes(request.original + request.swapOrAdd, Long.BYTES));
                requests.add(0, request);
                exchange(peer, request);
            }
            int saved = Math.min(requests.size(), 1 << peer.qp.context.logRraMax());
            exchange(peer, requests.get(any.of(0, saved - 1, any.from(0, saved - 1))));
        }
    }

    /** A request carries no {@code original}, so that field holds what the model expects. */
    private static void exchange(WirePeer peer, Packet request) {
        peer.send(request);
        Packet answer = peer.take(request.psn, 1).get(0);
        peer.expectOperation(BthOperation.ATOMIC_ACKNOWLEDGE, answer);
        same("the original value", request.original, answer.original);
    }

    private static AtomicCapabilities start(Rig rig) {
        AtomicCapabilities offered = rig.firmware.capabilities(CapabilityType.ATOMIC, new AtomicCapabilities());
        if (!offered.supportedAtomicReq8BEndiannessMode1()) {
            throw new NotAdvertised("atomics in host byte order");
        }
        rig.firmware.setCapabilities(CapabilityType.ATOMIC, offered.atomicReq8BEndiannessMode(1));
        rig.start();
        return offered;
    }

    private static long addBitByBit(long a, long b, long boundaries) {
        long sum = 0;
        long carry = 0;
        for (int bit = 0; bit < Long.SIZE; bit++) {
            long column = (a >>> bit & 1) + (b >>> bit & 1) + carry;
            sum |= (column & 1) << bit;
            carry = (boundaries >>> bit & 1) == 0 ? column >> 1 : 0;
        }
        return sum;
    }

    private static byte[] operands(int size, long... values) {
        return Arrays.stream(values)
                .mapToObj(value -> Arrays.copyOfRange(Flyweights.qwords(value), Long.BYTES - size, Long.BYTES))
                .reduce(new byte[0], Flyweights::join);
    }

    public static long value(byte[] littleEndian) {
        return ByteBuffer.wrap(Arrays.copyOf(littleEndian, Long.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
    }

    static byte[] bytes(long value, int size) {
        return Arrays.copyOf(Flyweights.qwords(Long.reverseBytes(value)), size);
    }
}
