package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;
import static org.hcaemu.kit.rig.Expect.within;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.cq.VendorSyndrome;
import org.hcaemu.prm.qp.AddressPath;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.Route;

@Chapter(id = "REQ", title = "The reliable requester")
final class RequesterRules {
    private RequesterRules() {}

    @Holds(
            number = 1,
            steps = 8,
            says = "A message leaves in packets of the path MTU, with consecutive PSNs of 24 bits; the last "
                    + "asks for an ACK, and only that completes the WQE.",
            evidence = "InfiniBand's RC packet formats; frames from hardware for AckReq, MigReq and the P_Key")
    static void segmentation(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        RigQp qp = peer.qp;
        RigRegion region = rig.region();
        while (any.step()) {
            boolean write = any.flag();
            boolean immediate = any.flag();
            int opcode = (write ? WqeOpcode.RDMA_WRITE : WqeOpcode.SEND) + (immediate ? 1 : 0);
            RawWqe wqe = new RawWqe(opcode).with(control -> control.imm(immediate ? (int) any.bits() : 0)
                    .se((immediate || !write) && any.flag()));
            Extent to = region.at(0, 0).as((int) any.bits(), any.bits());
            byte[] message = WorkRules.payload(any, write ? wqe.remote(to) : wqe, region, qp);
            int counter = qp.sq.run(wqe);
            List<Packet> packets = peer.takeNew(qp.packets(message.length));
            Packet last = packets.get(packets.size() - 1);
            for (int i = 0; i < packets.size(); i++) {
                Packet packet = packets.get(i);
                peer.expectOperation(WirePeer.operation(write, immediate, i, packets.size()), packet);
                same("the payload", peer.slice(message, i), WirePeer.payload(packet));
                same("the solicited bit", packet == last && wqe.control.se(), packet.solicited);
                same("P_Key and MigReq", List.of(0xffff, true), List.of(packet.pkey, packet.migrated));
            }
            if (write) {
                expectReth(packets.get(0), to.address(), to.key(), message.length);
            }
            that(last.ackRequest, "the last packet of a signalled message asks for no ACK");
            that(!immediate || last.immediate == wqe.control.imm(), "the last packet does not have the immediate");
            peer.acknowledge(last.psn - 1);
            qp.cq.expectEmpty();
            peer.acknowledge(last.psn);
            qp.completes(counter);
        }
    }

    @Holds(
            number = 2,
            steps = 16,
            says = "An ACK completes, in order, every WQE up to its PSN; an old one, or one for a PSN that "
                    + "was not sent, does nothing.",
            evidence = "InfiniBand's coalesced acknowledgements, as in soft-RoCE's completer")
    static void acknowledgements(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        RigQp qp = peer.qp;
        RigRegion region = rig.region();
        int base = peer.devicePsn;
        int sent = 0;
        int acknowledged = 0;
        Deque<int[]> waiting = new ArrayDeque<>();
        while (any.step()) {
            for (int posts = sent - acknowledged < 8 ? any.from(0, 3) : 0; posts > 0; posts--) {
                int packets = any.from(0, 3);
                int counter = qp.sq.run(packets == 0 ? RawWqe.nop() : RawWqe.send(region.any(packets * qp.mtu())));
                sent += peer.takeNew(packets).size();
                waiting.add(new int[] {counter, sent});
            }
            int upTo = any.from(acknowledged - 2, sent + 2);
            peer.acknowledge(base + upTo - 1);
            acknowledged = upTo > sent ? acknowledged : Math.max(acknowledged, upTo);
            while (!waiting.isEmpty() && waiting.element()[1] <= acknowledged) {
                qp.completes(waiting.remove()[0]);
            }
            qp.cq.expectEmpty();
            peer.expectSilence();
        }
    }

    @Holds(
            number = 3,
            says = "A READ is one request that takes a PSN for each packet of its response, and no more than"
                    + " `log_sra_max` allows are outstanding.",
            evidence = "InfiniBand's initiator depth, `max_rd_atomic` in the verbs")
    static void reads(Rig rig, Choices any) {
        WirePeer peer = rig.peer(context -> context.logSraMax(any.from(0, Math.min(2, context.logSraMax()))));
        RigQp qp = peer.qp;
        RigRegion region = rig.region();
        while (any.step()) {
            List<Extent> reads = IntStream.range(0, any.from(1, 6))
                    .mapToObj(i -> region.any(any.length(qp.mtu(), RigRegion.LONGEST)))
                    .toList();
            List<Integer> counters =
                    reads.stream().map(to -> qp.sq.post(RawWqe.read(to, to))).toList();
            qp.sq.ring();
            Deque<Packet> asked = new ArrayDeque<>();
            for (int i = 0; i < reads.size(); i++) {
                asked.addAll(peer.take());
                within("the count of outstanding READs", 1, 1L << qp.context.logSraMax(), asked.size());
                Packet request = asked.remove();
                Extent to = reads.get(i);
                peer.expectOperation(BthOperation.READ_REQUEST, request);
                same("the READ's PSN", peer.devicePsn, request.psn);
                expectReth(request, to.address(), to.key(), to.length());
                to.receives(any.bytes(to.length()));
                peer.send(peer.response(request.psn, to.bytes()));
                peer.devicePsn = Wrapping.to24(request.psn + qp.packets(to.length()));
                qp.completes(counters.get(i));
            }
        }
    }

