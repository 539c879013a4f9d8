package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.cq.CqModifyField;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeSize;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpOptionalParameter;
import org.hcaemu.prm.qp.RequesterScatter;
import org.hcaemu.prm.qp.Rts2rtsQpIn;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wqe.FenceMode;
import org.hcaemu.prm.wqe.MaskedAtomicSize;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.trace.KeyRefused;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.Topic;
import org.hcaemu.wire.Packet;

@Chapter(id = "MCORNER", title = "Corners")
final class ModelCornerRules {
    private ModelCornerRules() {}

    @Holds(
            number = 1,
            once = true,
            says = "A finished READ holds no fence, a response for an unsent PSN acknowledges "
                    + "nothing, a retry restarts the timer, and a draining QP still retries.",
            evidence = Chosen.EVIDENCE)
    static void requester(Rig rig, Choices any) {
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

    @Holds(
            number = 2,
            once = true,
            says = "A transition keeps the Q_Key and the route unless its mask names them.",
            evidence = Chosen.EVIDENCE)
    static void unnamedFields(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        peer.qp.context.qKey(1).primaryAddressPath().hopLimit(9);
        for (int mask : new int[] {0, QpOptionalParameter.PRIMARY_ADDR_PATH}) {
            peer.qp.modify(new Rts2rtsQpIn(), mask).sq.run(Chosen.empty());
            same("the hop limit", mask == 0 ? 64 : 9, peer.takeNew(1).get(0).route.hopLimit);
        }
        same("q_key", RigQp.QKEY, peer.qp.query().qKey());
        RigCq cq = rig.cq();
        cq.context.cEqnOrApuElement(rig.events.number);
        cq.modify(CqModifyField.CQ_PERIOD);
        same("the EQ", rig.completions.number, cq.query().cEqnOrApuElement());
    }

    @Holds(
            number = 3,
            once = true,
            says = "A 64-byte CQE holds 32 bytes at most, a padded one forgets the message "
                    + "before it, and a result of 4 bytes is big-endian.",
            evidence = Chosen.EVIDENCE)
    static void smallData(Rig rig, Choices any) {
        RigRegion region = rig.region();
        Extent both = region.at(0, 40);
        Consumer<QpContext> scatters = context -> context.csReq(RequesterScatter.UP_TO_64B);
        same(
                "cqe_format",
                0,
                rig.looped(scatters).succeeds(RawWqe.read(both, both)).cqeFormat());
        RigQp padded = rig.looped(rig.cq(context -> context.cqeSz(CqeSize.BYTES_128_PADDED)), scatters);
        padded.succeeds(RawWqe.read(both, both));
        same(
                "the first half",
                new byte[Cqe.SIZE],
                Flyweights.bytes(padded.succeeds(RawWqe.nop()).buffer(), 0, Cqe.SIZE));
        Extent operand = region.at(0, 4).holding(new byte[] {1, 2, 3, 4});
        rig.looped(context -> context.atomicMode(AtomicMode.UP_TO_8B))
                .succeeds(new RawWqe(WqeOpcode.ATOMIC_MASKED_FA)
                        .with(control -> control.opmod(MaskedAtomicSize.BYTES_4))
                        .remote(operand)
                        .add(new byte[RawWqe.UNIT])
                        .data(region.at(8, 4)));
        region.at(8, 4).receives(new byte[] {4, 3, 2, 1});
    }

    @Holds(
            number = 4,
            once = true,
            says = "A refused READ is traced, a UC message with no start is dropped for its PSN"
                    + " alone, and a receive that is posted in error wakes its queue.",
            evidence = Chosen.EVIDENCE)
    static void refusals(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        WirePeer peer = rig.peer();
        peer.send(peer.request(BthOperation.READ_REQUEST, rig.region().at(-1, 8), new byte[0]));
        same("the fault", KeyFault.BOUNDS, device.takeOne(KeyRefused.class).fault());
        WirePeer unreliable = rig.peer(context -> context.st(ServiceType.UC));
        Packet last = unreliable.packet(BthOperation.SEND_LAST, unreliable.psn + 1, new byte[4]);
        Chosen.refuses(device, unreliable, last, PacketRefused.Reason.OUT_OF_SEQUENCE, last.psn, unreliable.psn);
        peer.qp.rq.post(List.of());
        peer.qp.receiveFails(0, CqeSyndrome.WR_FLUSH_ERR);
    }

    @Holds(
            number = 5,
            once = true,
            cold = true,
            says = "A QP that ends sends the ACK that it owes, and forgets a doorbell that it "
                    + "has not yet acted on.",
            evidence = Chosen.EVIDENCE)
    static void ending(Rig cold, Choices any) {
        Rig rig = Observed.rig(
                any, AdapterConfig.defaults().withAwkward(Set.of(AwkwardMode.COALESCED_ACKS, AwkwardMode.LATE_FETCH)));
        WirePeer peer = rig.peer();
        peer.inject(peer.request(BthOperation.WRITE_ONLY, new byte[0]));
        Observed.of(rig).hold(() -> peer.qp.sq.run(Chosen.empty()));
        peer.qp.destroy();
        peer.expectAnswer(AethSyndrome.ACK, peer.psn - 1);
    }
}
