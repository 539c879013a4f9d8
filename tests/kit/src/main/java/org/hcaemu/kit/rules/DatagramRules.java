package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigPort;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeL3Type;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.qp.AddressPath;
import org.hcaemu.prm.qp.AttachToMcgIn;
import org.hcaemu.prm.qp.DetachFromMcgIn;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.prm.wire.Lrh;
import org.hcaemu.prm.wire.VlanTag;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.wire.Lids;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.Route;

@Chapter(
        id = "UD",
        title = "Datagrams",
        needs = {"ud"})
public final class DatagramRules {
    private static final int CONTROLLED = 1 << 31;
    private static final int GSI_QKEY = 0x8001_0000;
    private static final int MULTICAST_QPN = Wrapping.to24(-1);

    private DatagramRules() {}

    @Holds(
            number = 1,
            says = "A datagram leaves as one packet to its address vector, with the QP's own Q_Key if the "
                    + "WQE's has its high bit set; one above the MTU is a length error.",
            evidence = "InfiniBand's UD service and controlled Q_Keys; `mlx5_create_ah` in rdma-core")
    static void sending(Rig rig, Choices any) {
        RigRegion region = rig.region();
        rig.port.setAddress(rig.port.index, any.flag() ? any.from(1, 4094) : Route.UNTAGGED);
        WirePeer peer = peer(rig, ServiceType.UD);
        while (any.step()) {
            int qkey = (int) any.bits();
            AddressPath path = new AddressPath()
                    .allocate()
                    .hopLimit(any.from(1, 0xff))
                    .dscp(any.from(0, 63))
                    .ethPrio(any.from(0, 7))
                    .flowLabel(any.from(0, 0xfffff))
                    .sl(any.from(0, 15));
            AddressVector vector = rig.port
                    .vector(true, WirePeer.QPN, qkey)
                    .hopLimit(path.hopLimit())
                    .tclass(path.dscp() << 2)
                    .sl(path.sl())
                    .flowLabel(path.flowLabel());
            if (rig.port.link == LinkLayer.ETHERNET) {
                path.udpSport(any.from(0xc000, 0xffff));
                vector.sl(path.ethPrio() << 1).udpSport(path.udpSport());
            }
            boolean immediate = any.flag();
            Extent from = region.any(any.length(peer.qp.mtu(), peer.qp.mtu()));
            peer.qp.succeeds(new RawWqe(immediate ? WqeOpcode.SEND_IMM : WqeOpcode.SEND)
                    .add(vector)
                    .data(from));
            Packet packet = peer.takeNew(1).get(0);
            peer.expectOperation(WirePeer.operation(false, immediate, 0, 1), packet);
            rig.port.expectRoute(packet.route, path);
            same("the Q_Key", (qkey & CONTROLLED) == 0 ? qkey : RigQp.QKEY, packet.qkey);
            same("the source QP", peer.qp.number, packet.sourceQp);
            same("the payload", from.bytes(), WirePeer.payload(packet));
        }
        peer.qp.fails(
                new RawWqe(WqeOpcode.SEND).add(rig.port.vector(true, 2, 0)).data(region.any(peer.qp.mtu() + 1)),
                CqeSyndrome.LOCAL_LENGTH_ERR);
    }

