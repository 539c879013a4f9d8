package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.within;

import java.util.List;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.wire.Packet;

@Chapter(id = "RESP", title = "The reliable responder")
final class ResponderRules {
    private ResponderRules() {}

    @Holds(
            number = 1,
            steps = 10,
            says = "Requests in sequence are carried out and answered, and each answer has the count of "
                    + "messages so far as its MSN.",
            evidence = "InfiniBand's RC responder; ACKs from hardware")
    static void inSequence(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        RigQp qp = peer.qp;
        RigRegion region = rig.region();
        for (int messages = 1; any.step(); messages++) {
            Extent extent = region.any(any.length(qp.mtu(), RigRegion.LONGEST));
            int kind = any.from(0, 2);
            if (kind == 2) {
                Packet request = peer.request(BthOperation.READ_REQUEST, extent, new byte[0]);
                peer.send(request);
                within("the MSN", messages - 1L, messages, peer.expectResponse(request.psn, extent.bytes()).msn);
                continue;
            }
            extent.receives(any.bytes(extent.length()));
            int counter = kind == 0 ? qp.rq.post(extent) : 0;
            peer.send(peer.message(kind == 0 ? null : extent, false, extent.bytes()));
            same("the MSN", messages, peer.expectAnswer(AethSyndrome.ACK, peer.psn - 1).msn);
            if (kind == 0) {
                qp.receives(CqeOpcode.RESP_SEND, counter, extent.length());
            }
            rig.checkMemory();
        }
    }

    @Holds(
            number = 2,
            steps = 16,
            says = "The first packet past a gap gets one sequence NAK for the expected PSN, and a duplicate "
                    + "gets an ACK for its own PSN or a later one that has run; neither is carried out.",
            evidence = "InfiniBand's PSN checks, as in soft-RoCE's `check_psn`")
    static void outOfSequence(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        RigRegion region = rig.region();
        int expected = peer.psn;
        boolean nakked = false;
        for (int distance = 0; any.step(); distance = any.of(0, 1, -1, any.from(-1000, 1000))) {
            peer.psn = expected + distance;
            Extent to = region.any(4);
            byte[] bytes = any.bytes(4);
            peer.send(peer.request(BthOperation.WRITE_ONLY, to, bytes));
            if (distance == 0) {
                to.receives(bytes);
                peer.expectAnswer(AethSyndrome.ACK, expected++);
                nakked = false;
            } else if (distance < 0) {
                Packet answer = peer.lastAnswer(AethSyndrome.ACK);
                within(
                        "the distance of the ACK's PSN behind the expected one",
                        1,
                        -distance,
                        Wrapping.to24(expected - answer.psn));
                rig.counters.counted("duplicate_request");
            } else if (nakked) {
                peer.expectSilence();
            } else {
                peer.expectAnswer(AethSyndrome.NAK_PSN_SEQUENCE, expected);
                rig.counters.counted("out_of_sequence");
                nakked = true;
            }
            rig.checkMemory();
        }
    }

    @Holds(
            number = 3,
            says = "A duplicate READ is carried out again, from any of its packets on.",
            evidence = "InfiniBand's rule for duplicate requests, as in soft-RoCE's `duplicate_request`")
    static void duplicateRead(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        RigRegion region = rig.region();
        int mtu = peer.qp.mtu();
        while (any.step()) {
            Extent from = region.any(any.of(mtu, 2 * mtu, any.from(1, 3 * mtu)));
            Packet request = peer.request(BthOperation.READ_REQUEST, from, new byte[0]);
            peer.send(request);
            peer.expectResponse(request.psn, from.bytes());
            int skipped = any.from(0, peer.qp.packets(from.length()) - 1);
            Extent rest = region.at(from.offset() + skipped * mtu, from.length() - skipped * mtu);
            rest.holding(any.bytes(rest.length()));
            peer.psn = request.psn + skipped;
            peer.send(peer.request(BthOperation.READ_REQUEST, rest, new byte[0]));
            peer.expectResponse(request.psn + skipped, rest.bytes());
        }
    }

    @Holds(
            number = 4,
            says = "A message that finds no receive WQE gets an RNR NAK with `min_rnr_nak`, later packets "
                    + "are dropped, and it succeeds when it comes again.",
            evidence = "InfiniBand's RNR NAK; Linux shows the count as `out_of_buffer`")
    static void notReady(Rig rig, Choices any) {
        WirePeer peer = rig.peer(context -> context.minRnrNak(any.from(0, 31)));
        RigQp qp = peer.qp;
        RigRegion region = rig.region();
        while (any.step()) {
            boolean write = any.flag();
            Extent to = region.any(any.length(qp.mtu(), write ? qp.mtu() : RigRegion.LONGEST));
            to.receives(any.bytes(to.length()));
            List<Packet> packets = peer.message(write ? to : null, write, to.bytes());
            peer.send(packets);
            peer.expectAnswer(AethSyndrome.RNR_NAK | qp.context.minRnrNak(), packets.get(0).psn);
            int counter = qp.rq.post(to);
            peer.send(packets);
            peer.expectAnswer(AethSyndrome.ACK, peer.psn - 1);
            qp.receives(write ? CqeOpcode.RESP_WR_IMM : CqeOpcode.RESP_SEND, counter, to.length());
        }
        rig.counters.counted("out_of_buffer");
    }

    @Holds(
            number = 5,
            steps = 10,
            says = "A packet with a bad ICRC, or of another partition, transport, source or destination, is "
                    + "dropped in silence.",
            evidence = "InfiniBand's packet checks, as in soft-RoCE's `check_keys` and `check_addr`")
    static void strangers(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        RigRegion region = rig.region();
        while (any.step()) {
            Extent to = region.any(4);
            byte[] bytes = any.bytes(4);
            Packet good = peer.request(BthOperation.WRITE_ONLY, to, bytes);
            peer.psn = good.psn;
            Packet bad = peer.request(BthOperation.WRITE_ONLY, region.any(4), any.bytes(4));
            int fault = any.from(0, 5);
            switch (fault) {
                case 1 -> bad.pkey ^= 1 << any.from(0, 14);
                case 2 -> bad.opcode |= BthTransport.UC;
                case 3 -> {
                    bad.route.sourceGidLow += 4;
                    bad.route.sourceAddress += 4;
                }
                case 4 -> {
                    bad.route.destinationGidLow += 4;
                    bad.route.destinationAddress += rig.link() == LinkLayer.INFINIBAND ? 4 : 0;
                }
                case 5 -> bad.destinationQp ^= 1 << 23;
                default -> {}
            }
            byte[] frame = peer.frame(bad);
            frame[frame.length - any.from(1, 8)] ^= (byte) (fault == 0 ? 1 : 0);
            rig.device.frameIn(frame);
            rig.settle();
            peer.expectSilence();
            peer.send(good);
            peer.expectAnswer(AethSyndrome.ACK, good.psn);
            to.receives(bytes);
        }
    }
}
