package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.kit.rules.Chapter;
import org.hcaemu.kit.rules.Holds;
import org.hcaemu.kit.rules.UmrRules;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wqe.AtomicSegment;
import org.hcaemu.prm.wqe.FenceMode;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.Retransmitting;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.WqeRejected;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.Route;

@Chapter(id = "MREQ", title = "The requester")
final class ModelRequesterRules {
    private ModelRequesterRules() {}

    @Holds(
            number = 1,
            once = true,
            says = "At most 128 packets and 256 WQEs are in flight, and a long message asks for an ACK every"
                    + " so often.",
            evidence = Chosen.EVIDENCE)
    static void window(Rig rig, Choices any) {
        Extent zeros = rig.region().at(0, 130 * 256).as(rig.specialKeys().dumpFillMkey(), 0);
        for (int log : new int[] {2, 8}) {
            WirePeer peer = rig.peer(context -> context.mtu(PathMtu.BYTES_256).logAckReqFreq(log));
            peer.qp.sq.run(RawWqe.send(zeros));
            List<Packet> packets = peer.takeNew(128);
            for (int i = 0; i < packets.size(); i++) {
                same("AckReq of packet " + i, (i + 1) % Math.min(1 << log, 32) == 0, packets.get(i).ackRequest);
                same(
                        "the IP identification",
                        packets.get(0).ipId + (rig.port.network == Route.Network.IPV4 ? i : 0),
                        packets.get(i).ipId);
            }
            peer.acknowledge(packets.get(0).psn);
            peer.takeNew(1);
        }
        WirePeer peer = rig.peer(context -> context.logSqSize(9));
        peer.qp.sq.post(Chosen.empty().signalled(false));
        IntStream.range(0, 255).forEach(i -> peer.qp.sq.post(RawWqe.nop().signalled(false)));
        peer.qp.sq.run(Chosen.empty());
        peer.acknowledge(peer.takeNew(1).get(0).psn);
        peer.acknowledge(peer.takeNew(1).get(0).psn);
        peer.qp.completes(256);
    }

    @Holds(
            number = 2,
            once = true,
            says = "Each retry is counted, traced and shown by QUERY_QP; further signs of one loss cost none.",
            evidence = Chosen.EVIDENCE)
    static void retries(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        WirePeer peer = rig.peer(context -> context.retryCount(3)
                .rnrRetry(2)
                .nextSendPsn(100)
                .primaryAddressPath()
                .ackTimeout(14));
        RigQp qp = peer.qp;
        IntStream.range(0, 3).forEach(i -> qp.sq.run(Chosen.empty()));
        peer.takeNew(3);
        peer.send(peer.answer(AethSyndrome.NAK_PSN_SEQUENCE, 101));
        peer.send(peer.answer(AethSyndrome.NAK_PSN_SEQUENCE, 101));
        peer.take(101, 2);
        device.expect(new Retransmitting(qp.number, 101, Retransmitting.Cause.SEQUENCE_NAK, 2));
        qp.rq.post(List.of());
        Chosen.shows(
                qp.query(),
                "last_acked_psn=100 cur_retry_count=2 cur_rnr_retry=2 ssn=3 hw_sq_wqebb_counter=1 "
                        + "sw_sq_wqebb_counter=3 hw_rq_counter=0 sw_rq_counter=1");
        peer.send(peer.answer(AethSyndrome.RNR_NAK | 20, 101));
        peer.send(peer.answer(AethSyndrome.RNR_NAK | 20, 101));
        device.expect(new Retransmitting(qp.number, 101, Retransmitting.Cause.RECEIVER_NOT_READY, 1));
        qp.sq.run(Chosen.empty());
        peer.expectSilence();
        Chosen.shows(qp.query(), "cur_retry_count=3 cur_rnr_retry=1");
        peer.acknowledge(101);
        peer.take(102, 2);
        peer.send(peer.answer(AethSyndrome.NAK_REMOTE_ACCESS, 105));
        Chosen.shows(qp.query(), "last_acked_psn=101");
        peer.send(peer.answer(AethSyndrome.NAK_REMOTE_ACCESS, 104));
        Chosen.shows(qp.query(), "state=3 last_acked_psn=103");
        IntStream.range(0, 4).forEach(qp::completes);
        qp.sq.run(Chosen.empty());
        rig.device.pass(50_000_000);
        qp.sq.run(Chosen.empty());
        peer.take(104, 2);
        rig.device.pass(20_000_000);
        peer.take(104, 2);
        peer.send(peer.answer(AethSyndrome.NAK_REMOTE_OPERATION + 1, 104));
        qp.fails(4, CqeSyndrome.BAD_RESP_ERR);
        Chosen.syndromes(qp.fails(5, CqeSyndrome.WR_FLUSH_ERR), 0xf9, 0x01);
        qp.receiveFails(0, CqeSyndrome.WR_FLUSH_ERR);
        rig.device.pass(900_000_000);
        qp.cq.expectEmpty();
        Chosen.shows(
                rig.counters.take(),
                "req_bad_response=1 req_cqe_flush_error=1 req_cqe_error=2 local_ack_timeout_err=1");
    }

