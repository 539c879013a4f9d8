package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigBlocks;
import org.hcaemu.kit.rig.RigBlocks.Sum;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSignatureKey;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.SignatureErrorCqe;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.SignatureDomain;
import org.hcaemu.prm.mkey.SignatureSyndrome;
import org.hcaemu.prm.qp.Init2initQpIn;
import org.hcaemu.prm.qp.Init2rtrQpIn;
import org.hcaemu.prm.qp.QpOptionalParameter;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.Rtr2rtsQpIn;
import org.hcaemu.prm.qp.Sqd2rtsQpIn;
import org.hcaemu.prm.wqe.FenceMode;
import org.hcaemu.prm.wqe.MkeyMaskBit;

@Chapter(id = "SIG", title = "Signature keys", needs = "sho")
public final class SignatureRules {
    private static final int BLOCK = 512;
    private static final RigBlocks DIF = new RigBlocks(Sum.T10_CRC, BLOCK, true, 0x5678, 0xf0debc9a);

    private SignatureRules() {}

    @Holds(
            number = 1,
            needs = {"sig_crc32c", "sig_crc64_xp10"},
            says = "A signature key gives a block of known bytes the field that a card gives it.",
            evidence = "Mellanox's `ibverbs-tests` for 512 times 0xa5, and a public program for 4,096 times 0x61")
    static void knownFields(Rig rig, Choices any) {
        hasField(rig, DIF, 0xa5, "ec7d5678f0debc9a");
        hasField(rig, new RigBlocks(Sum.T10_CRC, BLOCK, false, 0x5678, 0xf0debc9a), 0xa5, "9ec65678f0debc9a");
        hasField(rig, new RigBlocks(Sum.CRC32, BLOCK, false, 0, 0), 0xa5, "699aca21");
        hasField(rig, new RigBlocks(Sum.CRC32C, BLOCK, false, 0, 0), 0xa5, "4207e6b4");
        hasField(rig, new RigBlocks(Sum.CRC64, BLOCK, false, 0, 0), 0xa5, "8c8adb450cce85aa");
        hasField(rig, new RigBlocks(Sum.CRC32C, 4096, true, 0, 0), 0x61, "a24cc726");
    }

    private static void hasField(Rig rig, RigBlocks memory, int fill, String field) {
        RigQp qp = rig.pair();
        RigRegion region = rig.region();
        byte[] block = new byte[memory.size()];
        Arrays.fill(block, (byte) fill);
        Extent to = region.at(5000, memory.stride());
        RigSignatureKey key = new RigSignatureKey(rig);
        key.configure(qp, List.of(to), memory, RigBlocks.NONE, bsf -> {});
        qp.succeeds(RawWqe.read(region.at(0, block.length).holding(block), key.first(region, block.length)));
        to.receives(Flyweights.join(block, HexFormat.of().parseHex(field)));
    }

    @Holds(
            number = 2,
            says = "In either direction, a signature key removes the fields of the side that the"
                    + " data comes from, and adds"
                    + " those of the other. Requests count the bytes on the wire.",
            evidence = "`mlx5dv_wr_set_mkey_sig_block(3)`; Linux's NVMe over RDMA")
    static void conversion(Rig rig, Choices any) {
        RigRegion stored = rig.region();
        RigRegion plain = rig.region();
        RigSignatureKey key = new RigSignatureKey(rig);
        while (any.step()) {
            RigQp qp = rig.pair();
            List<Integer> sizes = any.of(List.of(List.of(BLOCK, 4096), List.of(520, 4160)));
            RigBlocks memory = any.oneIn(3) ? RigBlocks.NONE : RigBlocks.any(rig, any.of(sizes));
            RigBlocks wire = memory.size() > 0 && any.oneIn(3) ? RigBlocks.NONE : RigBlocks.any(rig, any.of(sizes));
            byte[] data = any.bytes(Math.max(memory.size(), wire.size()) * any.from(1, 3));
            byte[] inMemory = memory.protect(data);
            byte[] onWire = wire.protect(data);
            List<Extent> pieces = stored.pieces(inMemory.length, 4);
            key.configure(qp, pieces, memory, wire, bsf -> {});
            Extent signed = key.first(stored, onWire.length);
            Extent other = plain.any(onWire.length);
            if (any.flag()) {
                hold(pieces, inMemory);
                move(any, qp, signed, other);
                other.receives(onWire);
            } else {
                move(any, qp, other.holding(onWire), signed);
                Extent.scatter(pieces, inMemory);
            }
            qp.cq.expectEmpty();
            qp.partner.cq.expectEmpty();
            rig.checkMemory();
        }
    }

