package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigSendQueue;
import org.hcaemu.kit.rig.RigSrq;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.kit.rules.Chapter;
import org.hcaemu.kit.rules.CqRules;
import org.hcaemu.kit.rules.Holds;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.SendDoorbell;
import org.hcaemu.prm.wqe.UarPage;
import org.hcaemu.trace.Topic;

@Chapter(id = "MAWK", title = "Awkward modes")
final class ModelAwkwardRules {
    private static final int LATEST_NANOS = 100_000;

    private ModelAwkwardRules() {}

    @Holds(
            number = 1,
            once = true,
            cold = true,
            says = "A WQE is fetched up to 100 microseconds late, or during its doorbell.",
            evidence = Chosen.EVIDENCE)
    static void fetch(Rig cold, Choices any) {
        Rig late = Observed.awkward(any, AwkwardMode.LATE_FETCH);
        RigQp qp = late.looped(Chosen.PLAIN);
        Observed.of(late).hold(() -> qp.sq.run(RawWqe.nop()));
        late.device.pass(0);
        qp.cq.expectEmpty();
        late.device.pass(LATEST_NANOS);
        qp.completes(0);
        for (Rig rig : List.of(
                Observed.awkward(any, AwkwardMode.EARLY_FETCH), Observed.awkward(any, AwkwardMode.SPARSE_NUMBERS))) {
            RigQp other = rig.looped(Chosen.PLAIN);
            Observed.of(rig).hold(() -> other.sq.run(RawWqe.nop()));
            same("whether it has run", other.number == 0x100, other.cq.peek() != null);
        }
    }

    @Holds(
            number = 2,
            once = true,
            cold = true,
            says = "CQEs are held for up to 100 microseconds, 32 CQEs, a command, or a last-WQE event.",
            evidence = Chosen.EVIDENCE)
    static void bursts(Rig cold, Choices any) {
        Rig rig = Observed.awkward(any, AwkwardMode.BURSTY_CQES);
        RigQp qp = rig.looped(Chosen.PLAIN);
        IntConsumer run = count -> {
            Observed.of(rig).hold(() -> CqRules.nops(qp, count));
            rig.device.pass(0);
        };
        run.accept(31);
        qp.cq.expectEmpty();
        run.accept(2);
        IntStream.range(0, 32).forEach(qp::completes);
        qp.cq.expectEmpty();
        rig.device.pass(LATEST_NANOS);
        qp.completes(32);
        run.accept(1);
        Chosen.shows(qp.cq.query(), "producer_counter=34");
        RigSrq srq = RigSrq.rmp(rig, context -> {});
        WirePeer peer = rig.peer(srq::serve);
        srq.rq.post(List.of());
        peer.inject(peer.request(BthOperation.SEND_ONLY, new byte[4]));
        peer.qp.receiveFails(0, CqeSyndrome.LOCAL_LENGTH_ERR);
    }

    @Holds(
            number = 3,
            once = true,
            cold = true,
            says = "An ACK waits up to 4 microseconds, and QPs take turns by the packet.",
            evidence = Chosen.EVIDENCE)
    static void acknowledgements(Rig cold, Choices any) {
        Rig rig = Observed.awkward(any, AwkwardMode.COALESCED_ACKS);
        WirePeer peer = rig.peer();
        peer.inject(peer.request(BthOperation.WRITE_ONLY, new byte[0]));
        peer.expectSilence();
        rig.device.pass(4000);
        peer.expectAnswer(AethSyndrome.ACK, peer.psn - 1);

        Rig mixing = Observed.awkward(any, AwkwardMode.INTERLEAVED_QPS);
        Extent bytes = mixing.region().at(0, 16 * 256);
        List<WirePeer> peers = Stream.of(0, 1000)
                .map(psn ->
                        mixing.peer(context -> context.mtu(PathMtu.BYTES_256).nextSendPsn(psn)))
                .toList();
        Observed.of(mixing).atOnce(() -> peers.forEach(each -> each.qp.sq.run(RawWqe.send(bytes))));
        same(
                "the QPs among the first 16 packets",
                2,
                peers.get(0).take().stream()
                        .limit(16)
                        .map(packet -> packet.psn / 1000)
                        .distinct()
                        .count());
    }

    @Holds(
            number = 4,
            once = true,
            cold = true,
            says = "A BlueFlame copy of the next WQE runs in place of the ring's, if it is trusted.",
            evidence = Chosen.EVIDENCE)
    static void blueFlame(Rig cold, Choices any) {
        cold.start();
        Observed.listening(cold, Topic.DOORBELL);
        for (Rig rig : List.of(Observed.awkward(any, AwkwardMode.TRUST_BLUEFLAME), cold)) {
            RigQp qp = rig.looped(Chosen.PLAIN);
            qp.succeeds(RawWqe.nop());
            for (int posted = 1; posted <= 2; posted++) {
                IntStream.range(0, posted).forEach(i -> qp.sq.post(RawWqe.nop().signalled(false)));
                qp.sq.writeRecord();
                rig.doorbell(rig.uar, UarPage.BLUEFLAME_OFFSET, RawWqe.nop().bytes(qp.sq.producer - 1, qp.number));
                same("whether the copy has run", rig != cold && posted == 1, qp.cq.read() != null);
            }
        }
    }

    @Holds(
            number = 5,
            once = true,
            cold = true,
            says = "Each trusted BlueFlame copy sends its own payload.",
            evidence = Chosen.EVIDENCE)
    static void blueFlamePayload(Rig cold, Choices any) {
        Rig rig = Observed.awkward(any, AwkwardMode.TRUST_BLUEFLAME);
        WirePeer peer = rig.peer();
        for (int length = 1; length < 3; length++) {
            byte[] bytes = any.bytes(length);
            peer.qp.sq.post(Chosen.empty().inline(bytes));
            peer.qp.sq.ring(RigSendQueue.Style.BLUEFLAME);
            same("the payload", bytes, WirePeer.payload(peer.takeNew(1).get(0)));
        }
    }

    @Holds(
            number = 6,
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

    @Holds(
            number = 7,
            once = true,
            cold = true,
            says = "A doorbell that is padded with zeros is no BlueFlame copy, whatever lies past the WQE's end.",
            evidence = Chosen.EVIDENCE)
    static void paddedDoorbell(Rig cold, Choices any) {
        Rig rig = Observed.awkward(any, AwkwardMode.TRUST_BLUEFLAME);
        RigQp qp = rig.looped(Chosen.PLAIN);
        qp.sq.post(RawWqe.nop());
        qp.sq.writeRecord();
        rig.doorbell(rig.uar, UarPage.BLUEFLAME_OFFSET + ControlSegment.SIZE, new byte[] {1, 1, 1, 1});
        byte[] doorbell = Arrays.copyOf(RawWqe.nop().bytes(0, qp.number), SendDoorbell.SIZE);
        rig.doorbell(rig.uar, UarPage.BLUEFLAME_OFFSET, Arrays.copyOf(doorbell, ControlSegment.SIZE));
        same("whether the ring's signalled WQE has run", true, qp.cq.read() != null);
    }
}
