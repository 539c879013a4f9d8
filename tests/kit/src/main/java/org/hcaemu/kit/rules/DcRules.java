package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.List;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Expect;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.NotAdvertised;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigDct;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.DctState;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.wqe.WqeOpcode;

/** DC's wire format is not public, so initiator and target are on one device in every rule. */
@Chapter(
        id = "DC",
        title = "Dynamic connections",
        needs = {"rc", "dct", "log_max_rmp"})
public final class DcRules {
    private DcRules() {}

    @Holds(
            number = 1,
            steps = 12,
            says = "Any initiator sends to, writes to and reads from any target that its WQE names, and a target's"
                    + " receives complete under its own number.",
            evidence = "rdma-core's `test_mlx5_dc.py`; UCX's `dc_mlx5` transport")
    static void anyToAny(Rig rig, Choices any) {
        List<RigDct> targets =
                List.of(new RigDct(rig, context -> {}), new RigDct(rig, context -> context.dcAccessKey(7)));
        List<RigQp> initiators = List.of(RigDct.initiator(rig, context -> {}), RigDct.initiator(rig, context -> {}));
        RigRegion near = rig.region();
        RigRegion far = rig.region();
        while (any.step()) {
            RigDct target = any.of(targets);
            RigQp qp = any.of(initiators);
            int length = Math.max(1, any.length(qp.mtu(), 3000));
            Extent local = near.any(length);
            Extent remote = far.any(length);
            int opcode = any.of(List.of(WqeOpcode.SEND, WqeOpcode.RDMA_WRITE, WqeOpcode.RDMA_READ));
            if (opcode == WqeOpcode.SEND) {
                int index = target.srq.rq.post(remote);
                qp.succeeds(target.wqe(opcode).data(local));
                target.receives(index, length);
            } else {
                qp.succeeds(target.wqe(opcode).remote(remote).data(local));
            }
            if (opcode == WqeOpcode.RDMA_READ) {
                local.receives(remote.bytes());
            } else {
                remote.receives(local.bytes());
            }
            rig.checkMemory();
        }
    }

    @Holds(
            number = 2,
            says = "A request with another access key fails and changes no memory. The target counts it, raises one"
                    + " event if it is armed, and goes on serving.",
            evidence = "`dc_access_key_violation_count` and ARM_DCT_FOR_KEY_VIOLATION in Linux's `mlx5_ifc.h`")
    static void accessKey(Rig rig, Choices any) {
        RigDct target = new RigDct(rig, context -> {});
        RigRegion region = rig.region();
        target.arm();
        for (int count = 1; count <= 2; count++) {
            RigQp intruder = RigDct.initiator(rig, context -> {});
            intruder.failsWithAny(
                    new RawWqe(WqeOpcode.RDMA_WRITE)
                            .add(target.vector().dcKey(RigDct.KEY ^ 1L << any.from(0, 63)))
                            .remote(region.at(0, 8))
                            .data(region.at(8, 8)),
                    List.of(CqeSyndrome.REMOTE_ACCESS_ERR, CqeSyndrome.TRANSPORT_RETRY_EXC_ERR));
            same(
                    "the list of targets with a key violation",
                    count == 1 ? List.of(target.number) : List.of(),
                    target.events(EventType.DCT_KEY_VIOLATION));
            Expect.that(target.query().dcAccessKeyViolationCount() >= count, "the violation is not counted");
        }
        rig.checkMemory();
        serves(rig, target);
    }

    @Holds(
            number = 3,
            says = "A request that the target refuses fails its initiator alone, and the target goes on serving.",
            evidence = "UCX keeps one DCT for all peers, and only ever resets initiators")
    static void survival(Rig rig, Choices any) {
        RigDct target = new RigDct(rig, context -> {});
        Extent from = rig.region().any(any.from(1, 3000));
        RigQp qp = RigDct.initiator(rig, context -> {});
        qp.fails(
                target.wqe(WqeOpcode.RDMA_WRITE)
                        .remote(from.as(from.key() ^ 1, from.address()))
                        .data(from),
                CqeSyndrome.REMOTE_ACCESS_ERR);
        qp.expectState(QpState.ERR);
        same("the target's state", DctState.ACTIVE, target.query().state());
        serves(rig, target);
    }

    @Holds(
            number = 4,
            says = "DRAIN_DCT raises an event, after which the target is drained and can be destroyed, and "
                    + "then its SRQ and CQ.",
            evidence = "`mlx5_core_destroy_dct` in Linux waits for the event")
    static void drain(Rig rig, Choices any) {
        RigDct target = new RigDct(rig, context -> {});
        if (any.flag()) {
            serves(rig, target);
        }
        target.drain();
        same("the list of drained targets", List.of(target.number), target.events(EventType.DCT_DRAINED));
        same("the target's state", DctState.DRAINED, target.query().state());
        target.destroy();
        target.srq.destroy();
        target.cq.destroy();
    }

    @Holds(
            number = 5,
            says = "A request gets through whether the initiator, the target, both or neither ask for a full"
                    + " handshake.",
            evidence = "UCX's options `DCI_FULL_HANDSHAKE` and `DCT_FULL_HANDSHAKE`, which are independent")
    static void handshakes(Rig rig, Choices any) {
        for (int asks = 0; asks < 4; asks++) {
            boolean targetAsks = asks % 2 == 1;
            boolean initiatorAsks = asks >= 2;
            RigDct target = new RigDct(rig, context -> context.freeAr(targetAsks));
            Extent to = rig.region().any(any.from(1, 3000));
            Extent from = rig.region().any(to.length());
            RigDct.initiator(rig, context -> context.fullHandshake(initiatorAsks))
                    .succeeds(target.wqe(WqeOpcode.RDMA_WRITE).remote(to).data(from));
            to.receives(from.bytes());
            rig.checkMemory();
        }
    }

    @Holds(
            number = 6,
            says = "An error fails its own stream, whose later WQEs are flushed, while another stream works. The QP"
                    + " fails when as many streams have as its context allows.",
            evidence = "rdma-core's manual page of `mlx5dv_create_qp`, and `test_dc_stream_qp_recovery`")
    static void streams(Rig rig, Choices any) {
        if (rig.general.logMaxDciErroredStreams() == 0) {
            throw new NotAdvertised("log_max_dci_errored_streams");
        }
        RigDct target = new RigDct(rig, context -> {});
        RigQp qp = RigDct.initiator(
                rig, context -> context.logNumDciStreamChannels(1).logNumDciErroredStreams(1));
        Extent good = rig.region().any(8);
        Extent bad = good.as(good.key() ^ 1, good.address());
        int first = any.from(0, 1);
        qp.fails(write(target, first, good, bad), CqeSyndrome.REMOTE_ACCESS_ERR);
        qp.fails(write(target, first, good, good), CqeSyndrome.WR_FLUSH_ERR);
        qp.succeeds(write(target, 1 - first, good, good));
        qp.expectState(QpState.RTS);
        qp.fails(write(target, 1 - first, good, bad), CqeSyndrome.REMOTE_ACCESS_ERR);
        qp.expectState(QpState.ERR);
    }

    private static RawWqe write(RigDct target, int stream, Extent from, Extent to) {
        return target.wqe(WqeOpcode.RDMA_WRITE)
                .with(control -> control.dciStreamChannelId(stream))
                .remote(to)
                .data(from);
    }

    private static void serves(Rig rig, RigDct target) {
        int index = target.srq.rq.post(List.of());
        RigDct.initiator(rig, context -> {}).succeeds(target.wqe(WqeOpcode.SEND));
        target.receives(index, 0);
    }
}
