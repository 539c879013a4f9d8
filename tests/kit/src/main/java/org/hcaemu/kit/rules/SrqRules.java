package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSrq;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.prm.wqe.XrcSegment;
import org.hcaemu.wire.Packet;

@Chapter(
        id = "SRQ",
        title = "Shared receive queues and XRC",
        needs = {"rc", "log_max_rmp"})
public final class SrqRules {
    private SrqRules() {}

    @Holds(
            number = 1,
            steps = 12,
            says = "QPs take an SRQ's WQEs in the order of its linked list and under its PD, and"
                    + " each CQE has the WQE's index and the SRQ's number.",
            evidence = "`mlx5_ib_free_srq_wqe` in Linux puts WQEs back in any order")
    static void linkedList(Rig rig, Choices any) {
        int pd = rig.newPd();
        RigSrq srq = RigSrq.rmp(rig, context -> context.wq().pd(pd));
        List<RigQp> senders = List.of(sender(rig, srq), sender(rig, srq));
        RigRegion source = rig.region();
        RigRegion sink = rig.region(context -> context.pd(pd));
        Deque<Map.Entry<Integer, List<Extent>>> posted = new ArrayDeque<>();
        while (any.step()) {
            for (int i = any.from(posted.isEmpty() ? 1 : 0, Math.min(3, 14 - posted.size())); i > 0; i--) {
                List<Extent> pieces = sink.pieces(3000, 3);
                posted.add(Map.entry(srq.rq.post(pieces), pieces));
            }
            RigQp qp = any.of(senders);
            Extent from = source.any(any.length(qp.mtu(), 3000));
            qp.succeeds(RawWqe.send(from));
            Map.Entry<Integer, List<Extent>> oldest = posted.remove();
            same(
                    "the CQE's SRQ number",
                    srq.number,
                    qp.partner
                            .receives(CqeOpcode.RESP_SEND, oldest.getKey(), from.length())
                            .userIndex());
            Extent.scatter(oldest.getValue(), from.bytes());
            srq.rq.release(oldest.getKey());
            rig.checkMemory();
        }
        senders.forEach(qp -> qp.partner.destroy());
        srq.destroy();
    }

    @Holds(
            number = 2,
            steps = 16,
            says = "An armed SRQ raises one event when fewer WQEs than its limit are left, and its limit is then 0.",
            evidence = "InfiniBand's SRQ limit; Linux's `arm_rmp_cmd`")
    static void limit(Rig rig, Choices any) {
        RigCq cq = rig.cq();
        boolean xrc = rig.general.xrc() && any.flag();
        int xrcd = xrc ? rig.newXrcd() : 0;
        RigSrq srq = xrc ? RigSrq.xrc(rig, xrcd, cq, context -> {}) : RigSrq.rmp(rig, context -> {});
        RigQp qp = xrc ? initiator(rig, xrcd) : sender(rig, srq);
        Deque<Integer> posted = new ArrayDeque<>();
        int limit = 0;
        while (any.step()) {
            for (int i = posted.isEmpty() ? any.from(1, 5) : 0; i > 0; i--) {
                posted.add(srq.rq.post(List.of()));
            }
            if (any.oneIn(3)) {
                limit = any.from(1, posted.size());
                srq.arm(limit);
            }
            qp.succeeds(xrc ? to(srq.number, WqeOpcode.SEND) : new RawWqe(WqeOpcode.SEND));
            srq.rq.release(posted.remove());
            boolean due = posted.size() < limit;
            same(
                    "the list of SRQs at their limit",
                    due ? List.of(srq.number) : List.of(),
                    rig.events.numbers(EventType.SRQ_RQ_LIMIT));
            limit = due ? 0 : limit;
            same("the limit", limit, srq.limit());
        }
    }

    @Holds(
            number = 3,
            says = "A QP that fails flushes only an SRQ WQE that it has begun to fill, raises "
                    + "the last-WQE event, and leaves the rest to the others.",
            evidence = "InfiniBand's Last WQE Reached event, which Linux's `__ib_drain_srq` waits for")
    static void lastWqe(Rig rig, Choices any) {
        RigSrq srq = RigSrq.rmp(rig, context -> {});
        RigQp survivor = sender(rig, srq);
        RigRegion region = rig.region();
        while (any.step()) {
            WirePeer peer = rig.peer(srq::serve);
            boolean begun = any.flag();
            Extent buffer = region.any(2 * peer.qp.mtu());
            int taken = begun ? srq.rq.post(buffer) : 0;
            int left = srq.rq.post(List.of());
            peer.send(peer.message(null, false, buffer.bytes()).subList(0, begun ? 1 : 0));
            peer.qp.toError();
            rig.events.expect(EventType.SRQ_LAST_WQE, peer.qp.number);
            if (begun) {
                peer.qp.receiveFails(taken, CqeSyndrome.WR_FLUSH_ERR);
            }
            peer.qp.cq.expectEmpty();
            survivor.succeeds(new RawWqe(WqeOpcode.SEND));
            survivor.partner.receives(CqeOpcode.RESP_SEND, left, 0);
        }
    }