    @Holds(
            number = 3,
            once = true,
            says = "Only the strong fence waits for more than READs and atomics, and a WQE that has failed "
                    + "waits for those before it.",
            evidence = Chosen.EVIDENCE)
    static void fences(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        RigQp qp = peer.qp;
        Extent bytes = rig.region().at(0, 8);
        for (int fence : new int[] {0, FenceMode.FENCE, FenceMode.STRONG_ORDERING}) {
            qp.sq.run(Chosen.empty().with(control -> control.fm(fence)));
        }
        peer.acknowledge(peer.takeNew(2).get(1).psn);
        qp.sq.run(RawWqe.read(bytes, bytes));
        qp.sq.run(Chosen.empty().with(control -> control.fm(FenceMode.INITIATOR_SMALL)));
        qp.sq.run(RawWqe.send(bytes.as(0, 0)));
        qp.sq.run(Chosen.empty());
        List<Packet> sent = peer.takeNew(3);
        peer.send(peer.response(sent.get(1).psn, bytes.bytes()));
        qp.expectState(QpState.RTS);
        peer.acknowledge(sent.get(2).psn);
        IntStream.range(0, 5).forEach(qp::completes);
        qp.fails(5, CqeSyndrome.LOCAL_PROT_ERR);
        peer.expectSilence();
    }

    @Holds(
            number = 4,
            once = true,
            says = "A WQE that is out of place, of the wrong size or not for its transport fails, and the "
                    + "trace says why.",
            evidence = Chosen.EVIDENCE)
    static void rejected(Rig rig, Choices any) {
        Observed.listening(rig, Topic.FAULT);
        Extent at = rig.region().at(0, 8);
        Supplier<RawWqe> atomic =
                () -> new RawWqe(WqeOpcode.ATOMIC_MASKED_FA).remote(at).add(new byte[16]);
        rejects(
                rig,
                ServiceType.RC,
                Chosen.empty().spoilt(control -> control.wqeIndex(1).ds(8)),
                "MISPLACED its control segment has wqe_index 1");
        rejects(rig, ServiceType.RC, Chosen.empty().spoilt(control -> control.qpn(9)), "MISPLACED .* number 0x9");
        rejects(rig, ServiceType.RC, Chosen.empty().spoilt(control -> control.ds(5)), "SIZE ds is 5, and 1 WQEBB");
        rejects(rig, ServiceType.RC, RawWqe.read(at, at).spoilt(control -> control.ds(1)), "SIZE ds is 1, which");
        rejects(rig, ServiceType.RC, atomic.get().spoilt(control -> control.ds(2)), "SIZE ds is 2, which");
        rejects(
                rig,
                ServiceType.RC,
                new RawWqe(WqeOpcode.RDMA_READ).remote(at).data(at).inline(new byte[4]),
                "OPERATION .* RDMA_READ");
        rejects(rig, ServiceType.RC, atomic.get().inline(new byte[8]), "OPERATION a QP of type RC");
        rejects(rig, ServiceType.RC, atomic.get().data(at).with(control -> control.opmod(3)), "OPERATION ");
        rejects(
                rig,
                ServiceType.RC,
                atomic.get().data(at.region().at(0, 4)),
                "LENGTH its data has 4 bytes, and the QP allows 8");
        rejects(rig, ServiceType.RC, Chosen.empty().add(at.segment().byteCount(0)), "LENGTH .* allows 1073741824");
        rejects(rig, ServiceType.UC, new RawWqe(WqeOpcode.SEND_INVAL), "OPERATION ");
        rejects(rig, ServiceType.XRC, new RawWqe(WqeOpcode.ATOMIC_MASKED_FA), "OPERATION ");
        rejects(rig, ServiceType.REG_UMR, Chosen.empty(), "OPERATION ");
        rejects(rig, ServiceType.UD, new RawWqe(WqeOpcode.RDMA_WRITE), "OPERATION ");
        rejects(
                rig,
                ServiceType.UD,
                Chosen.empty().add(rig.port.vector(true, 2, 0).srcAddrIndex(99)),
                "OPERATION RoCE is off, or src_addr_index 99");
        rejects(rig, ServiceType.UD, new RawWqe(WqeOpcode.UMR), "SIZE ds does not cover");
        rejects(rig, ServiceType.RC, UmrRules.invalidation(0), "OPERATION the key does not exist");
        rig.looped(context -> context.atomicMode(AtomicMode.ONLY_8B))
                .succeeds(atomic.get().data(at.region().at(8, 8)));
        at.region().at(8, 8).undefined();
    }

