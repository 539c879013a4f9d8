package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigPort;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigUmem;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.kit.rules.AccessRules;
import org.hcaemu.kit.rules.Chapter;
import org.hcaemu.kit.rules.Holds;
import org.hcaemu.kit.rules.UmrRules;
import org.hcaemu.prm.command.QueryRoceAddressIn;
import org.hcaemu.prm.command.QueryRoceAddressOut;
import org.hcaemu.prm.command.SetRoceAddressIn;
import org.hcaemu.prm.cq.CqStatus;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.qp.Init2rtrQpIn;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.Rtr2rtsQpIn;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.prm.wire.VlanTag;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.PacketTooLong;
import org.hcaemu.trace.Topic;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.Route;

/** What reports and other people's tests show a card to do, where the specification allows more than one thing. */
@Chapter(id = "MCARD", title = "As a card does")
final class ModelCardRules {
    private static final Consumer<QpContext> MTU_4096 = context -> context.mtu(PathMtu.BYTES_4096);
    private static final Consumer<QpContext> MTU_256 = context -> context.mtu(PathMtu.BYTES_256);
    private static final long SECOND = 1_000_000_000;

    private ModelCardRules() {}

    @Holds(
            number = 1,
            once = true,
            says = "A packet that does not fit the port's MTU is lost, in either direction, and a shorter "
                    + "one of the same QP is not.",
            evidence = Chosen.EVIDENCE)
    static void pathMtuAboveThePorts(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        RigRegion region = rig.region();
        WirePeer peer = rig.peer(MTU_4096.andThen(
                context -> context.retryCount(1).primaryAddressPath().ackTimeout(16)));
        rig.port.mtu(1522);
        peer.inject(peer.request(BthOperation.WRITE_ONLY, region.at(0, 4096), new byte[4096]));
        peer.expectSilence();
        same("the direction", true, device.takeOne(PacketTooLong.class).inbound());

        int counter = peer.qp.sq.run(RawWqe.send(region.at(0, 1024)));
        peer.acknowledge(peer.takeNew(1).get(0).psn);
        peer.qp.completes(counter);
        counter = peer.qp.sq.run(RawWqe.send(region.at(0, 4096)));
        same("the active MTU", 1024, device.takeOne(PacketTooLong.class).activeMtu());
        device.pass(SECOND);
        peer.expectSilence();
        peer.qp.fails(counter, CqeSyndrome.TRANSPORT_RETRY_EXC_ERR);
    }

    @Holds(
            number = 2,
            once = true,
            says = "A datagram may be as long as the port's active MTU, whatever its QP's.",
            evidence = Chosen.EVIDENCE)
    static void datagramAboveTheActiveMtu(Rig rig, Choices any) {
        RigRegion region = rig.region();
        RigQp qp =
                rig.qp(MTU_4096.andThen(context -> context.st(ServiceType.UD))).toRts();
        rig.port.mtu(1522);
        qp.succeeds(new RawWqe(WqeOpcode.SEND).add(rig.port.vector(true, 5, 0)).data(region.at(0, 1024)));
        qp.fails(
                new RawWqe(WqeOpcode.SEND).add(rig.port.vector(true, 5, 0)).data(region.at(0, 1025)),
                CqeSyndrome.LOCAL_LENGTH_ERR);
    }

    @Holds(
            number = 3,
            says = "A packet of another RoCE version, or in another VLAN, than its GID's is dropped. A tag "
                    + "with a priority alone is no VLAN.",
            evidence = Chosen.EVIDENCE)
    static void otherNetworks(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        for (int type : List.of(ServiceType.RC, ServiceType.UD)) {
            WirePeer peer = rig.peer(context -> context.st(type));
            Extent header = rig.region().at(0, Grh.SIZE);
            int counter = peer.qp.rq.post(header);
            boolean v1 = rig.port.network == Route.Network.GRH;
            Packet packet = peer.request(BthOperation.SEND_ONLY, new byte[0]);
            packet.route.network = v1 ? Route.Network.IPV6 : Route.Network.GRH;
            peer.inject(packet);
            device.expect(new PacketRefused(
                    peer.qp.number,
                    packet.opcode,
                    packet.psn,
                    PacketRefused.Reason.WRONG_ROCE_VERSION,
                    v1 ? 2 : 1,
                    v1 ? 1 : 2));
            packet.route.network = rig.port.network;
            packet.route.vlanTag = 7;
            peer.inject(packet);
            device.expect(new PacketRefused(
                    peer.qp.number, packet.opcode, packet.psn, PacketRefused.Reason.WRONG_VLAN, 7, 0));
            peer.qp.cq.expectEmpty();
            packet.route.vlanTag = new VlanTag().allocate().pcp(3).tci();
            peer.inject(packet);
            peer.qp.next(CqeOpcode.RESP_SEND, counter);
            header.undefined();
        }
    }

