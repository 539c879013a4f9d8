package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.fabric.Fault;
import org.hcaemu.host.WaitTimeoutException;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.host.verbs.CompletionException;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.SendRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A wait that runs out, and a completion that fails, say why. No rule is needed for that. */
class DiagnosisTest {
    private final VerbsRig rig = new VerbsRig();

    @AfterEach
    void close() {
        rig.testbed.close();
    }

    private SendRequest write(VerbsRig.Pair pair) {
        return pair.a().write(rig.b.region().remote(), 0).from(rig.a.region(), 0, 8);
    }

    private VerbsRig.Pair connect(QpOptions onA) {
        return rig.connect(onA, rig.b.options(QpType.RC), new ConnectionOptions());
    }

    private static void assertStall(CompletionQueue cq, String... words) {
        assertThatThrownBy(() -> cq.await(Duration.ofMillis(100)))
                .isInstanceOf(WaitTimeoutException.class)
                .hasMessageContainingAll(words);
    }

    private static void assertFailure(CompletionQueue cq, String... words) {
        assertThatThrownBy(() -> cq.await().check())
                .isInstanceOf(CompletionException.class)
                .hasMessageContainingAll(words);
    }

    @Test
    void nothingOutstanding() {
        assertStall(rig.a.cq(), "no QP completes there");
        VerbsRig.Pair pair = rig.connect();
        assertStall(rig.a.cq(), "QP 0x100 has nothing outstanding and CQ 0x400 has never been written");
        write(pair).post();
        rig.a.cq().await();
        assertStall(rig.a.cq(), "the one completion of CQ 0x400 has been polled");
    }

    @Test
    void aMissingReceiveIsNamedAtBothEndsUntilItIsOvercome() {
        VerbsRig.Pair pair = connect(rig.a.options(QpType.RC).sqSigAll(false));
        pair.a().send().inline(new byte[3]).signalled().post();
        assertStall(rig.a.cq(), "its peer, QP 0x1100 of b, refused", "no receive WQE is posted");
        assertStall(rig.b.cq(), "QP 0x1100 refused", "no receive WQE is posted");
        pair.b().receive().into(rig.b.region(), 0, 8).enqueue();
        assertStall(rig.b.cq(), "receives that its doorbell record does not count");
        pair.b().receive().post();
        rig.a.cq().await().check();
        write(pair).post();
        write(pair).post();
        assertStall(rig.a.cq(), "2 WQEs outstanding, and all are unsignalled");
    }

    @Test
    void aMissingDoorbellIsNamedAtBothEnds() {
        VerbsRig.Pair pair = rig.connect();
        pair.b().receive().post();
        pair.a().send().enqueue();
        assertStall(rig.a.cq(), "no doorbell was rung");
        assertStall(rig.b.cq(), "1 receive posted", "QP 0x100 of a", "no doorbell was rung");
    }

    @Test
    void aDoorbellOfOnesOwnMakingIsNotMissing() {
        VerbsRig.Pair pair = connect(rig.a.options(QpType.RC).sqSigAll(false));
        write(pair).enqueue();
        SqProducer ring = pair.a().sendRing();
        UnsafeBuffer doorbell = new UnsafeBuffer(new byte[Long.BYTES]);
        ring.ring().read(0, doorbell, 0, Long.BYTES);
        ring.storeRecord();
        ring.ringDoorbell(doorbell);
        assertStall(rig.a.cq(), "it is unsignalled");
    }

    @Test
    void aPlainWriteCompletesNoReceive() {
        VerbsRig.Pair pair = rig.connect();
        pair.b().receive().post();
        write(pair).post();
        assertStall(rig.b.cq(), "take no receive");
    }

    @Test
    void theWrongCq() {
        CompletionQueue sends = rig.a.device().createCq(4);
        write(connect(new QpOptions(QpType.RC, sends).receiveCq(rig.a.cq()))).post();
        assertStall(rig.a.cq(), "the sends of QP 0x100 complete on CQ 0x401", "waits on another CQ, CQ 0x401");
    }

    @Test
    void anOverrunWhetherOrNotItIsIgnored() {
        CompletionQueue strict = rig.a.device().createCq(2);
        CompletionQueue lax = rig.a.device().createCq(new CqOptions(2).ignoreOverrun(true));
        for (CompletionQueue cq : List.of(strict, lax)) {
            VerbsRig.Pair pair = connect(new QpOptions(QpType.RC, cq));
            for (int i = 0; i < 3; i++) {
                write(pair).post();
            }
        }
        strict.await();
        strict.await();
        assertStall(strict, "CQ 0x401 overrun");
        assertStall(lax, "CQ 0x402 was overrun");
    }

    @Test
    void anEventNeedsAnArmedCqAndACompletionOfItsKind() {
        VerbsRig.Pair pair = rig.connect();
        assertThatThrownBy(rig.a.cq()::awaitEvent).hasMessageContaining("is not armed");
        rig.a.cq().armSolicited();
        assertThatThrownBy(rig.a.cq()::awaitEvent).hasMessageContainingAll("is armed", "nothing outstanding");
        write(pair).post();
        assertThatThrownBy(rig.a.cq()::awaitEvent).hasMessageContaining("armed only for those that are solicited");
    }

    @Test
    void aLinkThatLosesEverything() {
        VerbsRig.Pair pair = rig.connect();
        rig.a.host().link().inject(Fault.drop());
        write(pair).post();
        assertStall(rig.a.cq(), "have lost");
        assertFailure(rig.a.cq(), "TRANSPORT_RETRY_EXC_ERR", "have lost 8 frames");
    }

    @Test
    void aPeerThatIsGone() {
        VerbsRig.Pair pair = rig.connect();
        pair.b().close();
        write(pair).post();
        assertFailure(rig.a.cq(), "QP 0x1100 of b", "no such QP");
    }

    @Test
    void aRemoteKeysCheckAndTheFlushAfterIt() {
        VerbsRig.Pair pair = rig.connect();
        pair.b().receive().post();
        pair.a()
                .write(rig.b.region().remote(), VerbsRig.REGION - 4)
                .from(rig.a.region(), 0, 8)
                .post();
        write(pair).post();
        assertFailure(rig.a.cq(), "REMOTE_ACCESS_ERR", "QP 0x1100 of b", "out of bounds: the key covers 65536 bytes");
        assertFailure(rig.a.cq(), "WR_FLUSH_ERR", "QP 0x100 had already failed");
        assertFailure(rig.b.cq(), "remote write of 8 bytes");
    }

    @Test
    void aLocalKeysCheck() {
        rig.connect()
                .a()
                .send()
                .piece(rig.a.region().address(), 8, rig.a.region().lkey() + 1)
                .post();
        assertFailure(rig.a.cq(), "LOCAL_PROT_ERR", "stale variant byte");
    }

    @Test
    void aShortReceiveAtBothEnds() {
        VerbsRig.Pair pair = rig.connect();
        pair.b().receive().into(rig.b.region(), 0, 70).post();
        pair.a().send().from(rig.a.region(), 0, 90).post();
        assertFailure(rig.a.cq(), "at least 90 bytes, and the receive WQE room for 70");
        assertFailure(rig.b.cq(), "at least 90 bytes, and the receive WQE room for 70");
    }
}