    @Holds(
            number = 4,
            says = "A NAK completes the WQEs before its PSN, and fails the one at it with the syndromes of its kind.",
            evidence = "hardware's pairs 0x12/0x8a, 0x13/0x88 and 0x14/0x89, with hardware syndrome 0 in 14 of 14")
    static void naks(Rig rig, Choices any) {
        int[] vendor = {
            VendorSyndrome.NAK_INVALID_REQUEST, VendorSyndrome.NAK_REMOTE_ACCESS, VendorSyndrome.NAK_REMOTE_OPERATION
        };
        while (any.step()) {
            WirePeer peer = rig.peer();
            RigQp qp = peer.qp;
            int count = any.from(1, 5);
            IntStream.range(0, count).forEach(i -> qp.sq.run(new RawWqe(WqeOpcode.SEND)));
            int refused = any.from(0, count - 1);
            int kind = any.from(0, 2);
            peer.send(peer.answer(
                    AethSyndrome.NAK_INVALID_REQUEST + kind, peer.takeNew(count).get(refused).psn));
            IntStream.range(0, refused).forEach(qp::completes);
            ErrorCqe cqe = qp.fails(refused, CqeSyndrome.REMOTE_INVAL_REQ_ERR + kind);
            same("vendor_err_synd", vendor[kind], cqe.vendorErrSynd());
            same("hw_error_syndrome", 0, cqe.hwErrorSyndrome());
            IntStream.range(refused + 1, count).forEach(counter -> qp.fails(counter, CqeSyndrome.WR_FLUSH_ERR));
            peer.expectSilence();
        }
    }

    @Holds(
            number = 5,
            says = "A response of the wrong kind for its request fails the WQE, and writes nothing.",
            evidence = "InfiniBand's bad response error")
    static void badResponses(Rig rig, Choices any) {
        RigRegion region = rig.region();
        while (any.step()) {
            WirePeer peer = rig.peer();
            Extent at = region.aligned(Long.BYTES);
            int kind = any.from(0, rig.general.atomic() ? 2 : 1);
            int counter = peer.qp.sq.run(List.of(RawWqe.send(at), RawWqe.read(at, at), RawWqe.fetchAdd(at, 1, at))
                    .get(kind));
            int psn = peer.takeNew(1).get(0).psn;
            peer.send(
                    kind == 1
                            ? peer.packet(BthOperation.ATOMIC_ACKNOWLEDGE, psn, new byte[0])
                            : peer.response(psn, any.bytes(Long.BYTES)).get(0));
            peer.qp.fails(counter, CqeSyndrome.BAD_RESP_ERR);
        }
    }

    @Holds(
            number = 6,
            says = "Frames carry the addresses and VLAN of the RoCE address entry, and the hop limit, class,"
                    + " priority and UDP port of the path.",
            evidence = "Linux's `mlx5_set_path`; frames of both RoCE versions from hardware")
    static void addresses(Rig rig, Choices any) {
        while (any.step()) {
            rig.port.setAddress(rig.port.index, any.flag() ? any.from(1, 4094) : Route.UNTAGGED);
            int dscp = any.from(0, 63);
            WirePeer peer = rig.peer(context -> context.primaryAddressPath()
                    .hopLimit(any.from(1, 0xff))
                    .dscp(dscp)
                    .tclass(dscp << 2)
                    .ethPrio(any.from(0, 7))
                    .flowLabel(any.from(0, 0xfffff))
                    .udpSport(any.from(0xc000, 0xffff)));
            AddressPath path = peer.qp.context.primaryAddressPath();
            peer.qp.sq.run(new RawWqe(WqeOpcode.SEND));
            rig.port.expectRoute(peer.takeNew(1).get(0).route, path);
            peer.acknowledge(peer.devicePsn - 1);
            peer.qp.completes(0);
        }
    }

    static void expectReth(Packet packet, long address, int key, int length) {
        same("the RETH's address", address, packet.virtualAddress);
        same("the RETH's key", key, packet.rkey);
        same("the RETH's length", length, packet.dmaLength);
    }
}
