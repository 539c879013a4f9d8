package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.agrona.BitUtil;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.PagedArea;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.VendorSyndrome;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.qp.QpState;
import org.jspecify.annotations.Nullable;

@Chapter(id = "KEY", title = "Memory keys")
public final class AccessRules {
    private AccessRules() {}

    @Holds(
            number = 1,
            says = "Data that a WQE gathers through a destroyed or stale key, that of another PD, or past "
                    + "its bounds gives a local protection error.",
            evidence = "InfiniBand's L_Key checks; cards' CQEs with syndrome 4, such as in "
                    + "https://github.com/spdk/spdk/issues/961")
    static void gather(Rig rig, Choices any) {
        RigRegion sink = rig.region();
        while (any.step()) {
            RigQp qp = rig.pair();
            Extent good = sink.at(0, any.of(0, 8, qp.mtu()));
            Extent from = forbidden(rig, any, any.from(1, 2 * qp.mtu()), null);
            Extent to = sink.at(0, good.length() + from.length());
            qp.fails(RawWqe.write(good, to).data(from), CqeSyndrome.LOCAL_PROT_ERR);
            to.undefined();
        }
    }

    @Holds(
            number = 2,
            says = "A message or a READ's response for such memory, or for a key without local write, gives "
                    + "a local protection error, and writes nothing outside the key.",
            evidence = "hardware dumps with syndrome 4 and vendor syndrome 0x32; the sender of the message sees "
                    + "syndrome 0x14")
    static void scatter(Rig rig, Choices any) {
        RigRegion source = rig.region();
        while (any.step()) {
            RigQp qp = rig.pair();
            Extent from = source.any(any.from(1, 2 * qp.mtu()));
            Extent to = forbidden(rig, any, from.length(), context -> context.lw(false)
                    .rw(false)
                    .a(false));
            if (any.flag()) {
                qp.fails(RawWqe.read(from, to), CqeSyndrome.LOCAL_PROT_ERR);
            } else {
                int counter = qp.partner.rq.post(to);
                qp.fails(RawWqe.send(from), CqeSyndrome.REMOTE_OP_ERR);
                qp.partner.receiveFails(counter, CqeSyndrome.LOCAL_PROT_ERR);
                qp.partner.expectState(QpState.ERR);
            }
            if (to.offset() > 0) {
                to.region().at(to.offset(), to.length() - 1).undefined();
            }
            qp.expectState(QpState.ERR);
        }
    }

    @Holds(
            number = 3,
            says = "A READ, WRITE or atomic that its rkey does not allow changes nothing outside the key, fails with a "
                    + "remote access error, and ends the responder's QP with an event.",
            evidence =
                    "10 hardware dumps with syndrome 0x13; InfiniBand's R_Key checks, as in soft-RoCE's `check_rkey`")
    static void remote(Rig rig, Choices any) {
        RigRegion local = rig.region();
        while (any.step()) {
            RigQp qp = rig.pair();
            Extent mine = local.any(any.from(1, 2 * qp.mtu()));
            int operation = any.from(0, rig.general.atomic() ? 2 : 1);
            Extent written = operation == 0 ? forbidden(rig, any, mine.length(), context -> context.rw(false)) : mine;
            RawWqe wqe =
                    switch (operation) {
                        case 0 -> RawWqe.write(mine, written);
                        case 1 -> RawWqe.read(forbidden(rig, any, mine.length(), context -> context.rr(false)), mine);
                        default ->
                            RawWqe.fetchAdd(
                                    rig.region(context -> context.a(false)).aligned(Long.BYTES),
                                    1,
                                    local.aligned(Long.BYTES));
                    };
            same(
                    "vendor_err_synd",
                    VendorSyndrome.NAK_REMOTE_ACCESS,
                    qp.fails(wqe, CqeSyndrome.REMOTE_ACCESS_ERR).vendorErrSynd());
            excuseStart(written);
            qp.partner.expectState(QpState.ERR);
            rig.events.expect(EventType.WQ_ACCESS_ERROR, qp.partner.number);
        }
        rig.counters.counted("req_remote_access_errors");
    }

