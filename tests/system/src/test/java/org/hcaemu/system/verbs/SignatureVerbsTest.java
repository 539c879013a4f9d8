package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.BlockFormat;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.IndirectRegion;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.SharedReceiveQueue;
import org.hcaemu.host.verbs.SignatureError;
import org.hcaemu.host.verbs.SignatureOptions;
import org.hcaemu.host.verbs.SignatureRegion;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.trace.KeyRefused;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.misuse.Rule;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the kit's rules leave open about signature keys, and the driver's part in them. */
class SignatureVerbsTest {
    private static final BlockFormat DIF =
            new BlockFormat(BlockFormat.Type.T10DIF, 512).appTag(0x5678).refTag(9);

    private final VerbsRig rig = new VerbsRig();
    private final SignatureRegion onA = rig.a.pd().createSignatureRegion();
    private final SignatureRegion onB = rig.b.pd().createSignatureRegion();

    @AfterEach
    void close() {
        rig.close();
    }

    private static void configure(
            VerbsRig.Side side, QueuePair qp, SignatureRegion key, int bytes, SignatureOptions options) {
        qp.configure(key, new IndirectRegion.Part(side.region(), 0, bytes), options)
                .post();
        side.cq().await().check();
    }

    /** After a header of 492 bytes, the third field lies across two packets, between which the other QP sends. */
    @Test
    void aFieldThatTwoPacketsBringIsCheckedThoughAnotherMessageComesBetween() {
        int header = 492;
        int length = 4 * 520;
        int field = 2 * 520 + 512;
        rig.a.host().link().rate(10_000_000_000L);
        List<VerbsRig.Pair> pairs = Stream.generate(() -> rig.connect(
                        rig.a.options(QpType.RC),
                        rig.b.options(QpType.RC).maxRecvSge(2),
                        new ConnectionOptions().mtu(1024)))
                .limit(2)
                .toList();
        BlockFormat plain = new BlockFormat(BlockFormat.Type.T10DIF, 512);
        SignatureOptions options = new SignatureOptions().memory(plain).wire(plain);
        configure(rig.b, pairs.get(0).b(), onB, 2 * length, options.check(SignatureOptions.GUARD));
        rig.a.memory().put(header + field, HexFormat.of().parseHex("55001234"));
        for (int i = 0; i < 2; i++) {
            pairs.get(i)
                    .b()
                    .receive()
                    .into(rig.b.region(), 8192, header)
                    .into(onB, i * length, length)
                    .post();
            pairs.get(i)
                    .a()
                    .send()
                    .from(rig.a.region(), i * 4096, header + length)
                    .post();
        }
        rig.b.cq().await().check();
        rig.b.cq().await().check();
        assertThat(onB.check()).isNotNull();
        assertThat(rig.b.memory().get(field, 8)).asHexString().isEqualTo("5500123400000000");
    }

    @Test
    void fieldsCanLieApartFromTheirBlocks() {
        VerbsRig.Pair qps = rig.connect();
        rig.a.memory().put(0, HexFormat.of().parseHex("a5".repeat(1024)));
        IndirectRegion.Part fields = new IndirectRegion.Part(rig.b.region(), 5000, 16);
        configure(rig.b, qps.b(), onB, 1024, new SignatureOptions().memory(DIF).fieldsIn(fields));

        qps.a().write(onB.remote(), 0).from(rig.a.region(), 0, 1024).post();
        rig.a.cq().await().check();

        assertThat(rig.b.memory().get(0, 1024)).isEqualTo(rig.a.memory().get(0, 1024));
        assertThat(rig.b.memory().get(5000, 16)).asHexString().isEqualTo("9EC6567800000009" + "9EC656780000000A");
    }

    @Test
    void aPeersBadBlockIsReportedOnTheReceiveCqAlsoThroughAnSrq() {
        CompletionQueue receives = rig.b.device().createCq(16);
        SharedReceiveQueue srq = rig.b.pd().createSrq(4, 1);
        VerbsRig.Pair qps = rig.connect(
                rig.a.options(QpType.RC),
                rig.b.options(QpType.RC).receiveCq(receives).srq(srq),
                new ConnectionOptions());
        rig.a.memory().put(0, HexFormat.of().parseHex("00".repeat(512) + "0000" + "5678" + "00000008"));
        SignatureError misplaced = new SignatureError(SignatureError.Part.REF_TAG, true, 0, 8, 9);

        configure(rig.b, qps.b(), onB, 512, new SignatureOptions().wire(DIF));
        qps.a().write(onB.remote(), 0).from(rig.a.region(), 0, 520).post();
        rig.a.cq().await().check();
        assertThat(rig.b.cq().poll()).isNull();
        assertThat(onB.check()).isNull();
        assertThat(receives.poll()).isNull();
        assertThat(onB.check()).isEqualTo(misplaced);

        configure(rig.b, qps.b(), onB, 512, new SignatureOptions().wire(DIF));
        srq.receive().into(onB, 0, 520).post();
        qps.a().send().from(rig.a.region(), 0, 520).post();
        assertThat(receives.await().check().length()).isEqualTo(520);
        assertThat(onB.check()).isEqualTo(misplaced);
    }

