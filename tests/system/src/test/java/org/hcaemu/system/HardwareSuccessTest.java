package org.hcaemu.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.kit.bus.ModelDevice;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCommand;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigEthernet;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSendQueue;
import org.hcaemu.kit.rig.ScriptStep;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.command.CreateUctxIn;
import org.hcaemu.prm.command.CreateUctxOut;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.CreateQpOut;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.EthernetSegment;
import org.junit.jupiter.api.Test;

/** A real card's WQE and commands run on the adapter, whose answers differ from the card's only as listed here. */
class HardwareSuccessTest {
    private static final Map<String, String> CQE_DIFFERENCES = Map.of(
            "qpn", "each device numbers its queues",
            "timestamp", "each device has its clock",
            "signature", "it covers those two");

    private static final Map<String, String> OUTPUT_DIFFERENCES = Map.of("qpn", "each device numbers its queues");

    private final Rig rig = new Rig(new ModelDevice(AdapterConfig.defaults()), new Choices(List.of(new ScriptStep(1))));

    @Test
    void aSendGetsTheCardsSuccessCqe() {
        List<byte[]> real = Reported.bytes("success");
        rig.start();
        RigCq cq = rig.cq();
        RigSendQueue sq = new RigEthernet(rig).sq(cq, context -> context.minWqeInlineMode(InlineMode.NONE));
        byte[] wqe = Arrays.copyOf(real.get(0), RawWqe.BLOCK);
        Flyweights.over(wqe, new ControlSegment()).qpn(sq.number);
        RigRegion region = rig.region();
        new DataSegment()
                .wrap(new UnsafeBuffer(wqe), ControlSegment.SIZE + EthernetSegment.SIZE)
                .lkey(region.key)
                .addr(region.address);
        sq.post(wqe);
        sq.ring();

        Cqe ours = cq.next(CqeOpcode.REQ);
        Cqe card = Flyweights.over(real.get(1), new Cqe());
        assertThat(ours.xor()).as("the XOR of entry 0").isEqualTo(card.xor());
        assertThat(ours.qpn()).isEqualTo(sq.number);
        assertThat(ours.timestamp()).isPositive();
        assertSameBut(CQE_DIFFERENCES, ours, card);
    }

    @Test
    void createQpAnswersAsTheCardDidWhileThereAreQpsAndWhenTheyHaveRunOut() {
        List<byte[]> exhausted = Reported.bytes("create-qp-exhausted");
        rig.firmware.setCapabilities(CapabilityType.GENERAL, rig.general.logMaxQp(1));
        rig.start();
        byte[] input = exhausted.get(0);
        CreateQpIn in = Flyweights.over(input, new CreateQpIn())
                .uid(rig.firmware
                        .run(new CreateUctxIn().allocate(), new CreateUctxOut())
                        .uid());
        int cqn = rig.cq().number;
        in.qpc().pd(rig.pd).uarPage(rig.uar).cqnSnd(cqn).cqnRcv(cqn);

        CreateQpOut first = run(input);
        assertThat(run(input).qpn()).as("numbers come in turn").isEqualTo(first.qpn() + 1);
        assertSameBut(
                OUTPUT_DIFFERENCES,
                first,
                Flyweights.over(Reported.bytes("create-qp-ok").get(0), new CreateQpOut()));
        assertThat(Flyweights.bytes(run(input))).isEqualTo(exhausted.get(1));
    }

    /** The card gave the number 0x40121, with room for 0x40000 QPs. */
    @Test
    void aQpsNumberMayExceedTheCountOfQps() {
        Rig awkward =
                new Rig(new ModelDevice(AdapterConfig.defaults().withAwkward(Set.of(AwkwardMode.NEAR_WRAP))), rig.any);
        awkward.start();
        int cards = Flyweights.over(Reported.bytes("create-qp-ok").get(0), new CreateQpOut())
                .qpn();

        assertThat(List.of(cards, awkward.qp(context -> {}).number)).allMatch(qpn -> qpn > 1 << rig.general.logMaxQp());
    }

    private CreateQpOut run(byte[] input) {
        RigCommand command = rig.firmware.prepare(0, input, CreateQpOut.SIZE).write();
        rig.firmware.ring(1);
        return Flyweights.over(
                command.await().getCommandOutputInlineData(new byte[CreateQpOut.SIZE]), new CreateQpOut());
    }

    private static void assertSameBut(Map<String, String> differences, Flyweight<?> ours, Flyweight<?> card) {
        differences.keySet().forEach(field -> Flyweights.set(ours, field, Flyweights.get(card, field)));
        assertThat(Flyweights.bytes(ours)).isEqualTo(Flyweights.bytes(card));
    }
}
