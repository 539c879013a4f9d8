package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.refused;
import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;
import static org.hcaemu.kit.rig.Expect.within;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.kit.bus.ModelDevice;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigEthernet;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.kit.rules.Chapter;
import org.hcaemu.kit.rules.Holds;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.InitSegment;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.ethernet.SelfLoopback;
import org.hcaemu.prm.qp.QueryQCounterIn;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Route;

@Chapter(id = "MEFFECT", title = "Effects, timestamps and wraps")
final class ModelEffectRules {
    /** As by the wall clock, time passes while the adapter works. */
    private static final class Slow extends ModelDevice {
        Slow() {
            super(AdapterConfig.defaults());
        }

        @Override
        protected void listenTo(Trace trace) {
            trace.subscribe(Set.of(Topic.PACKET), (time, source, event) -> skipTo(time + 1000));
        }
    }

    private ModelEffectRules() {}

    @Holds(
            number = 1,
            once = true,
            says = "RST2INIT_QP may grant the reserved lkey, and no transition names another CQ.",
            evidence = "Linux sets `rlky` there, and repeats the CQs; UCX leaves them 0")
    static void leavingReset(Rig rig, Choices any) {
        RigQp qp = rig.qp(Chosen.PLAIN);
        qp.context.cqnSnd(rig.cq().number);
        same("the status", CommandStatus.BAD_PARAM_ERR, refused("another CQ", qp::toInit));

        qp.context.cqnSnd(0).rlky(true);
        RigRegion region = new RigRegion(rig, 8, 0, 0);
        Extent to = rig.region().any(8);
        qp.aimAt(qp).toRts().rq.post(to);
        qp.sq.run(RawWqe.send(region.at(0, 8).as(rig.specialKeys().resdLkey(), region.physical(0))));
        qp.cq.next(CqeOpcode.RESP_SEND);
        same("cqn_snd", qp.cq.number, qp.query().cqnSnd());
        to.receives(region.at(0, 8).bytes());
    }

    @Holds(
            number = 2,
            once = true,
            says = "A CQ is refused a kind of compression that there is not.",
            evidence = Chosen.EVIDENCE)
    static void compression(Rig rig, Choices any) {
        Chosen.<CqContext>refusesEach(rig::cq, "cqe_comp_en=1 mini_cqe_res_format=2", "cqe_comp_en=1 cqe_sz=1");
    }

    @Holds(
            number = 3,
            once = true,
            says = "The timestamp of an unreliable send or of a frame is earlier than that of its arrival.",
            evidence = "ptp4l's path delay")
    static void timestamps(Rig ignored, Choices any) {
        Rig rig = new Rig(new Slow(), any);
        rig.start();
        RigQp qp = rig.pair(context -> context.st(ServiceType.UC));
        qp.partner.rq.post(List.of());
        long sent = qp.succeeds(Chosen.empty()).timestamp();
        that(sent < qp.partner.cq.next(CqeOpcode.RESP_SEND).timestamp(), "the message arrived before it was sent");

        RigEthernet ethernet = new RigEthernet(rig);
        RigEthernet.Inlet inlet = ethernet.inlet();
        ethernet.catchAll(
                ethernet.tir(context -> context.inlineRqn(inlet.number()).selfLbBlock(SelfLoopback.UNICAST)));
        inlet.rq().post(rig.region().any(60));
        RigCq cq = rig.cq();
        ethernet.sq(cq).run(RigEthernet.send(ethernet.frame(true, 7, 60), rig.region()));
        that(
                cq.next(CqeOpcode.REQ).timestamp()
                        < inlet.cq().next(CqeOpcode.RESP_SEND).timestamp(),
                "the frame arrived before it was sent");
    }

    @Holds(
            number = 4,
            once = true,
            says = "Near their wrap, numbers and counters soon go round.",
            evidence = Chosen.EVIDENCE)
    static void nearWrap(Rig ignored, Choices any) {
        Rig rig = new Rig(new Observed(AdapterConfig.defaults().withAwkward(Set.of(AwkwardMode.NEAR_WRAP))), any);
        rig.start();
        within(
                "the health counter",
                0,
                100,
                rig.firmware.register(InitSegment.HEALTH_COUNTER_OFFSET).healthCounter());
        List<WirePeer> peers = Stream.generate(() -> rig.peer(context -> context.counterSetId(0)))
                .limit(4)
                .toList();
        same(
                "the QPs' numbers",
                List.of(0xfffffc, 0xfffffd, 0xfffffe, 0x100),
                peers.stream().map(peer -> peer.qp.number).toList());
        for (WirePeer peer : peers) {
            peer.send(peer.request(BthOperation.SEND_ONLY, new byte[0]));
        }
        within(
                "a timestamp",
                1L << 41,
                (1L << 41) + 10_000_000,
                peers.get(0).qp.succeeds(RawWqe.nop()).timestamp());
        same(
                "out_of_buffer",
                2,
                rig.firmware
                        .run(new QueryQCounterIn().allocate(), new QueryQCounterOut())
                        .outOfBuffer());
    }

    @Holds(
            number = 5,
            once = true,
            says = "Junk may come before a datagram's IPv4 header.",
            evidence = "Linux's `ib_get_rdma_header_version`")
    static void garbledGrh(Rig ignored, Choices any) {
        Rig rig = Observed.awkward(any, AwkwardMode.GARBLED_GRH);
        while (rig.port.network != Route.Network.IPV4) {
            rig.port.setAddress(rig.port.index, Route.UNTAGGED);
        }
        WirePeer peer = rig.peer(context -> context.st(ServiceType.UD));
        Extent buffer = rig.region().any(Grh.SIZE);
        peer.qp.rq.post(buffer);
        peer.send(peer.request(BthOperation.SEND_ONLY, new byte[0]));
        byte[] header = buffer.undefined();
        same("the versions", List.of(6, 4), List.of(header[0] >> 4, header[Grh.SIZE - Ipv4Header.SIZE] >> 4));
    }
}
