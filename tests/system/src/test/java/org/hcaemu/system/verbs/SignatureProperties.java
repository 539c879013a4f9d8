package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.hcaemu.fabric.Fault;
import org.hcaemu.host.verbs.BlockFormat;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.IndirectRegion;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.SignatureError;
import org.hcaemu.host.verbs.SignatureOptions;
import org.hcaemu.host.verbs.SignatureRegion;
import org.hcaemu.kit.rig.RigBlocks;
import org.hcaemu.trace.SignatureFailed;
import org.hcaemu.trace.Topic;

/** Signature keys between two hosts, against fields that the kit computes bit by bit. */
class SignatureProperties {
    private static final int[] SIZES = {512, 4096};

    /** Packets of 256 bytes end within blocks, and an odd first piece makes them end within fields. */
    @Property(tries = 60, seed = "16")
    void underLossEachBlockIsConvertedOnceAndOnlyACorruptedOneIsReported(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        try (VerbsRig rig = VerbsRig.awkward(seed)) {
            VerbsRig.Pair qps = rig.connect(new ConnectionOptions().mtu(256));
            rig.a.host().link().inject(Fault.drop().withProbability(0.03));
            byte[] data = VerbsRig.noise(seed, 8192);
            RigBlocks source = any(random);
            RigBlocks wire = any(random);
            RigBlocks target = any(random);
            byte[] stored = source.protect(data);
            int corrupted = random.nextBoolean() ? -1 : random.nextInt(data.length / source.size());
            if (corrupted >= 0) {
                stored[corrupted * source.stride() + 3] ^= 1;
                data[corrupted * source.size() + 3] ^= 1;
            }
            rig.a.memory().put(0, stored);
            byte[] expected = target.protect(data);
            SignatureRegion from = configure(rig.a, qps.a(), stored.length, source, wire);
            SignatureRegion to = configure(rig.b, qps.b(), expected.length, target, wire);

            List<SignatureFailed> failures = rig.record(Topic.FAULT, SignatureFailed.class);
            move(rig, qps, from, to, random);

            assertThat(rig.b.memory().get(0, expected.length)).isEqualTo(expected);
            assertThat(to.check()).isNull();
            SignatureError error = from.check();
            assertThat(error == null ? -1 : error.block())
                    .as("%s to %s, after %s", source, wire, failures)
                    .isEqualTo(corrupted);
        }
    }

    private static void move(
            VerbsRig rig, VerbsRig.Pair qps, SignatureRegion from, SignatureRegion to, SplittableRandom random) {
        int length = (int) from.length();
        switch (random.nextInt(3)) {
            case 0 -> {
                qps.a().write(to.remote(), 0).from(from, 0, length).post();
                rig.a.cq().await().check();
            }
            case 1 -> {
                qps.b().read(from.remote(), 0).into(to, 0, length).post();
                rig.b.cq().await().check();
            }
            default -> {
                // The receiver's key gets its bytes in two messages, the second of which starts anywhere.
                int cut = random.nextInt(1, length);
                for (int[] part : new int[][] {{0, cut}, {cut, length - cut}}) {
                    qps.b().receive().into(to, part[0], part[1]).post();
                    qps.a().send().from(from, part[0], part[1]).post();
                    rig.a.cq().await().check();
                    rig.b.cq().await().check();
                }
            }
        }
        rig.testbed.runFor(Duration.ofMillis(1));
        assertThat(rig.a.cq().poll()).isNull();
        assertThat(rig.b.cq().poll()).isNull();
    }

    private static RigBlocks any(SplittableRandom random) {
        RigBlocks.Sum sum = RigBlocks.Sum.values()[random.nextInt(1, RigBlocks.Sum.values().length)];
        return new RigBlocks(
                sum, SIZES[random.nextInt(2)], random.nextBoolean(), random.nextInt(3), random.nextInt(-3, 1));
    }

    private static BlockFormat formatOf(RigBlocks blocks) {
        BlockFormat.Type type =
                switch (blocks.sum()) {
                    case T10_CRC -> BlockFormat.Type.T10DIF;
                    case IP_CHECKSUM -> BlockFormat.Type.T10DIF_IP;
                    default -> BlockFormat.Type.valueOf(blocks.sum().name());
                };
        BlockFormat format = new BlockFormat(type, blocks.size()).onesSeed(blocks.ones());
        return blocks.isDif() ? format.appTag(blocks.appTag()).refTag(blocks.refTag()) : format;
    }

    /** Nothing is copied, so that a corrupted block gets a good field on the wire. */
    private static SignatureRegion configure(
            VerbsRig.Side side, QueuePair qp, int bytes, RigBlocks memory, RigBlocks wire) {
        SignatureOptions options =
                new SignatureOptions().memory(formatOf(memory)).wire(formatOf(wire));
        if (memory.size() == wire.size() && (memory.sum() == wire.sum() || (memory.isDif() && wire.isDif()))) {
            options.copy(0);
        }
        SignatureRegion region = side.pd().createSignatureRegion();
        qp.configure(region, new IndirectRegion.Part(side.region(), 0, bytes), options)
                .post();
        side.cq().await().check();
        return region;
    }
}