    @Holds(
            number = 2,
            steps = 10,
            says = "A datagram lands after 40 bytes that end with its network header, and its CQE names the "
                    + "source QP; with a wrong Q_Key or no WQE it is dropped.",
            evidence = "InfiniBand's UD service and RoCE v2 annex; `handle_responder` in Linux")
    static void receiving(Rig rig, Choices any) {
        rig.port.setAddress(rig.port.index, any.flag() ? any.from(1, 4094) : Route.UNTAGGED);
        WirePeer peer = peer(rig, ServiceType.UD);
        RigRegion region = rig.region();
        while (any.step()) {
            byte[] message = any.bytes(any.from(0, 1024));
            Packet packet = peer.packet(BthOperation.SEND_ONLY, any.psn(), message);
            packet.sourceQp = any.from(2, MULTICAST_QPN - 1);
            if (any.oneIn(3)) {
                peer.send(packet);
                rig.counters.counted("out_of_buffer");
            }
            Extent buffer = region.any(Grh.SIZE + message.length + any.of(0, 9));
            int counter = peer.qp.rq.post(buffer);
            packet.qkey ^= 1;
            peer.send(any.flag() ? List.of(packet) : List.of());
            peer.qp.cq.expectEmpty();
            packet.qkey ^= 1;
            peer.send(packet);
            Cqe cqe = peer.qp.receives(CqeOpcode.RESP_SEND, counter, Grh.SIZE + message.length);
            same("rqpn", packet.sourceQp, cqe.rqpn());
            same("the CQE's word on a GRH", rig.port.network != Route.Network.LOCAL, cqe.grh() != 0);
            expectHeader(
                    rig,
                    cqe,
                    peer.frame(packet),
                    region.at(buffer.offset(), Grh.SIZE).undefined());
            region.at(buffer.offset() + Grh.SIZE, message.length).receives(message);
            peer.expectSilence();
        }
    }

    private static void expectHeader(Rig rig, Cqe cqe, byte[] frame, byte[] grh) {
        int size = rig.port.network.headerLength;
        int at = Lrh.SIZE;
        if (rig.port.link == LinkLayer.INFINIBAND) {
            same("the CQE's source LID", RigPort.PEER_LID, cqe.slid());
        } else {
            int type =
                    switch (rig.port.network) {
                        case IPV4 -> CqeL3Type.IPV4;
                        case IPV6 -> CqeL3Type.IPV6;
                        default -> CqeL3Type.NONE;
                    };
            same("the CQE's RoCE packet type", type, cqe.rocePacketType());
            same("the CQE's VLAN", rig.port.vlan, cqe.cv() ? cqe.vlanInfo() : Route.UNTAGGED);
            at = EthernetHeader.SIZE + (rig.port.vlan == Route.UNTAGGED ? 0 : VlanTag.SIZE);
        }
        same(
                "the network header in the buffer",
                Arrays.copyOfRange(frame, at, at + size),
                Arrays.copyOfRange(grh, Grh.SIZE - size, Grh.SIZE));
    }

    @Holds(
            number = 3,
            says = "A datagram whose WQE has a bad key gives that WQE an error. One that is too long for its WQE "
                    + "does so too, or is dropped. Neither writes outside the WQE.",
            evidence = "InfiniBand's local length and protection errors; rdma-unit-test's `SendWithTooSmallRecv`")
    static void badReceive(Rig rig, Choices any) {
        RigRegion region = rig.region();
        while (any.step()) {
            WirePeer peer = peer(rig, ServiceType.UD);
            boolean tooLong = any.flag();
            int length = any.from(1, 200);
            Extent buffer = region.any(Grh.SIZE + length - (tooLong ? 1 : 0));
            int counter = peer.qp.rq.post(buffer.as(buffer.key() ^ (tooLong ? 0 : 1), buffer.address()));
            peer.send(peer.request(BthOperation.SEND_ONLY, any.bytes(length)));
            if (!tooLong || peer.qp.cq.peek() != null) {
                peer.qp.receiveFails(counter, tooLong ? CqeSyndrome.LOCAL_LENGTH_ERR : CqeSyndrome.LOCAL_PROT_ERR);
            }
            buffer.undefined();
        }
    }