    @Test
    void aResetThatDropsAnErrorsCqeLeavesTheKeyUsable() {
        VerbsRig.Pair qps = rig.connect();
        for (int round = 0; round < 2; round++) {
            configure(rig.a, qps.a(), onA, 520, new SignatureOptions().memory(DIF));
            qps.a().write(rig.b.region().remote(), 0).from(onA, 0, 512).post();
            rig.testbed.runUntilIdle();
            qps.a().toReset();
            assertThat(onA.check()).isEqualTo(new SignatureError(SignatureError.Part.APP_TAG, false, 0, 0, 0x5678));
            qps = rig.connect();
        }
    }

    @Test
    void anAnswerThatIsNotFencedEscapesThePipelining() {
        VerbsRig.Pair qps = rig.connect(
                rig.a.options(QpType.RC).signaturePipelining(true), rig.b.options(QpType.RC), new ConnectionOptions());
        configure(rig.a, qps.a(), onA, 520, new SignatureOptions().memory(DIF));
        qps.b().receive().into(rig.b.region(), 1000, 8).post();
        qps.a().write(rig.b.region().remote(), 0).from(onA, 0, 512).enqueue();
        qps.a().send().inline(new byte[4]).id(1).post();

        assertThat(rig.b.cq().await().check().length()).isEqualTo(4);
        rig.testbed.runUntilIdle();
        assertThat(qps.a().state()).isEqualTo(QpState.SQD);
        assertThat(qps.a().cancel(1)).isZero();
    }

    @Test
    void aLengthThatCountsMemorysFieldsIsOutOfBoundsAndNoByteOrder() {
        rig.allow(Rule.MKEY_VIOLATION);
        List<KeyRefused> refusals = rig.record(Topic.FAULT, KeyRefused.class);
        VerbsRig.Pair qps = rig.connect();
        configure(rig.a, qps.a(), onA, 520, new SignatureOptions().memory(DIF));
        qps.a().write(rig.b.region().remote(), 0).from(onA, 0, 520).post();

        assertThat(rig.a.cq().await().status()).isEqualTo(CompletionStatus.LOCAL_PROT_ERR);
        assertThat(refusals.get(0).explanation()).contains("counts the bytes on the wire");
    }

    @Test
    void anAtomicIsRefused() {
        rig.allow(Rule.MKEY_VIOLATION);
        VerbsRig.Pair qps = rig.connect();
        configure(rig.b, qps.b(), onB, 512, new SignatureOptions().wire(DIF).access(Access.ALL));
        qps.a().fetchAndAdd(onB.remote(), 0, 1).into(rig.a.region(), 0, 8).post();

        assertThat(rig.a.cq().await().status()).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERR);
    }

    @Test
    void aRefusedConfigurationPostsNothing() {
        QueuePair qp = rig.connect(
                        rig.a.options(QpType.RC).sendDepth(4), rig.b.options(QpType.RC), new ConnectionOptions())
                .a();
        IndirectRegion.Part block = new IndirectRegion.Part(rig.a.region(), 0, 512);

        assertThatThrownBy(() -> qp.configure(onA, block, new SignatureOptions().memory(DIF)))
                .hasMessage("512 bytes of memory are no whole number of blocks of 520");
        assertThatThrownBy(() -> qp.configure(
                        onA, block, new SignatureOptions().wire(DIF).copy(0)))
                .hasMessageContaining("a copy mask needs");
        assertThatThrownBy(() -> qp.configure(onA, block, new SignatureOptions().wire(DIF)))
                .isInstanceOf(ExhaustedException.class);
        assertThat(qp.sendRoom()).isEqualTo(4);
        qp.nop().post();
        rig.a.cq().await().check();
    }
}
