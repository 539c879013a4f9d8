package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.List;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.qp.Sqerr2rtsQpIn;
import org.hcaemu.wire.Packet;

@Chapter(
        id = "UC",
        title = "Unreliable connections",
        needs = {"uc"})
final class UnreliableRules {
    private UnreliableRules() {}

    @Holds(
            number = 1,
            says = "A SEND or WRITE completes once it has left, with no answer; a READ is an error.",
            evidence = "InfiniBand's UC service")
    static void sending(Rig rig, Choices any) {
        WirePeer peer = rig.peer(context -> context.st(ServiceType.UC));
        RigQp qp = peer.qp;
        RigRegion region = rig.region();
        while (any.step()) {
            Extent from = region.any(any.length(qp.mtu(), RigRegion.LONGEST));
            boolean write = any.flag();
            qp.succeeds(write ? RawWqe.write(from, from) : RawWqe.send(from));
            List<Packet> packets = peer.takeNew(qp.packets(from.length()));
            for (int i = 0; i < packets.size(); i++) {
                peer.expectOperation(WirePeer.operation(write, false, i, packets.size()), packets.get(i));
                same("the payload", peer.slice(from.bytes(), i), WirePeer.payload(packets.get(i)));
            }
        }
        qp.fails(RawWqe.read(region.any(8), region.any(8)), CqeSyndrome.LOCAL_QP_OP_ERR);
    }

    @Holds(
            number = 2,
            steps = 10,
            says = "A message that loses a packet or finds no WQE is dropped in silence, and the next whole "
                    + "one takes the same WQE.",
            evidence = "InfiniBand's UC responder")
    static void loss(Rig rig, Choices any) {
        WirePeer peer = rig.peer(context -> context.st(ServiceType.UC));
        RigQp qp = peer.qp;
        Extent buffer = rig.region().any(3 * qp.mtu());
        boolean posted = false;
        while (any.step()) {
            if (!posted && !any.oneIn(4)) {
                qp.rq.post(buffer);
                posted = true;
            }
            byte[] message = any.bytes(any.from(1, buffer.length()));
            List<Packet> packets = peer.message(null, false, message);
            boolean loses = any.flag();
            if (loses) {
                packets.remove(any.from(0, packets.size() - 1));
            }
            peer.send(packets);
            if (posted && !loses) {
                qp.receives(CqeOpcode.RESP_SEND, qp.rq.producer - 1, message.length);
                buffer.receives(message);
                rig.checkMemory();
                posted = false;
            }
            buffer.undefined();
            qp.cq.expectEmpty();
            peer.expectSilence();
        }
    }

    @Holds(
            number = 3,
            says = "A send error leads to SQER, which flushes the send queue but goes on receiving, and from"
                    + " which the QP returns to RTS.",
            evidence = "InfiniBand's SQE state")
    static void sendQueueError(Rig rig, Choices any) {
        RigQp qp = rig.pair(context -> context.st(ServiceType.UC));
        RigRegion region = rig.region();
        while (any.step()) {
            Extent from = region.any(any.from(1, 2 * qp.mtu()));
            int bad = qp.sq.post(RawWqe.send(from.as(from.key() ^ 1, from.address())));
            int next = qp.sq.run(RawWqe.send(from));
            qp.fails(bad, CqeSyndrome.LOCAL_PROT_ERR);
            qp.fails(next, CqeSyndrome.WR_FLUSH_ERR);
            qp.expectState(QpState.SQER);
            for (RigQp sender : List.of(qp.partner, qp)) {
                int counter = sender.partner.rq.post(from);
                if (sender == qp) {
                    qp.modify(new Sqerr2rtsQpIn(), 0);
                }
                sender.succeeds(RawWqe.send(from));
                sender.partner.receives(CqeOpcode.RESP_SEND, counter, from.length());
            }
        }
    }
}