    @Holds(
            number = 4,
            steps = 12,
            needs = "log_max_mcg",
            says = "A multicast reaches each QP that is attached to its group, once, and no other.",
            evidence = "InfiniBand's multicast; Linux's `mlx5_cmd_attach_mcg`")
    static void multicast(Rig rig, Choices any) {
        List<WirePeer> peers =
                Stream.generate(() -> peer(rig, ServiceType.UD)).limit(3).toList();
        Extent buffer = rig.region().any(Grh.SIZE);
        peers.forEach(peer -> peer.qp.rq.post(buffer));
        List<Set<RigQp>> members = List.of(new HashSet<>(), new HashSet<>());
        while (any.step()) {
            int group = any.from(0, 1);
            RigQp qp = any.of(peers).qp;
            boolean joins = members.get(group).add(qp) || !members.get(group).remove(qp);
            membership(rig, qp, group(rig, group), joins);
            group = any.from(0, 1);
            Packet packet = peers.get(0).packet(BthOperation.SEND_ONLY, 0, new byte[0]);
            packet.route = group(rig, group);
            packet.destinationQp = MULTICAST_QPN;
            peers.get(0).send(packet);
            for (RigQp member : members.get(group).stream()
                    .sorted(Comparator.comparingInt(each -> each.number))
                    .toList()) {
                member.receives(CqeOpcode.RESP_SEND, member.rq.producer - 1, Grh.SIZE);
                member.rq.post(buffer);
            }
            peers.forEach(peer -> peer.qp.cq.expectEmpty());
            buffer.undefined();
        }
    }

    @Holds(
            number = 5,
            says = "The general services QP is QP 1 on the wire, whatever its number, and its CQEs have the P_Key.",
            evidence = "Linux's connection manager, and `handle_responder` for IB_QPT_GSI")
    static void generalServices(Rig rig, Choices any) {
        Extent buffer = rig.region().any(Grh.SIZE);
        while (any.step()) {
            WirePeer peer = rig.peer(context ->
                    context.st(ServiceType.QP1).mtu(PathMtu.BYTES_256).qKey(GSI_QKEY));
            peer.qp.succeeds(new RawWqe(WqeOpcode.SEND).add(rig.port.vector(true, 1, GSI_QKEY)));
            Packet sent = peer.takeNew(1).get(0);
            same(
                    "the source QP, destination QP and Q_Key",
                    List.of(1, 1, GSI_QKEY),
                    List.of(sent.sourceQp, sent.destinationQp, sent.qkey));
            Packet packet = peer.request(BthOperation.SEND_ONLY, new byte[0]);
            packet.destinationQp = 1;
            int counter = peer.qp.rq.post(buffer);
            peer.send(packet);
            same(
                    "the CQE's P_Key",
                    packet.pkey,
                    Wrapping.to16(peer.qp
                            .receives(CqeOpcode.RESP_SEND, counter, Grh.SIZE)
                            .pkey()));
            buffer.undefined();
            peer.qp.destroy();
        }
    }

    public static WirePeer peer(Rig rig, int service) {
        return rig.peer(context -> context.st(service).mtu(PathMtu.BYTES_4096).logMsgMax(12));
    }

    /** The route from the neighbour to a group. */
    public static Route group(Rig rig, int number) {
        Route route = rig.port.inbound();
        boolean ipv4 = route.network == Route.Network.IPV4;
        route.destinationAddress = (ipv4 ? 0x0100_5e00_0001L : 0x3333_0000_0001L) + number;
        if (rig.port.link == LinkLayer.INFINIBAND) {
            route.network = Route.Network.GLOBAL;
            route.destinationAddress = (long) Lids.FIRST_MULTICAST + number;
        }
        route.destinationGidHigh = ipv4 ? 0 : 0xff0eL << 48;
        route.destinationGidLow = (ipv4 ? Route.IPV4_MAPPED | 0xef00_0001L : 1) + number;
        return route;
    }

    public static void membership(Rig rig, RigQp qp, Route group, boolean joins) {
        byte[] gid = Flyweights.qwords(group.destinationGidHigh, group.destinationGidLow);
        rig.firmware.run(
                joins
                        ? new AttachToMcgIn().allocate().qpn(qp.number).multicastGid(gid)
                        : new DetachFromMcgIn().allocate().qpn(qp.number).multicastGid(gid));
    }
}