    private static void hold(List<Extent> pieces, byte[] bytes) {
        int done = 0;
        for (Extent piece : pieces) {
            piece.holding(Arrays.copyOfRange(bytes, done, done + piece.length()));
            done += piece.length();
        }
    }

    private static void move(Choices any, RigQp qp, Extent from, Extent to) {
        if (any.oneIn(3)) {
            int counter = qp.partner.rq.post(to);
            qp.succeeds(RawWqe.send(from));
            qp.partner.receives(CqeOpcode.RESP_SEND, counter, from.length());
        } else {
            qp.succeeds(any.flag() ? RawWqe.write(from, to) : RawWqe.read(from, to));
        }
    }

    @Holds(
            number = 3,
            needs = "sigerr_domain_and_sig_type",
            says = "The first checked byte that is wrong gets a CQE with its part, its domain, "
                    + "both values and the offset of"
                    + " its block's last byte. The message still succeeds, and a UMR arms the key "
                    + "for the next.",
            evidence = "`ibverbs-tests`, `mlx5dv_mkey_check(3)`, and a card's offset 0x207 in a kernel log")
    static void errors(Rig rig, Choices any) {
        RigRegion stored = rig.region();
        RigRegion plain = rig.region();
        RigSignatureKey key = new RigSignatureKey(rig);
        RigQp qp = rig.pair();
        while (any.step()) {
            RigBlocks blocks = RigBlocks.any(rig, BLOCK);
            byte[] data = any.bytes(4 * BLOCK);
            byte[] good = blocks.protect(data);
            int block = any.from(0, 2);
            int wrong = any.from(0, blocks.sum().bytes - 1);
            int field = block * blocks.stride() + BLOCK;
            byte[] bad = good.clone();
            bad[field + wrong] ^= (byte) any.from(1, 0xff);
            bad[field + blocks.stride() + wrong] ^= 1;
            int mask = any.of(0xff, any.from(0, 0xff));
            boolean sends = any.flag();
            Extent own = stored.at(0, sends ? bad.length : data.length);
            Extent peers = plain.at(0, sends ? data.length : bad.length);
            key.configure(
                    qp,
                    List.of(own),
                    sends ? blocks : RigBlocks.NONE,
                    sends ? RigBlocks.NONE : blocks,
                    bsf -> bsf.checkByteMask(mask));
            (sends ? own : peers).holding(bad);
            Extent signed = key.first(stored, peers.length());
            int counter = qp.sq.run(sends ? RawWqe.write(signed, peers) : RawWqe.read(peers, signed));
            (sends ? peers : own).receives(data);
            if ((mask & (0x80 >> wrong)) != 0) {
                SignatureErrorCqe error = error(qp, key);
                same("syndrome", syndromeOf(blocks, wrong), error.syndrome());
                same("domain", sends ? SignatureDomain.MEMORY : SignatureDomain.WIRE, error.domain());
                same("err_offset", (block + 1L) * blocks.stride() - 1, error.errOffset());
                sameValues(
                        blocks,
                        wrong,
                        ByteBuffer.wrap(bad).position(field),
                        ByteBuffer.wrap(good).position(field),
                        error);
            }
            qp.completes(counter);
        }
    }