    @Holds(
            number = 6,
            once = true,
            says = "A WQE that has changed in flight fails, and so does a READ whose response is" + " short.",
            evidence = Chosen.EVIDENCE)
    static void changed(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        Extent at = rig.region().at(0, 8);
        for (int change = 0; change < 3; change++) {
            WirePeer peer = rig.peer();
            peer.qp.sq.run(RawWqe.read(at, at));
            peer.qp.sq.producer = 0;
            peer.qp.sq.post(List.of(
                            RawWqe.write(at, at),
                            RawWqe.read(at, at.region().at(0, 4)),
                            RawWqe.read(at, at).spoilt(control -> control.qpn(0)))
                    .get(change));
            int psn = peer.takeNew(1).get(0).psn;
            peer.send(
                    change == 0
                            ? peer.answer(AethSyndrome.NAK_PSN_SEQUENCE, psn)
                            : peer.response(psn, new byte[8]).get(0));
            peer.qp.fails(0, CqeSyndrome.LOCAL_QP_OP_ERR);
            same(
                    "the cause",
                    "it has changed since it was started",
                    device.takeOne(WqeRejected.class).cause());
        }
        WirePeer peer = rig.peer();
        peer.qp.sq.run(RawWqe.read(at, at));
        Chosen.refuses(
                device,
                peer,
                peer.response(peer.devicePsn, new byte[4]).get(0),
                PacketRefused.Reason.PATH_MTU,
                4,
                peer.qp.mtu());
        peer.qp.fails(0, CqeSyndrome.BAD_RESP_ERR);
    }

    @Holds(
            number = 5,
            once = true,
            says = "A path without a hop limit or UDP port gets 64 and one of its QP's; frames are "
                    + "ECN-capable; WQEs that were never rung for are flushed too.",
            evidence = "frames from hardware")
    static void defaults(Rig rig, Choices any) {
        WirePeer peer =
                rig.peer(context -> context.primaryAddressPath().hopLimit(0).udpSport(0));
        peer.qp.sq.run(Chosen.empty());
        Route route = peer.takeNew(1).get(0).route;
        same(
                "hop limit, class and port",
                List.of(64, 2, route.network == Route.Network.GRH ? route.udpSourcePort : 0xc000 | peer.qp.number),
                List.of(route.hopLimit, route.trafficClass, route.udpSourcePort));
        peer.qp.sq.post(Chosen.empty());
        peer.qp.sq.writeRecord();
        peer.qp.toError();
        peer.qp.fails(0, CqeSyndrome.WR_FLUSH_ERR);
        peer.qp.fails(1, CqeSyndrome.WR_FLUSH_ERR);
        Extent at = rig.region().at(0, 8);
        WirePeer other = rig.peer();
        other.qp.sq.run(new RawWqe(WqeOpcode.ATOMIC_FA)
                .remote(at)
                .add(new AtomicSegment().allocate().compare(5))
                .data(at));
        same("a plain add's compare field", 0, other.takeNew(1).get(0).compare);
        other.qp.sq.run(RawWqe.write(at, at).with(control -> control.se(true)));
        same("the solicited bit of a plain WRITE", false, other.takeNew(1).get(0).solicited);
        WirePeer unreliable = rig.peer(context -> context.st(ServiceType.UC));
        unreliable.qp.sq.run(Chosen.empty());
        same("AckReq on UC", false, unreliable.takeNew(1).get(0).ackRequest);
    }