    /** Of a WRITE that passes the end of its key, a device may store the packets that lie within it. */
    private static void excuseStart(Extent target) {
        int within = target.region().length - target.offset();
        if (target.offset() >= 0 && within < target.length()) {
            target.region().at(target.offset(), within).undefined();
        }
    }

    @Holds(
            number = 4,
            says = "A key allows its first byte and its last, and a READ or WRITE of no bytes needs no valid rkey.",
            evidence = "InfiniBand's rule for zero-length RDMA, as in soft-RoCE's `check_rkey`")
    static void edges(Rig rig, Choices any) {
        RigQp qp = rig.pair();
        RigRegion local = rig.region();
        while (any.step()) {
            RigRegion region = new RigRegion(rig, any.from(1, 9000)).register(context -> {});
            Extent from = local.any(region.length);
            qp.succeeds(RawWqe.write(from, region.at(0, region.length)));
            region.at(0, region.length).receives(from.bytes());
            Extent nothing = region.at(0, 0).as((int) any.bits(), any.bits());
            qp.succeeds(any.flag() ? RawWqe.read(nothing, nothing) : RawWqe.write(nothing, nothing));
        }
    }

    @Holds(
            number = 5,
            says = "A physical key, and the reserved lkey on a QP with `rlky`, take addresses as they are; "
                    + "on another QP the reserved lkey fails.",
            evidence = "Linux's `mlx5e_create_mkey` and `local_dma_lkey`; it sets `rlky` only on the kernel's QPs")
    static void physical(Rig rig, Choices any) {
        MkeyContext context = RigRegion.allRights(rig, new MkeyContext().allocate())
                .accessMode1_0(MkeyAccessMode.PA)
                .length64(true);
        int physical = RigRegion.createKey(rig, context, new byte[0]);
        int reserved = rig.specialKeys().resdLkey();
        RigRegion source = new RigRegion(rig, 2000, 0, 0);
        RigRegion sink = new RigRegion(rig, 2000, 0, 0);
        while (any.step()) {
            boolean privileged = any.flag();
            RigQp qp = rig.pair(each -> each.rlky(privileged));
            Extent from = source.any(any.from(1, 2000));
            Extent to = sink.any(from.length());
            int key = any.of(physical, reserved);
            if (key == reserved && !privileged) {
                qp.fails(RawWqe.send(from.as(key, source.physical(from.offset()))), CqeSyndrome.LOCAL_PROT_ERR);
                continue;
            }
            qp.partner.rq.post(to.as(key, sink.physical(to.offset())));
            qp.succeeds(RawWqe.send(from.as(key, source.physical(from.offset()))));
            to.receives(from.bytes());
            qp.fails(RawWqe.read(from.as(reserved, source.physical(from.offset())), to), CqeSyndrome.REMOTE_ACCESS_ERR);
        }
    }

    @Holds(
            number = 6,
            needs = "dump_fill_mkey",
            says = "The dump-and-fill key discards what is scattered to it, and gathers zeros.",
            evidence = "the manual of `ibv_alloc_null_mr`")
    static void nullKey(Rig rig, Choices any) {
        int key = rig.specialKeys().dumpFillMkey();
        RigQp qp = rig.pair();
        RigRegion region = rig.region();
        while (any.step()) {
            Extent real = region.any(any.from(1, 2 * qp.mtu()));
            Extent none = real.as(key, region.physical(real.offset()));
            if (any.flag()) {
                qp.succeeds(RawWqe.read(region.any(real.length()), none));
            } else {

                qp.succeeds(RawWqe.write(none, real));
                real.receives(new byte[real.length()]);
            }
            rig.checkMemory();
        }
    }

