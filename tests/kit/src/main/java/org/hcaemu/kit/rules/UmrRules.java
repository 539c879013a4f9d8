package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.Arrays;
import java.util.List;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.PagedArea;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.VendorSyndrome;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wqe.MkeyMaskBit;
import org.hcaemu.prm.wqe.UmrCheck;
import org.hcaemu.prm.wqe.WqeOpcode;

@Chapter(id = "UMR", title = "Keys that change")
public final class UmrRules {
    public static final long RIGHTS = MkeyMaskBit.LR | MkeyMaskBit.LW | MkeyMaskBit.RR | MkeyMaskBit.RW | MkeyMaskBit.A;
    public static final long REGISTRATION = RIGHTS
            | MkeyMaskBit.LEN
            | MkeyMaskBit.PAGE_SIZE
            | MkeyMaskBit.START_ADDR
            | MkeyMaskBit.EN_RINVAL
            | MkeyMaskBit.KEY
            | MkeyMaskBit.FREE;

    private UmrRules() {}

    @Holds(
            number = 1,
            says = "A UMR gives a free key pages, rights and a new variant, and another frees it again; it "
                    + "can be used only in between.",
            evidence = "Linux's `set_reg_wr` and `set_linv_umr_seg`; a card's CQE for a free key: "
                    + "https://lore.kernel.org/r/CAANLjFrCLpX3nb3q7LpFPpLJKciU+1Hvmt_hxyTovQJM2-zQmg@mail.gmail.com")
    static void fastRegistration(Rig rig, Choices any) {
        RigQp qp = rig.pair();
        RigRegion local = rig.region();
        int key = freeKey(rig, MkeyAccessMode.MTT);
        while (any.step()) {
            RigRegion region = new RigRegion(rig, any.from(1, RigRegion.LONGEST));
            region.context.rw(any.flag());
            register(qp, key, region);
            Extent to = local.any(region.length);
            qp.succeeds(RawWqe.read(region.at(0, region.length), to));
            to.receives(region.at(0, region.length).bytes());
            Extent one = region.any(1);
            if (region.context.rw()) {
                qp.succeeds(RawWqe.write(one, one));
            } else {
                rig.pair().fails(RawWqe.write(one, one), CqeSyndrome.REMOTE_ACCESS_ERR);
            }
            qp.succeeds(invalidation(region.key));
            same(
                    "vendor_err_synd",
                    VendorSyndrome.KEY_NOT_VALID,
                    rig.pair()
                            .fails(RawWqe.send(one), CqeSyndrome.LOCAL_PROT_ERR)
                            .vendorErrSynd());
        }
    }

    @Holds(
            number = 2,
            says = "A UMR fails if its key is not in the state that it asks for, does not allow UMR or has "
                    + "too little room, or if its list is not padded.",
            evidence = "cards' CQEs for a free key, and for a list that is not padded: "
                    + "https://git.kernel.org/linus/abb604a1a9c87255c7a6f3b784410a9707baf467"
                    + " and https://lore.kernel.org/r/20221122022559.89459-10-saeed@kernel.org")
    static void refusals(Rig rig, Choices any) {
        while (any.step()) {
            RigQp qp = rig.pair();
            int fault = any.from(0, 4);
            RigRegion region = new RigRegion(rig, 64);
            int key = fault < 2
                    ? region.register(context -> context.umrEn(fault == 0).translationsOctwordSize(4)).key
                    : freeKey(rig, MkeyAccessMode.MTT);
            RawWqe umr = RawWqe.umr(
                    key,
                    REGISTRATION,
                    region.context,
                    fault == 3 ? new byte[5 * RawWqe.BLOCK] : region.mtts(),
                    control -> {
                        switch (fault) {
                            case 0 -> control.checkFree(UmrCheck.MUST_BE_FREE);
                            case 2 -> control.checkFree(UmrCheck.MUST_BE_IN_USE);
                            case 4 -> control.xltOctowords(any.from(1, 3));
                            default -> {}
                        }
                    });
            qp.failsWithAny(
                    umr,
                    switch (fault) {
                        case 0, 2 -> List.of(CqeSyndrome.MW_BIND_ERR);
                        case 4 -> List.of(CqeSyndrome.LOCAL_QP_OP_ERR);
                        default ->
                            List.of(CqeSyndrome.MW_BIND_ERR, CqeSyndrome.LOCAL_QP_OP_ERR, CqeSyndrome.LOCAL_PROT_ERR);
                    });
        }
    }