    @Holds(
            number = 7,
            once = true,
            says = "A long message may start with inline bytes, and go on in pieces that end within packets.",
            evidence = Chosen.EVIDENCE)
    static void inlineThenGathered(Rig rig, Choices any) {
        RigQp qp = rig.pair(context -> context.mtu(PathMtu.BYTES_256));
        RigRegion from = rig.region();
        byte[] head = any.bytes(4);
        List<Extent> pieces = List.of(from.at(3000, 1500), from.at(0, 1500));
        Extent to = rig.region().at(0, 3004);
        qp.succeeds(new RawWqe(WqeOpcode.RDMA_WRITE).remote(to).inline(head).data(pieces));
        to.receives(Flyweights.join(head, Extent.gather(pieces)));
    }

    @Holds(
            number = 8,
            once = true,
            says = "A response that cannot be placed whole moves nothing, and acknowledges nothing.",
            evidence = Chosen.EVIDENCE)
    static void unplacedResponse(Rig rig, Choices any) {
        for (boolean changed : new boolean[] {false, true}) {
            WirePeer peer = rig.peer();
            RigRegion region = rig.region();
            RawWqe read = RawWqe.read(region.at(0, 16), region.at(0, 8)).data(region.at(-8, 8));
            peer.qp.sq.run(read);
            int psn = peer.takeNew(1).get(0).psn;

            if (changed) {
                rig.device.write(peer.qp.sq.address(0), new byte[RawWqe.BLOCK]);
            }
            peer.send(peer.response(psn, any.bytes(16)));
            peer.qp.next(CqeOpcode.REQ_ERR, 0);
            same("last_acked_psn", Wrapping.to24(psn - 1), peer.qp.query().lastAckedPsn());
        }
    }

    @Holds(
            number = 9,
            says = "RoCE v1 takes its traffic class from tclass and v2 from dscp, and a UDP source port of 0 "
                    + "stands for one made of the QP's number.",
            evidence = Chosen.EVIDENCE)
    static void pathDefaults(Rig rig, Choices any) {
        WirePeer peer = rig.peer(
                context -> context.primaryAddressPath().tclass(0x40).dscp(8).udpSport(0));
        peer.qp.sq.run(Chosen.empty());
        Route route = peer.takeNew(1).get(0).route;
        if (route.network == Route.Network.GRH) {
            same("the traffic class", 0x42, route.trafficClass);
        } else {
            same("the traffic class", 0x22, route.trafficClass);
            same("the UDP source port", 0xc000 | peer.qp.number, route.udpSourcePort);
        }
    }

    @Holds(
            number = 10,
            once = true,
            says = "A finished READ holds no fence, a response for an unsent PSN acknowledges "
                    + "nothing, a retry restarts the timer, and a draining QP still retries.",
            evidence = Chosen.EVIDENCE)
    static void drainingRetries(Rig rig, Choices any) {
        WirePeer peer = rig.peer(context -> context.primaryAddressPath().ackTimeout(14));
        RigQp qp = peer.qp;
        Extent bytes = rig.region().at(0, 8);
        qp.sq.run(RawWqe.read(bytes, bytes));
        peer.send(peer.response(peer.takeNew(1).get(0).psn, bytes.bytes()));
        qp.completes(0);
        qp.sq.run(Chosen.empty());
        qp.sq.run(Chosen.empty().with(control -> control.fm(FenceMode.FENCE)));
        int psn = peer.takeNew(2).get(0).psn;
        peer.send(peer.response(peer.devicePsn, bytes.bytes()));
        qp.cq.expectEmpty();
        qp.toSqd();
        rig.device.pass(50_000_000);
        peer.send(peer.answer(AethSyndrome.NAK_PSN_SEQUENCE, psn));
        rig.device.pass(50_000_000);
        peer.take(psn, 2);
    }

    private static void rejects(Rig rig, int service, RawWqe wqe, String explanation) {
        RigQp qp = rig.peer(context -> context.st(service)).qp;
        int syndrome = explanation.contains("the key") ? CqeSyndrome.MW_BIND_ERR : CqeSyndrome.LOCAL_QP_OP_ERR;
        qp.fails(wqe, explanation.startsWith("LENGTH") ? CqeSyndrome.LOCAL_LENGTH_ERR : syndrome);
        qp.cq.expectEmpty();
        WqeRejected event = Observed.of(rig).takeOne(WqeRejected.class);
        that(
                (event.reason() + " " + event.cause()).matches(explanation + ".*"),
                "expected " + explanation + ", and the trace has " + event.summary());
    }
}