    private static int syndromeOf(RigBlocks blocks, int wrong) {
        if (!blocks.isDif() || wrong < Short.BYTES) {
            return SignatureSyndrome.GUARD;
        }
        return wrong < Integer.BYTES ? SignatureSyndrome.APPTAG : SignatureSyndrome.REFTAG;
    }

    /** The order of a CRC's bytes in the CQE is not known. */
    private static void sameValues(
            RigBlocks blocks, int wrong, ByteBuffer found, ByteBuffer due, SignatureErrorCqe error) {
        if (blocks.isDif() && wrong < Integer.BYTES) {
            same("expected_trans_sig", found.getInt(), error.expectedTransSig());
            same("actual_trans_sig", due.getInt(), error.actualTransSig());
        } else if (blocks.isDif()) {
            same("expected_reftag", found.getInt(found.position() + Integer.BYTES), error.expectedReftag());
            same("actual_reftag", due.getInt(due.position() + Integer.BYTES), error.actualReftag());
        }
    }

    private static SignatureErrorCqe error(RigQp qp, RigSignatureKey key) {
        Cqe cqe = qp.cq.next(CqeOpcode.SIG_ERR);
        SignatureErrorCqe error = new SignatureErrorCqe().wrap(cqe.buffer(), cqe.offset());
        same("mkey", key.key, error.mkey());
        key.errorsSeen++;
        return error;
    }

    @Holds(
            number = 4,
            says = "Between like blocks, the bytes of the copy mask pass as they are and the "
                    + "others are computed. A block"
                    + " whose tags make an escape is not checked.",
            evidence = "`mlx5dv_wr_set_mkey_sig_block(3)`; `ibverbs-tests`")
    static void copyAndEscape(Rig rig, Choices any) {
        RigRegion stored = rig.region();
        RigRegion plain = rig.region();
        RigSignatureKey key = new RigSignatureKey(rig);
        RigQp qp = rig.pair();
        while (any.step()) {
            byte[] data = any.bytes(BLOCK);
            boolean needsBoth = any.flag();
            boolean hasBoth = any.flag();
            int copied = any.from(0, 0xff);
            byte[] given = ByteBuffer.allocate(DIF.stride())
                    .put(data)
                    .putShort((short) any.bits())
                    .putShort((short) -1)
                    .putInt(hasBoth ? -1 : 7)
                    .array();
            byte[] made = DIF.protect(data);
            for (int i = 0; i < Long.BYTES; i++) {
                made[BLOCK + i] = (copied & (0x80 >> i)) != 0 ? given[BLOCK + i] : made[BLOCK + i];
            }
            Extent own = stored.any(given.length);
            Extent peers = plain.any(given.length);
            key.configure(qp, List.of(own), DIF, DIF, bsf -> {
                bsf.copyByteMask(copied).mInl().apptagEscape(!needsBoth).apprefEscape(needsBoth);
                bsf.wInl().copy(bsf.mInl());
            });
            boolean sends = any.flag();
            (sends ? own : peers).holding(given);
            Extent signed = key.first(stored, given.length);
            int counter = qp.sq.run(sends ? RawWqe.write(signed, peers) : RawWqe.read(peers, signed));
            (sends ? peers : own).receives(made);
            if (needsBoth && !hasBoth) {
                error(qp, key);
            }
            qp.completes(counter);
            rig.checkMemory();
        }
    }