    @Holds(
            number = 3,
            says = "The kernel's UMR QP fills the key of any PD piece by piece, from a list in memory, and "
                    + "changes only the fields of its mask.",
            evidence = "Linux's `mlx5r_umr_update_xlt` and `mlx5r_umr_rereg_pd_access`, behind `ibv_reg_mr`")
    static void kernelUmr(Rig rig, Choices any) {
        int kernel = rig.newPd();
        RigQp umrQp = rig.qp(
                        context -> context.st(ServiceType.REG_UMR).pd(kernel).rqType(ReceiveQueueType.ZERO_SIZE))
                .toRts();
        RigRegion lists = rig.region(context -> context.pd(kernel));
        RigRegion local = rig.region();
        RigQp qp = rig.pair();
        while (any.step()) {
            RigRegion region = new RigRegion(rig, any.from(9, 12) << PagedArea.LOG_PAGE, 0, 0);
            int key = RigRegion.createKey(
                    rig, freeContext(rig, MkeyAccessMode.MTT).pd(kernel), new byte[0]);
            byte[] mtts = Arrays.copyOf(region.mtts(), 2 * RawWqe.BLOCK);
            for (int half : any.flag() ? List.of(0, 1) : List.of(1, 0)) {
                Extent list = lists.at(half * 2048, RawWqe.BLOCK)
                        .holding(Arrays.copyOfRange(mtts, half * RawWqe.BLOCK, (half + 1) * RawWqe.BLOCK));
                umrQp.succeeds(RawWqe.umr(key, 0, region.context, new byte[0], control -> control.inline(false)
                                .translationOffsetEn(true)
                                .xltOffset(4 * half)
                                .xltOctowords(4))
                        .data(list));
            }
            umrQp.succeeds(RawWqe.umr(
                    key,
                    REGISTRATION | MkeyMaskBit.PD,
                    region.context,
                    new byte[0],
                    control -> control.checkFree(UmrCheck.MUST_BE_FREE)));
            region.key = RigRegion.keyOf(RigRegion.indexOf(key), region.context.mkey7_0());
            umrQp.succeeds(RawWqe.umr(
                    key,
                    MkeyMaskBit.RW,
                    new MkeyContext().allocate(),
                    new byte[0],
                    control -> control.checkFree(UmrCheck.MUST_BE_IN_USE)));
            Extent from = region.at(any.from(25_000, 30_000), 6000);
            Extent to = local.any(from.length());
            qp.succeeds(RawWqe.read(from, to));
            to.receives(from.bytes());
            rig.pair().fails(RawWqe.write(to, from), CqeSyndrome.REMOTE_ACCESS_ERR);
        }
    }

