package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.refused;
import static org.hcaemu.kit.rig.Expect.same;

import java.util.List;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSrq;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.kit.rules.Chapter;
import org.hcaemu.kit.rules.Holds;
import org.hcaemu.kit.rules.UmrRules;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wqe.MkeyMaskBit;
import org.hcaemu.wire.Packet;

/** Where the kit accepts several answers, or asks for none, the one that the model gives. */
@Chapter(id = "MSTRICT", title = "Answers that the kit leaves open")
final class ModelStrictRules {
    private ModelStrictRules() {}

    @Holds(
            number = 1,
            once = true,
            says = "A WQE whose size does not cover its segments is a QP operation error, and a byte count of 0 "
                    + "a length error.",
            evidence = Chosen.EVIDENCE)
    static void sizes(Rig rig, Choices any) {
        Extent at = rig.region().aligned(Long.BYTES);
        for (RawWqe wqe : List.of(
                RawWqe.write(at, at).spoilt(control -> control.ds(0)),
                RawWqe.read(at, at).spoilt(control -> control.ds(1)),
                RawWqe.fetchAdd(at, 1, at).spoilt(control -> control.ds(2)),
                Chosen.empty().inline(any.bytes(any.from(13, 44))).spoilt(control -> control.ds(2)))) {
            RigQp qp = rig.pair();
            qp.fails(wqe, CqeSyndrome.LOCAL_QP_OP_ERR);
            qp.expectState(QpState.ERR);
        }
        rig.pair().fails(Chosen.empty().add(at.region().at(0, 0).segment()), CqeSyndrome.LOCAL_LENGTH_ERR);
    }

    @Holds(
            number = 2,
            once = true,
            says = "A packet that is at odds with its WRITE's length is an invalid request.",
            evidence = Chosen.EVIDENCE)
    static void writeLengths(Rig rig, Choices any) {
        RigRegion region = rig.region();
        int[][] shapes = {
            {BthOperation.WRITE_FIRST, 256, 252}, {BthOperation.WRITE_ONLY, 8, 4}, {BthOperation.WRITE_ONLY, 4, 8}
        };
        for (int[] shape : shapes) {
            WirePeer peer = rig.peer(context -> context.mtu(PathMtu.BYTES_256));
            Packet request = peer.request(shape[0], region.any(shape[2]), any.bytes(shape[1]));
            peer.send(request);
            peer.expectAnswer(AethSyndrome.NAK_INVALID_REQUEST, request.psn);
            peer.qp.expectState(QpState.ERR);
        }
    }

    @Holds(
            number = 3,
            says = "A duplicate's ACK names the last request that has run, and an RNR wait is no longer than its code.",
            evidence = Chosen.EVIDENCE)
    static void promptAnswers(Rig rig, Choices any) {
        WirePeer peer = rig.peer(context -> context.rnrRetry(1));
        int expected = peer.psn;
        peer.psn -= any.from(2, 1000);
        peer.send(peer.request(BthOperation.SEND_ONLY, new byte[0]));
        peer.expectAnswer(AethSyndrome.ACK, expected - 1);

        peer.qp.sq.run(Chosen.empty());
        int psn = peer.takeNew(1).get(0).psn;
        peer.inject(peer.answer(AethSyndrome.RNR_NAK | 14, psn));
        rig.device.pass(1_280_000);
        peer.take(psn, 1);
    }

    @Holds(
            number = 4,
            once = true,
            says = "An SRQ that is in use stays, and a UMR on a key without `umr_en` or room is a bind error.",
            evidence = Chosen.EVIDENCE)
    static void refusals(Rig rig, Choices any) {
        RigSrq srq = RigSrq.rmp(rig, context -> {});
        rig.qp(srq::serve);
        same("the status", CommandStatus.BAD_RES_STATE_ERR, refused("the end of an SRQ in use", srq::destroy));

        RigRegion fixed = rig.region();
        int small = UmrRules.freeKey(rig, MkeyAccessMode.MTT);
        rig.pair()
                .fails(
                        RawWqe.umr(fixed.key, MkeyMaskBit.RW, fixed.context, new byte[0], control -> {}),
                        CqeSyndrome.MW_BIND_ERR);
        rig.pair()
                .fails(
                        RawWqe.umr(small, 0, fixed.context, new byte[5 * RawWqe.BLOCK], control -> {}),
                        CqeSyndrome.MW_BIND_ERR);
    }
}