    @Holds(
            number = 7,
            needs = "max_indirection",
            says = "An indirect key joins the ranges of its KLMs into one, to the advertised depth.",
            evidence = "Linux's `mlx5_ib_sg_to_klms`; rdma-core's `mlx5dv_wr_mr_list`")
    static void indirect(Rig rig, Choices any) {
        RigQp qp = rig.pair();
        RigRegion local = rig.region();
        RigRegion memory = rig.region();
        while (any.step()) {
            int length = any.from(1, 9000);
            List<Extent> pieces = memory.pieces(length, 7);
            Extent joined = join(rig, pieces, any.from(0, 9999), MkeyAccessMode.KLMS, 0);
            for (int depth = any.from(1, Math.min(rig.general.maxIndirection(), 4)); depth > 1; depth--) {
                joined = join(rig, List.of(joined), any.from(0, 9999), MkeyAccessMode.KLMS, 0);
            }
            transfer(any, qp, local, joined, pieces);
            rig.checkMemory();
        }
    }

    @Holds(
            number = 8,
            needs = "fixed_buffer_size",
            says = "A KSM key joins ranges of one size.",
            evidence = "Linux builds implicit on-demand keys so")
    static void fixedSize(Rig rig, Choices any) {
        RigQp qp = rig.pair();
        RigRegion local = rig.region();
        RigRegion memory = rig.region();
        int size = 1 << PagedArea.LOG_PAGE;
        while (any.step()) {
            List<Extent> pieces = Stream.of(2, 0, 1)
                    .limit(any.from(1, 3))
                    .map(i -> memory.at(i * (size + 8) + any.from(0, 8), size))
                    .toList();
            transfer(
                    any,
                    qp,
                    local,
                    join(rig, pieces, (long) any.from(0, 9) * size, MkeyAccessMode.KSM, PagedArea.LOG_PAGE),
                    pieces);
            rig.checkMemory();
        }
    }

    /** Reads or writes any part of a key that stands for these pieces. */
    public static void transfer(Choices any, RigQp qp, RigRegion local, Extent joined, List<Extent> pieces) {
        byte[] all = Extent.gather(pieces);
        int offset = any.flag() ? any.from(0, all.length - 1) : 0;
        Extent mine = local.any(any.flag() ? any.from(1, all.length - offset) : all.length - offset);
        Extent part = mine.as(joined.key(), joined.address() + offset);
        if (any.flag()) {
            qp.succeeds(RawWqe.read(part, mine));
            mine.receives(Arrays.copyOfRange(all, offset, offset + mine.length()));
        } else {
            qp.succeeds(RawWqe.write(mine, part));
            System.arraycopy(mine.bytes(), 0, all, offset, mine.length());
            Extent.scatter(pieces, all);
        }
    }

    /** The key, address and length of a new indirect key. */
    public static Extent join(Rig rig, List<Extent> pieces, long address, int mode, int logPage) {
        int length = pieces.stream().mapToInt(Extent::length).sum();
        MkeyContext context = RigRegion.allRights(rig, new MkeyContext().allocate())
                .accessMode1_0(mode)
                .logPageSize(logPage)
                .startAddr(address)
                .len(length)
                .translationsOctwordSize(BitUtil.align(pieces.size(), 4));
        return new Extent(
                pieces.get(0).region(), 0, length, RigRegion.createKey(rig, context, Extent.klms(pieces)), address);
    }

    /** Bytes that their key does not allow. Only those that end one past the key have an offset above 0. */
    private static Extent forbidden(Rig rig, Choices any, int length, @Nullable Consumer<MkeyContext> withoutRight) {
        RigRegion region = new RigRegion(rig, length + any.from(0, 9));
        int fault = any.from(0, withoutRight == null ? 4 : 5);
        if (fault == 0) {
            region.context.pd(rig.newPd());
        }
        region.register(fault == 5 && withoutRight != null ? withoutRight : context -> {});
        switch (fault) {
            case 1 -> region.key ^= any.from(1, 0xff);
            case 2 -> region.destroy();
            default -> {}
        }
        return region.at(fault == 3 ? -1 : fault == 4 ? region.length - length + 1 : 0, length);
    }
}