    @Holds(
            number = 4,
            says = "A SEND with invalidate frees a key that allows it, and names it in the CQE; it fails for"
                    + " any other key, which stays valid.",
            evidence = "InfiniBand's remote invalidation; `handle_responder` in Linux")
    static void remoteInvalidation(Rig rig, Choices any) {
        RigRegion local = rig.region();
        while (any.step()) {
            RigQp qp = rig.pair();
            int fault = any.of(0, 0, 1, 2);
            RigRegion region = new RigRegion(rig, 64);
            region.context.enRinval(fault != 1);
            register(qp.partner, freeKey(rig, MkeyAccessMode.MTT), region);
            Extent message = local.any(any.length(qp.mtu(), RigRegion.LONGEST));
            int counter = qp.partner.rq.post(message);
            RawWqe send = new RawWqe(WqeOpcode.SEND_INVAL)
                    .data(message)
                    .with(control -> control.imm(region.key ^ (fault == 2 ? 1 : 0)));
            RawWqe use = RawWqe.write(region.at(0, 8), region.at(0, 8));
            if (fault == 0) {
                qp.succeeds(send);
                same(
                        "inval_rkey",
                        region.key,
                        qp.partner
                                .receives(CqeOpcode.RESP_SEND_INV, counter, message.length())
                                .invalRkey());
                qp.fails(use, CqeSyndrome.LOCAL_PROT_ERR);
            } else {
                // A card sends no NAK, and the requester, which has no timeout here, may never learn.
                qp.sq.run(send);
                qp.partner.next(CqeOpcode.RESP_ERR, counter);
                rig.pair().succeeds(use);
            }
        }
    }

    @Holds(
            number = 5,
            needs = "imaicl",
            says = "A window that a UMR binds to a QP opens part of a region to that QP's peer, and to no other.",
            evidence = "rdma-core's `set_bind_wr`, for windows of type 2")
    static void window(Rig rig, Choices any) {
        RigRegion local = rig.region();
        RigRegion region = rig.region(context -> context.rr(false).rw(false).a(false));
        int key = freeKey(rig, MkeyAccessMode.KLMS);
        while (any.step()) {
            RigQp qp = rig.pair();
            Extent part = region.any(any.from(1, 9000));
            MkeyContext bound = RigRegion.allRights(rig, new MkeyContext().allocate())
                    .qpn(qp.partner.number)
                    .startAddr(part.address())
                    .len(part.length());
            long mask = RIGHTS
                    | MkeyMaskBit.LEN
                    | MkeyMaskBit.START_ADDR
                    | MkeyMaskBit.KEY
                    | MkeyMaskBit.FREE
                    | MkeyMaskBit.QPN;
            qp.partner.succeeds(RawWqe.umr(
                    key, mask, bound, Extent.klms(List.of(part)), control -> control.checkFree(UmrCheck.MUST_BE_FREE)));
            Extent window = part.as(RigRegion.keyOf(RigRegion.indexOf(key), bound.mkey7_0()), part.address());
            AccessRules.transfer(any, qp, local, window, List.of(part));
            rig.pair().fails(RawWqe.read(window, part), CqeSyndrome.REMOTE_ACCESS_ERR);
            rig.pair().fails(invalidation(window.key()), CqeSyndrome.MW_BIND_ERR);
            qp.partner.succeeds(invalidation(window.key()));
        }
    }

    public static MkeyContext freeContext(Rig rig, int mode) {
        return new MkeyContext()
                .allocate()
                .free(true)
                .umrEn(true)
                .lr(true)
                .qpn(RigRegion.ANY_QP)
                .pd(rig.pd)
                .accessMode1_0(mode)
                .translationsOctwordSize(16);
    }

    public static int freeKey(Rig rig, int mode) {
        return RigRegion.createKey(rig, freeContext(rig, mode), new byte[0]);
    }

    static void register(RigQp qp, int key, RigRegion region) {
        qp.succeeds(RawWqe.umr(
                key, REGISTRATION, region.context, region.mtts(), control -> control.checkFree(UmrCheck.MUST_BE_FREE)));
        region.key = RigRegion.keyOf(RigRegion.indexOf(key), region.context.mkey7_0());
    }

    public static RawWqe invalidation(int key) {
        MkeyContext free = new MkeyContext().allocate().free(true).qpn(RigRegion.ANY_QP);
        return RawWqe.umr(
                key, MkeyMaskBit.FREE | MkeyMaskBit.QPN, free, new byte[0], control -> control.checkQpn(true));
    }
}