    @Holds(
            number = 4,
            needs = "xrc",
            says = "An XRC request goes to the SRQ that it names, under that SRQ's PD and on its"
                    + " CQ; one for an SRQ of another domain fails.",
            evidence = "InfiniBand's XRC annex; rdma-core's `ibv_xsrq_pingpong`")
    static void xrc(Rig rig, Choices any) {
        int xrcd = rig.newXrcd();
        int pd = rig.newPd();
        List<RigCq> cqs = List.of(rig.cq(), rig.cq());
        List<RigSrq> srqs = cqs.stream()
                .map(cq -> RigSrq.xrc(rig, xrcd, cq, context -> context.pd(pd).userIndex(cq.number)))
                .toList();
        RigQp qp = initiator(rig, xrcd);
        RigRegion local = rig.region();
        RigRegion remote = rig.region(context -> context.pd(pd));
        while (any.step()) {
            int which = any.from(0, 1);
            RigSrq srq = srqs.get(which);
            Extent mine = local.any(any.length(qp.mtu(), RigRegion.LONGEST));
            Extent theirs = remote.any(mine.length());
            int kind = any.from(0, 2);
            if (kind == 0) {
                int index = srq.rq.post(theirs);
                qp.succeeds(to(srq.number, WqeOpcode.SEND).data(mine));
                Cqe cqe = cqs.get(which).next(CqeOpcode.RESP_SEND);
                same("wqe_counter", index, cqe.wqeCounter());
                same("user_index", cqs.get(which).number, cqe.userIndex());
            } else {
                qp.succeeds(to(srq.number, kind == 1 ? WqeOpcode.RDMA_WRITE : WqeOpcode.RDMA_READ)
                        .remote(theirs)
                        .data(mine));
            }
            (kind == 2 ? mine : theirs).receives((kind == 2 ? theirs : mine).bytes());
        }
        RigSrq foreign = RigSrq.xrc(rig, rig.newXrcd(), cqs.get(0), context -> {});
        foreign.rq.post(List.of());
        qp.next(CqeOpcode.REQ_ERR, qp.sq.run(to(foreign.number, WqeOpcode.SEND)));
        cqs.get(0).expectEmpty();
        foreign.destroy();
    }

    @Holds(
            number = 5,
            says = "A SEND that finds the SRQ empty gets an RNR NAK, and takes the next WQE that" + " is posted.",
            evidence = "InfiniBand's RNR NAK")
    static void empty(Rig rig, Choices any) {
        RigSrq srq = RigSrq.rmp(rig, context -> {});
        WirePeer peer = rig.peer(srq::serve);
        while (any.step()) {
            Packet send = peer.request(BthOperation.SEND_ONLY, new byte[0]);
            peer.send(send);
            peer.expectAnswer(AethSyndrome.RNR_NAK | peer.qp.context.minRnrNak(), send.psn);
            int index = srq.rq.post(List.of());
            peer.send(send);
            peer.expectAnswer(AethSyndrome.ACK, send.psn);
            peer.qp.receives(CqeOpcode.RESP_SEND, index, 0);
        }
    }

    /** A QP whose partner receives from an SRQ. */
    public static RigQp sender(Rig rig, RigSrq srq) {
        return rig.pair(rig.qp(context -> {}), rig.qp(srq::serve));
    }

    /** An XRC initiator, connected to a target in a domain. */
    public static RigQp initiator(Rig rig, int xrcd) {
        RigQp initiator = rig.qp(context -> context.st(ServiceType.XRC).rqType(ReceiveQueueType.ZERO_SIZE));
        return rig.pair(initiator, rig.qp(target(xrcd)));
    }

    public static Consumer<QpContext> target(int xrcd) {
        return context -> context.st(ServiceType.XRC)
                .rqType(ReceiveQueueType.SRQ)
                .noSq(true)
                .xrcd(xrcd);
    }

    public static RawWqe to(int srq, int opcode) {
        return new RawWqe(opcode).add(new XrcSegment().allocate().xrcSrqn(srq));
    }
}
