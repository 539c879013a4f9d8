package org.hcaemu.kit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomGenerator;
import net.jqwik.api.Shrinkable;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.kit.bus.ModelDevice;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.ScriptStep;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.testbed.Testbed;

class ArbitrariesProperties {
    @Provide
    Arbitrary<Long> seeds() {
        return Arbitraries.longs();
    }

    @Example
    void everyLayoutIsGeneratedWithZerosInItsReservedBits() {
        for (Structure structure : Layouts.all()) {
            byte[] bytes = LayoutArbitraries.bytesOf(structure)
                    .generator(1)
                    .next(new Random(1))
                    .value();
            BitSet stray = new BitSet();
            IntStream.range(0, bytes.length * Byte.SIZE)
                    .filter(bit -> (bytes[bit / 8] << bit % 8 & 0x80) != 0)
                    .forEach(stray::set);
            structure
                    .flatFields()
                    .forEach(field ->
                            stray.clear(field.bitOffset(), field.bitOffset() + field.bitWidth() * field.count()));
            assertThat(bytes).as(structure.name()).hasSize(structure.size());
            assertThat(stray.isEmpty()).as(structure.name()).isTrue();
        }
    }

    @Example
    void aFieldWithNamedValuesTakesEachAndNoOther() {
        RandomGenerator<CqContext> contexts =
                LayoutArbitraries.of(CqContext::new).generator(100);
        assertThat(contexts.stream(new Random(1))
                        .limit(100)
                        .map(context -> context.value().st())
                        .distinct())
                .containsExactlyInAnyOrder(6, 9, 10);
    }

    @Property(tries = 10, seed = "2")
    void aQpOfTheBundledDriverTakesTheGeneratedBytes(@ForAll("seeds") long seed) {
        try (Testbed testbed = new Testbed()) {
            RdmaDevice device = testbed.addHost("alice").device();
            ProtectionDomain pd = device.allocatePd();
            MemoryRegion memory = pd.allocateRegion(16 << 10);
            CompletionQueue cq = device.createCq(64);
            QueuePair qp = pd.createQp(cq);
            QueuePair peer = pd.createQp(device.createCq(64));
            qp.connect(peer);
            WqeArbitraries.Registered both = new WqeArbitraries.Registered(memory.lkey(), memory.address(), 16 << 10);
            WqeArbitraries wqes = new WqeArbitraries(both, both);
            Random random = new Random(seed);
            for (int id = 0; id < 40; id++) {
                peer.receive().into(memory, 0, 8 << 10).post();
                qp.postWqe(wqes.valid().generator(100).next(random).value().bytes(qp.number(), qp.sendCounter()), id);
                assertThat(cq.await().check().id()).isEqualTo(id);
            }
            WqeArbitraries.GeneratedWqe flawed =
                    wqes.nearlyValid().generator(100).next(random).value();
            qp.postWqe(flawed.bytes(qp.number(), qp.sendCounter()), 0);
            assertThat(RigCq.asError(cq.await().cqe()).syndrome())
                    .isEqualTo(flawed.flaw().syndrome());
        }
    }

    @Property(tries = 10, seed = "1")
    void validWqesCompleteAndFlawedOnesFailAsTheySay(@ForAll("seeds") long seed) {
        Rig rig = new Rig(new ModelDevice(AdapterConfig.defaults()), new Choices(List.of(new ScriptStep(seed))));
        rig.start();
        RigRegion local = rig.region();
        RigRegion remote = rig.region();
        WqeArbitraries wqes = new WqeArbitraries(
                new WqeArbitraries.Registered(local.key, local.address, local.length),
                new WqeArbitraries.Registered(remote.key, remote.address, remote.length));
        Arbitraries.oneOf(wqes.valid(), wqes.nearlyValid()).generator(100).stream(new Random(seed))
                .limit(20)
                .map(Shrinkable::value)
                .forEach(wqe -> {
                    RigQp qp = rig.pair();
                    qp.partner.rq.post(remote.at(0, 8 << 10));
                    qp.sq.post(wqe.bytes(qp.number, 0));
                    qp.sq.ring();
                    Cqe cqe = qp.cq.read();
                    assertThat(cqe.opcode())
                            .as(wqe.toString())
                            .isEqualTo(wqe.flaw() == null ? CqeOpcode.REQ : CqeOpcode.REQ_ERR);
                    if (wqe.flaw() != null) {
                        assertThat(RigCq.asError(cqe).syndrome())
                                .as(wqe.toString())
                                .isEqualTo(wqe.flaw().syndrome());
                    }
                });
    }
}
