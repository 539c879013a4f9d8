package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;
import static org.hcaemu.kit.rig.Expect.within;

import java.util.HashSet;
import java.util.Set;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.NotAdvertised;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigEthernet;
import org.hcaemu.kit.rig.RigExtension;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSendQueue;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.command.CreateGeneralObjectIn;
import org.hcaemu.prm.command.CreateGeneralObjectOut;
import org.hcaemu.prm.command.GeneralObjectType;
import org.hcaemu.prm.command.SecondCapabilities;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.ethernet.QosCapabilities;
import org.hcaemu.prm.ethernet.SetPpRateLimitIn;
import org.hcaemu.wire.Packet;

@Chapter(id = "EXT", title = "Copies, reserved numbers, UDP ports and pacing")
final class ExtensionRules {
    private static final int FRAMES = 24;

    private ExtensionRules() {}

    @Holds(
            number = 1,
            needs = "dma_mmo_qp",
            says = "An MMO WQE copies its source to its destination, and sends nothing.",
            evidence = "rdma-core's `test_dma_memcpy_data`")
    static void copies(Rig rig, Choices any) {
        RigQp qp = RigExtension.copying(rig, rig.qp(context -> {}));
        RigRegion source = rig.region();
        RigRegion destination = rig.region();
        Extent status = RigExtension.status(rig);
        while (any.step()) {
            Extent from = source.any(any.from(1, RigRegion.LONGEST));
            Extent to = destination.any(from.length());
            qp.succeeds(RigExtension.copy(from, to, status));
            to.receives(from.bytes());
            status.undefined();
            rig.checkMemory();
            same("the count of frames", 0, rig.device.takeFrames().size());
        }
    }

    @Holds(
            number = 2,
            needs = "dma_mmo_qp",
            says = "A copy to a key of another PD, or one without local write, is a local protection error.",
            evidence = "rdma-core's `test_mlx5_dma_memcpy`")
    static void protectedCopies(Rig rig, Choices any) {
        RigQp qp = RigExtension.copying(rig, rig.qp(context -> {}));
        int other = rig.newPd();
        RigRegion closed = rig.region(
                any.flag()
                        ? context -> context.pd(other)
                        : context -> context.lw(false).rw(false).a(false));
        Extent from = rig.region().any(any.from(1, RigRegion.LONGEST));
        Extent status = RigExtension.status(rig);
        qp.fails(RigExtension.copy(from, closed.any(from.length()), status), CqeSyndrome.LOCAL_PROT_ERR);
        status.undefined();
    }

    @Holds(
            number = 3,
            needs = "hca_cap_2",
            says = "Reserved QP numbers belong to no QP and to no other range.",
            evidence = "libmlx5's `mlx5dv_reserved_qpn_alloc`")
    static void reservedNumbers(Rig rig, Choices any) {
        if ((rig.general.generalObjTypes() & 1L << GeneralObjectType.RESERVED_QPN) == 0) {
            throw new NotAdvertised("general_obj_types");
        }
        int log = rig.firmware
                .capabilities(CapabilityType.GENERAL_2, new SecondCapabilities())
                .logReservedQpnGranularity();
        Set<Integer> taken = new HashSet<>();
        while (any.step()) {
            int first = rig.firmware
                    .run(
                            new CreateGeneralObjectIn()
                                    .allocate()
                                    .objType(GeneralObjectType.RESERVED_QPN)
                                    .logObjRange(log),
                            new CreateGeneralObjectOut())
                    .objId();
            within("the first reserved number", 2, (1 << 24) - (1 << log), first);
            for (int i = 0; i < 1 << log; i++) {
                that(taken.add(first + i), "a number that is in use has been reserved");
            }
            that(taken.add(rig.qp(context -> {}).number), "a QP has got a reserved number");
        }
    }

    @Holds(
            number = 4,
            needs = "rts2rts_qp_udp_sport",
            says = "After RTS2RTS_QP has changed the UDP source port, a RoCE v2 connection's "
                    + "packets carry the new one.",
            evidence = "libmlx5's `mlx5dv_modify_qp_udp_sport`")
    static void udpPort(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        Extent from = rig.region().any(8);
        while (rig.port.network.hasUdp() && any.step()) {
            int port = any.from(0xc000, 0xffff);
            RigExtension.setUdpPort(rig, peer.qp, port);
            same("udp_sport", port, peer.qp.query().primaryAddressPath().udpSport());
            int counter = peer.qp.sq.run(RawWqe.send(from));
            Packet sent = peer.takeNew(1).get(0);
            same("the UDP source port", port, sent.route.udpSourcePort);
            peer.acknowledge(sent.psn);
            peer.qp.completes(counter);
        }
    }

    @Holds(
            number = 5,
            needs = {"eth_net_offloads", "qos"},
            says = "An SQ with a rate sends at that rate, to within a tenth and two frames.",
            evidence = "Linux's `mlx5_rl_add_rate`, whose rates are in kb/s")
    static void pacing(Rig rig, Choices any) {
        QosCapabilities qos = rig.firmware.capabilities(CapabilityType.QOS, new QosCapabilities());
        long rate = any.from(100, 400);
        if (!qos.packetPacing() || qos.packetPacingMinRate() > rate) {
            throw new NotAdvertised("packet_pacing");
        }
        SetPpRateLimitIn in =
                new SetPpRateLimitIn().allocate().rateLimitIndex(any.from(1, qos.packetPacingRateTableSize() - 1));
        int length = any.from(1000, 1514);
        in.ctx().rateLimit(rate).burstUpperBound(qos.packetPacingBurstBound() ? length : 0);
        rig.firmware.run(in);
        RigEthernet ethernet = new RigEthernet(rig);
        RigSendQueue sq = ethernet.sq(rig.cq(), context -> context.packetPacingRateLimitIndex(in.rateLimitIndex()));
        RawWqe wqe =
                RigEthernet.send(ethernet.frame(false, 1, length), rig.region()).signalled(false);
        int frames = FRAMES * RawWqe.BLOCK / wqe.bytes(0, 0).length;
        for (int i = 0; i < frames; i++) {
            sq.post(wqe);
        }
        sq.ring();
        long frameNanos = length * 8_000_000L / rate;
        rig.device.pass(frames / 2 * frameNanos);
        int early = rig.device.takeFrames().size();
        within("the count of frames in half the time", frames / 2 - 3, frames / 2 + 3, early);
        rig.device.pass((frames / 2 + 4) * frameNanos);
        same("the count of frames", frames, early + rig.device.takeFrames().size());
    }
}
