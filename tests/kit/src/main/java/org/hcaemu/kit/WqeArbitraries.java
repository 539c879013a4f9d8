package org.hcaemu.kit;

import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.wqe.AtomicSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.RemoteAddressSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.jspecify.annotations.Nullable;

/** Generates the send WQEs of an RC QP, as whole WQEBBs. All are signalled. */
public final class WqeArbitraries {
    private static final int MAX_PIECES = 4;
    private static final int MAX_INLINE = 128;
    private static final int MAX_PIECE = 2048;

    /** Registered memory with all rights, of at least 8 KiB, at an address that is a multiple of 8. */
    public record Registered(int key, long address, int length) {
        public Registered {
            if (length < MAX_PIECES * MAX_PIECE || address % Long.BYTES != 0) {
                throw new IllegalArgumentException("the memory must have 8 KiB or more, at a multiple of 8");
            }
        }
    }

    /** The one thing that is wrong with a nearly valid WQE, and the syndrome of the error CQE that it gets. */
    public enum Flaw {
        UNKNOWN_OPCODE(CqeSyndrome.LOCAL_QP_OP_ERR),
        ZERO_DS(CqeSyndrome.LOCAL_QP_OP_ERR),
        WRONG_LKEY(CqeSyndrome.LOCAL_PROT_ERR),
        PAST_LOCAL_END(CqeSyndrome.LOCAL_PROT_ERR),
        WRONG_RKEY(CqeSyndrome.REMOTE_ACCESS_ERR),
        PAST_REMOTE_END(CqeSyndrome.REMOTE_ACCESS_ERR);

        private final int syndrome;

        Flaw(int syndrome) {
            this.syndrome = syndrome;
        }

        /** A {@link CqeSyndrome}. */
        public int syndrome() {
            return syndrome;
        }
    }

    /** A generated WQE, which has no place in a queue yet. */
    public static final class GeneratedWqe {
        private final RawWqe wqe;
        private final @Nullable Flaw flaw;

        private GeneratedWqe(RawWqe wqe, @Nullable Flaw flaw) {
            this.wqe = wqe;
            this.flaw = flaw;
        }

        /** Its bytes, for a QP and the counter of its first WQEBB. */
        public byte[] bytes(int qpNumber, int counter) {
            return wqe.bytes(counter, qpNumber);
        }

        /** A {@link WqeOpcode}. A SEND, and a WRITE with an immediate, need a receive of 8 KiB at the peer. */
        public int opcode() {
            return wqe.control.opcode();
        }

        /** Null if it is valid. */
        public @Nullable Flaw flaw() {
            return flaw;
        }

        @Override
        public String toString() {
            return WqeOpcode.nameOf(opcode())
                    + (flaw == null ? " " : " with " + flaw + " ")
                    + HexFormat.of().formatHex(bytes(0, 0));
        }
    }

    private final Registered local;
    private final Registered remote;

    /** WQEs that name this memory of their own host, and that of the peer. */
    public WqeArbitraries(Registered local, Registered remote) {
        this.local = local;
        this.remote = remote;
    }

    /** NOPs, SENDs and WRITEs with gathered or inline data, READs and atomics. */
    public Arbitrary<GeneratedWqe> valid() {
        Arbitrary<Integer> opcodes = Arbitraries.of(
                WqeOpcode.NOP,
                WqeOpcode.RDMA_WRITE,
                WqeOpcode.RDMA_WRITE_IMM,
                WqeOpcode.SEND,
                WqeOpcode.SEND_IMM,
                WqeOpcode.RDMA_READ,
                WqeOpcode.ATOMIC_FA,
                WqeOpcode.ATOMIC_CS);
        Arbitrary<List<Integer>> pieces =
                Arbitraries.integers().between(1, MAX_PIECE).list().ofMaxSize(MAX_PIECES);
        Arbitrary<byte[]> inline = Arbitraries.bytes().array(byte[].class).ofMaxSize(MAX_INLINE);
        return Combinators.combine(opcodes, pieces, inline, Arbitraries.longs())
                .as((opcode, lengths, bytes, number) -> new GeneratedWqe(build(opcode, lengths, bytes, number), null));
    }

    /** WRITEs and READs with one {@link Flaw}. */
    public Arbitrary<GeneratedWqe> nearlyValid() {
        return Combinators.combine(
                        Arbitraries.of(Flaw.class),
                        Arbitraries.of(WqeOpcode.RDMA_WRITE, WqeOpcode.RDMA_READ),
                        Arbitraries.integers().between(1, MAX_PIECE),
                        Arbitraries.integers().between(1, 0x7f))
                .as((flaw, opcode, length, error) -> {
                    RawWqe wqe = new RawWqe(flaw == Flaw.UNKNOWN_OPCODE ? 0x7f + error : opcode)
                            .add(place(flaw == Flaw.PAST_REMOTE_END ? remote.length - length + error : 0)
                                    .rkey(remote.key ^ (flaw == Flaw.WRONG_RKEY ? error : 0)))
                            .add(piece(flaw == Flaw.PAST_LOCAL_END ? local.length - length + error : 0, length)
                                    .lkey(local.key ^ (flaw == Flaw.WRONG_LKEY ? error : 0)));
                    return new GeneratedWqe(flaw == Flaw.ZERO_DS ? wqe.spoilt(control -> control.ds(0)) : wqe, flaw);
                });
    }

    /** The number stands for the offsets, the immediate and the operands. Data is inline if there are no pieces. */
    private RawWqe build(int opcode, List<Integer> lengths, byte[] inline, long number) {
        RawWqe wqe = new RawWqe(opcode);
        switch (opcode) {
            case WqeOpcode.NOP -> {
                return wqe;
            }
            case WqeOpcode.ATOMIC_FA, WqeOpcode.ATOMIC_CS -> {
                return wqe.add(place(offset(remote, Long.BYTES, number) & -Long.BYTES))
                        .add(new AtomicSegment().allocate().swapAdd(number))
                        .add(piece(offset(local, Long.BYTES, number) & -Long.BYTES, Long.BYTES));
            }
            case WqeOpcode.SEND, WqeOpcode.SEND_IMM -> {}
            default -> wqe.add(place(offset(remote, MAX_PIECES * MAX_PIECE, number)));
        }
        wqe.control.imm(opcode == WqeOpcode.SEND_IMM || opcode == WqeOpcode.RDMA_WRITE_IMM ? (int) number : 0);
        lengths.forEach(length -> wqe.add(piece(offset(local, length, number * length), length)));
        return lengths.isEmpty() && opcode != WqeOpcode.RDMA_READ ? wqe.inline(inline) : wqe;
    }

    private static int offset(Registered memory, int length, long number) {
        return Math.floorMod(number, memory.length - length + 1);
    }

    private RemoteAddressSegment place(int offset) {
        return new RemoteAddressSegment().allocate().rkey(remote.key).raddr(remote.address + offset);
    }

    private DataSegment piece(int offset, int length) {
        return new DataSegment()
                .allocate()
                .lkey(local.key)
                .addr(local.address + offset)
                .byteCount(length);
    }
}