    @Holds(
            number = 5,
            needs = "drain_sigerr",
            says = "With `drain_sigerr`, a signature error drains the send queue before its next fenced WQE, which runs"
                    + " only when software resumes the QP.",
            evidence = "`mlx5dv_qp_cancel_posted_send_wrs(3)`; rdma-core's `test_mkey_sig_pipelining_bad`")
    static void pipelining(Rig rig, Choices any) {
        RigRegion stored = rig.region();
        RigRegion plain = rig.region();
        RigSignatureKey key = new RigSignatureKey(rig);
        RigQp qp = rig.qp(context -> {});
        rig.port.carry(qp.aimAt(qp).mtu());
        qp.toInit().context.drainSigerr(true);
        qp.modify(new Init2initQpIn(), QpOptionalParameter.DRAIN_SIGERR)
                .modify(new Init2rtrQpIn(), QpOptionalParameter.RWE)
                .modify(new Rtr2rtsQpIn(), 0);
        while (any.step()) {
            byte[] data = any.bytes(BLOCK);
            byte[] block = DIF.protect(data);
            boolean bad = any.flag();
            block[BLOCK] ^= (byte) (bad ? 1 : 0);
            key.configure(qp, List.of(stored.at(0, block.length).holding(block)), DIF, RigBlocks.NONE, bsf -> {});
            Extent to = plain.at(0, BLOCK);
            Extent answer = stored.any(16);
            Extent answered = plain.at(BLOCK, 16);
            int first = qp.sq.post(RawWqe.write(key.first(stored, BLOCK), to));
            int second = qp.sq.run(RawWqe.write(answer, answered).with(control -> control.fm(FenceMode.FENCE)));
            to.receives(data);
            if (bad) {
                error(qp, key);
                qp.completes(first);
                qp.cq.expectEmpty();
                qp.expectState(QpState.SQD);
                same("hw_sq_wqebb_counter", second, qp.query().hwSqWqebbCounter());
                rig.checkMemory();
                qp.modify(new Sqd2rtsQpIn(), 0);
                rig.settle();
            } else {
                qp.completes(first);
            }
            qp.completes(second);
            answered.receives(answer.bytes());
        }
    }

    @Holds(
            number = 6,
            says = "Only the bits of an application tag that are in `dif_app_bitmask_check` are checked.",
            evidence = "Linux's `mlx5_fill_inl_bsf`, which puts an NVMe command's application tag mask there")
    static void applicationTagMask(Rig rig, Choices any) {
        RigRegion stored = rig.region();
        RigRegion plain = rig.region();
        RigSignatureKey key = new RigSignatureKey(rig);
        RigQp qp = rig.pair();
        while (any.step()) {
            byte[] data = any.bytes(BLOCK);
            int mask = any.from(0, 0xffff);
            int wrong = 1 << any.from(0, Short.SIZE - 1);
            byte[] block =
                    new RigBlocks(DIF.sum(), BLOCK, DIF.ones(), DIF.appTag() ^ wrong, DIF.refTag()).protect(data);
            Extent own = stored.any(block.length).holding(block);
            key.configure(
                    qp, List.of(own), DIF, RigBlocks.NONE, bsf -> bsf.mInl().difAppBitmaskCheck(mask));
            Extent to = plain.any(BLOCK);
            int counter = qp.sq.run(RawWqe.write(key.first(stored, BLOCK), to));
            to.receives(data);
            if ((mask & wrong) != 0) {
                same("syndrome", SignatureSyndrome.APPTAG, error(qp, key).syndrome());
            }
            qp.completes(counter);
        }
    }

    @Holds(
            number = 7,
            says = "A UMR that clears `bsf_en` makes a signature key a plain one.",
            evidence = "libmlx5's `umr_wqe_finalize`, for `MLX5DV_MKEY_CONF_FLAG_RESET_SIG_ATTR`")
    static void turnedOff(Rig rig, Choices any) {
        RigRegion stored = rig.region();
        RigSignatureKey key = new RigSignatureKey(rig);
        RigQp qp = rig.pair();
        Extent own = stored.any(2 * DIF.stride());
        Extent to = rig.region().any(own.length());
        key.configure(qp, List.of(own), DIF, RigBlocks.NONE, bsf -> {});
        qp.succeeds(RawWqe.umr(key.key, MkeyMaskBit.BSF_EN, new MkeyContext().allocate(), new byte[0], control -> {}));
        qp.succeeds(RawWqe.write(key.first(stored, own.length()), to));
        to.receives(own.bytes());
    }
}