    @Holds(
            number = 4,
            says = "A doorbell in INIT or RTR is lost. Its WQE runs at the next doorbell.",
            evidence = Chosen.EVIDENCE)
    static void doorbellBeforeRts(Rig rig, Choices any) {
        RigQp qp = rig.qp(Chosen.PLAIN);
        qp.aimAt(qp).toInit();
        int first = qp.sq.run(RawWqe.nop());
        qp.modify(new Init2rtrQpIn(), 0);
        int second = qp.sq.run(RawWqe.nop());
        qp.modify(new Rtr2rtsQpIn(), 0);
        qp.cq.expectEmpty();
        qp.sq.ring();
        qp.completes(first);
        qp.completes(second);
    }

    @Holds(
            number = 5,
            says = "Of a WRITE that leaves its rkey or its lkey, the packets within them are stored, and "
                    + "none that crosses the end. The responder counts a request and no error.",
            evidence = Chosen.EVIDENCE)
    static void writeThatLeavesItsKey(Rig rig, Choices any) {
        for (boolean remote : List.of(true, false)) {
            RigRegion source = new RigRegion(rig, remote ? 1000 : 600).register(context -> {});
            RigRegion target = new RigRegion(rig, remote ? 600 : 1000).register(context -> {});
            rig.pair(MTU_256)
                    .fails(
                            RawWqe.write(source.at(0, 1000), target.at(0, 1000)),
                            remote ? CqeSyndrome.REMOTE_ACCESS_ERR : CqeSyndrome.LOCAL_PROT_ERR);
            target.at(0, 512).receives(source.at(0, 512).bytes());
            Chosen.shows(rig.counters.take(), "resp_remote_access_errors=0 rx_write_requests=" + (remote ? 1 : 0));
        }
    }

    @Holds(
            number = 6,
            once = true,
            says = "A UMEM without the write bit is read and not written: a QP's rings work in it, and "
                    + "neither a key's memory nor a CQ does.",
            evidence = Chosen.EVIDENCE)
    static void readOnlyUmem(Rig rig, Choices any) {
        RigUmem umem = new RigUmem(rig, rig.ring(RigUmem.QUEUE_MEMORY), false);
        Extent own = rig.region().at(0, 8);
        Extent within = own.as(umem.key(0x1000, 0, 8), 0x1000);
        RigQp qp = umem.loopedTo(rig.cq(context -> {}));
        qp.succeeds(RawWqe.write(within, own));
        own.undefined();
        qp.fails(RawWqe.read(own, within), CqeSyndrome.LOCAL_PROT_ERR);
        rig.pair().fails(RawWqe.write(own, within), CqeSyndrome.REMOTE_ACCESS_ERR);

        RigQp inside = new RigUmem(rig, rig.ring(RigUmem.QUEUE_MEMORY), false).looped();
        inside.sq.run(RawWqe.nop());
        inside.cq.expectEmpty();
        same("the CQ's status", CqStatus.CQ_WRITE_FAIL, inside.cq.query().status());
    }

    @Holds(
            number = 7,
            once = true,
            says = "Without fre, a QP's UMRs can name keys and not physical addresses.",
            evidence = Chosen.EVIDENCE)
    static void unprivilegedUmr(Rig rig, Choices any) {
        RigQp qp = rig.looped(context -> context.fre(false));
        MkeyContext context = new MkeyContext().allocate();
        byte[] list = new byte[RawWqe.BLOCK];
        qp.succeeds(RawWqe.umr(UmrRules.freeKey(rig, MkeyAccessMode.KLMS), 0, context, list, umr -> {}));
        RawWqe physical = RawWqe.umr(UmrRules.freeKey(rig, MkeyAccessMode.MTT), 0, context, list, umr -> {});
        qp.fails(physical, CqeSyndrome.MW_BIND_ERR);
        rig.looped(Chosen.PLAIN).succeeds(physical);
    }

    @Holds(
            number = 8,
            once = true,
            says = "By the wall clock a small ACK timeout counts as 16, and every one is waited out twice.",
            evidence = Chosen.EVIDENCE)
    static void timeoutFloor(Rig unused, Choices any) {
        Rig rig = Observed.rig(any, AdapterConfig.defaults().withWallClock());
        for (int exponent : List.of(8, 16, 18)) {
            WirePeer peer = rig.peer(context -> context.primaryAddressPath().ackTimeout(exponent));
            peer.qp.sq.run(Chosen.empty());
            int psn = peer.takeNew(1).get(0).psn;
            long wait = exponent == 18 ? 2_147_483_648L : 536_870_912L;
            rig.device.pass(wait - wait / 20);
            peer.expectSilence();
            rig.device.pass(wait / 20);
            peer.take(psn, 1);
            peer.qp.destroy();
        }
    }

    @Holds(
            number = 9,
            once = true,
            says = "QPs on two MAC addresses of one adapter reach each other.",
            evidence = Chosen.EVIDENCE)
    static void secondMac(Rig rig, Choices any) {
        SetRoceAddressIn in = new SetRoceAddressIn().allocate().roceAddressIndex(rig.port.index + 1);
        in.roceAddress()
                .copy(rig.firmware
                        .run(
                                new QueryRoceAddressIn().allocate().roceAddressIndex(rig.port.index),
                                new QueryRoceAddressOut())
                        .roceAddress())
                .sourceL3AddressQword(1, rig.port.gidLow(true))
                .sourceMac(RigPort.PEER_MAC);
        rig.firmware.run(in);
        RigQp first = rig.qp(Chosen.PLAIN);
        RigQp second = rig.qp(context -> context.mtu(first.context.mtu()));
        rig.port.aim(first.aimAt(second).context.primaryAddressPath(), true);
        second.aimAt(first).context.primaryAddressPath().srcAddrIndex(rig.port.index + 1);
        second.toRts();
        Extent nothing = rig.region().at(0, 8);
        first.toRts().succeeds(RawWqe.write(nothing, nothing));
        same("the frames on the cable", 0, rig.device.takeFrames().size());
    }

    @Holds(
            number = 10,
            once = true,
            says = "After 2ERR_QP, a send that was outstanding is flushed with f9, and one that is posted "
                    + "later with f5.",
            evidence = Chosen.EVIDENCE)
    static void postedAfterTheCommand(Rig rig, Choices any) {
        RigQp qp = rig.peer().qp;
        int outstanding = qp.sq.run(Chosen.empty());
        qp.toError();
        Chosen.syndromes(qp.fails(outstanding, CqeSyndrome.WR_FLUSH_ERR), 0xf9, 0);
        Chosen.syndromes(qp.fails(Chosen.empty(), CqeSyndrome.WR_FLUSH_ERR), 0xf5, 0);
        Chosen.syndromes(qp.fails(Chosen.empty(), CqeSyndrome.WR_FLUSH_ERR), 0xf5, 0);
    }

    @Holds(
            number = 11,
            once = true,
            says = "A READ through a key whose inner key is gone is a remote operation error.",
            evidence = Chosen.EVIDENCE)
    static void windowWithoutItsRegion(Rig rig, Choices any) {
        RigRegion region = rig.region();
        Extent window = AccessRules.join(rig, List.of(region.at(0, 8)), 0, MkeyAccessMode.KLMS, 0);
        region.destroy();
        rig.pair().fails(RawWqe.read(window, rig.region().at(0, 8)), CqeSyndrome.REMOTE_OP_ERR);
    }

    @Holds(
            number = 12,
            once = true,
            says = "A WRITE with immediate and a bad rkey also fails its receive WQE, in place of an event.",
            evidence = Chosen.EVIDENCE)
    static void refusedWriteWithImmediate(Rig rig, Choices any) {
        Extent bytes = rig.region().at(0, 8);
        RigQp qp = rig.pair();
        int counter = qp.partner.rq.post(List.of());
        qp.fails(
                new RawWqe(WqeOpcode.RDMA_WRITE_IMM)
                        .remote(bytes.as(bytes.key() ^ 1, 0))
                        .data(bytes),
                CqeSyndrome.REMOTE_ACCESS_ERR);
        qp.partner.receiveFails(counter, CqeSyndrome.LOCAL_ACCESS_ERR);
        rig.events.expect(EventType.WQ_ACCESS_ERROR);
    }

    @Holds(
            number = 13,
            once = true,
            says = "A datagram that is too long for its WQE is dropped, and the next one gets that WQE.",
            evidence = Chosen.EVIDENCE)
    static void longDatagram(Rig rig, Choices any) {
        WirePeer peer = rig.peer(context -> context.st(ServiceType.UD));
        Extent buffer = rig.region().at(0, Grh.SIZE + 8);
        int counter = peer.qp.rq.post(buffer);
        peer.send(peer.request(BthOperation.SEND_ONLY, new byte[9]));
        peer.qp.cq.expectEmpty();
        peer.send(peer.request(BthOperation.SEND_ONLY, new byte[8]));
        peer.qp.receives(CqeOpcode.RESP_SEND, counter, Grh.SIZE + 8);
        buffer.undefined();
    }

    @Holds(
            number = 14,
            once = true,
            says = "Of WQEs that ask for a CQE on the first error, only that one gets any. Other WQEs are "
                    + "still flushed.",
            evidence = Chosen.EVIDENCE)
    static void firstErrorOnly(Rig rig, Choices any) {
        RigQp qp = rig.pair();
        Consumer<ControlSegment> firstError = control -> control.ce(CompletionMode.ON_FIRST_ERROR);
        Extent bad = rig.region().at(0, 8).as(0, 0);
        qp.sq.post(RawWqe.nop().with(firstError));
        int failing = qp.sq.post(RawWqe.send(bad).with(firstError));
        qp.sq.post(RawWqe.nop().with(firstError));
        int plain = qp.sq.run(RawWqe.nop().signalled(false));
        Chosen.syndromes(qp.fails(failing, CqeSyndrome.LOCAL_PROT_ERR), 0x52, 0x92);
        qp.fails(plain, CqeSyndrome.WR_FLUSH_ERR);
        qp.cq.expectEmpty();
    }
}
