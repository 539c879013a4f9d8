package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.authorization.AuthorizationKeys;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.ReceiveRequest;
import org.hcaemu.host.verbs.SendRequest;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.misuse.Rule;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Natural uses of the Java API either do what they seem to, or are refused with the reason. */
class ApiTrapsTest {
    private final VerbsRig rig = new VerbsRig();
    private final VerbsRig.Pair pair = rig.connect();

    @AfterEach
    void nothingIsLeftOrMisused() {
        rig.close();
    }

    private SendRequest write() {
        return pair.a().write(rig.b.region().remote(), 0).from(rig.a.region(), 0, 8);
    }

    @Test
    void aKeptCompletionKeepsItsValue() {
        rig.allow(Rule.MKEY_VIOLATION);
        write().id(11).post();
        pair.a().write(0, 0).from(rig.a.region(), 0, 8).id(12).post();
        write().id(13).post();
        CompletionQueue cq = rig.a.cq();
        List<WorkCompletion> kept = List.of(cq.await(), cq.await(), cq.poll());
        assertThat(kept).extracting(WorkCompletion::id).containsExactly(11L, 12L, 13L);
        assertThat(kept).extracting(each -> each.cqe().wqeCounter()).containsExactly(0, 1, 2);
        assertThat(kept)
                .extracting(WorkCompletion::status)
                .containsExactly(
                        CompletionStatus.SUCCESS, CompletionStatus.REMOTE_ACCESS_ERR, CompletionStatus.WR_FLUSH_ERR);
    }

    @Test
    void oneCompletionIsFilledFromCqsOfBothEntrySizes() {
        CompletionQueue wide = rig.b.device().createCq(new CqOptions(4).entrySize(128));
        VerbsRig.Pair other =
                rig.connect(rig.a.options(QpType.RC), new QpOptions(QpType.RC, wide), new ConnectionOptions());
        WorkCompletion into = new WorkCompletion();
        assertThat(wide.poll(into)).isFalse();
        assertThat(into.succeeded()).isFalse();

        other.b().receive().into(rig.b.region(), 0, 512).id(5).post();
        other.a().send().from(rig.a.region(), 0, 300).id(6).post();
        assertThat(wide.await(into)).isSameAs(into);
        WorkCompletion received = into.copy();
        assertThat(rig.a.cq().await(into).check().id()).isEqualTo(6);
        assertThat(into.qpNumber()).isEqualTo(other.a().number());
        assertThat(List.of(received.id(), received.length())).containsExactly(5L, 300L);
    }

    @Test
    void aRequestThatHasEndedCannotPostTheNext() {
        SendRequest first = write();
        first.post();
        SendRequest second = write();
        assertThatIllegalStateException().isThrownBy(first::post).withMessageContaining("already posted");
        second.post();

        ReceiveRequest receive = pair.b().receive();
        receive.post();
        pair.b().receive();
        assertThatIllegalStateException().isThrownBy(receive::post).withMessageContaining("already posted");
    }

    @Test
    void aWaitNamesTheInjectedFaultBehindIt() {
        rig.a.host().adapter().faults().failWqe(pair.a().number(), 1, CqeSyndrome.LOCAL_LENGTH_ERR);
        write().post();
        assertThat(rig.a.cq().await().cause()).contains("met the injected fault 'WQE 1 of QP 0x100");
    }

    @Test
    void aSecondRequestIsRefusedUntilTheFirstHasEnded() {
        SendRequest first = write().id(1);
        assertThatIllegalStateException()
                .isThrownBy(() -> pair.a().send())
                .withMessageContaining("the RDMA_WRITE on QP 0x100 has been started and not posted");
        first.post();
        assertThat(rig.a.cq().await().kind()).isEqualTo(WorkCompletion.Kind.RDMA_WRITE);

        ReceiveRequest receive = pair.b().receive();
        assertThatIllegalStateException()
                .isThrownBy(() -> pair.b().receive())
                .withMessageContaining("a receive of QP 0x1100");
        pair.b().discardUnposted();
        pair.b().receive().post();
        assertThatIllegalStateException().isThrownBy(receive::post).withMessageContaining("given up");
    }

    @Test
    void aRefusedPostCanBeRepeatedOrGivenUpButNeverSendsItsSuccessor() {
        while (pair.a().sendRoom() > 0) {
            write().post();
        }
        SendRequest repeated = write().id(7);
        assertThatThrownBy(repeated::post).isInstanceOf(ExhaustedException.class);
        rig.a.cq().await();
        repeated.post();

        SendRequest givenUp = write().id(8);
        assertThatThrownBy(givenUp::post).isInstanceOf(ExhaustedException.class);
        rig.a.cq().await();
        SendRequest successor = write().id(9);
        assertThatIllegalStateException().isThrownBy(givenUp::post).withMessageContaining("given up");
        successor.post();
    }

    @Test
    void dataGoesOnlyTheWayThatItsVerbMovesIt() {
        QueuePair qp = pair.a();
        assertThatIllegalStateException()
                .isThrownBy(() -> qp.read(rig.b.region().remote(), 0).from(rig.a.region(), 0, 8))
                .withMessageContainingAll("RDMA_READ", "into()");
        assertThatIllegalStateException()
                .isThrownBy(() -> qp.fetchAndAdd(rig.b.region().remote(), 0, 1).from(rig.a.region(), 0, 8));
        assertThatIllegalStateException()
                .isThrownBy(() -> qp.write(rig.b.region().remote(), 0).into(rig.a.region(), 0, 8))
                .withMessageContainingAll("RDMA_WRITE", "from()");
        assertThatIllegalStateException().isThrownBy(() -> qp.send().into(rig.a.region(), 0, 8));
        assertThatIllegalStateException().isThrownBy(() -> qp.nop().inline(new byte[4]));
    }

    @Test
    void aLoopAroundAPollEndsUnlessItLetsTheAdaptersRun() {
        write().post();
        for (Runnable poll :
                List.<Runnable>of(rig.a.cq()::poll, rig.a.cq()::pollEvent, rig.a.device()::pollAsyncEvent)) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> {
                        for (int i = 0; i < 2_000_000; i++) {
                            poll.run();
                        }
                    })
                    .withMessageContainingAll("await()", "runUntilIdle()");
        }
        for (int i = 0; i < 2_000_000; i++) {
            assertThat(rig.b.cq().poll() == null).isTrue();
            if (i % 500_000 == 0) {
                rig.testbed.runUntilIdle();
            }
        }
    }

    @Test
    void theRulesCannotStartAfterADriver() {
        assertThatIllegalStateException().isThrownBy(rig.testbed::checkMisuse).withMessageContaining("before device()");
    }

    @Test
    void twoTestbedsHaveKeyFilesOfTheirOwnWhichGoWithThem() {
        Path theirs;
        try (Testbed other = new Testbed()) {
            RdmaDevice twin = other.addHost("a").device();
            AuthorizationKeys ours = new AuthorizationKeys(rig.a.device());
            AuthorizationKeys keys = new AuthorizationKeys(twin);
            for (int key = 0; key < 4; key++) {
                ours.scalableTag(key);
                keys.scalableTag(4 + key);
            }
            theirs = keys.keyFile();
            assertThat(theirs).exists().isNotEqualTo(ours.keyFile()).isEqualTo(new AuthorizationKeys(twin).keyFile());
        }
        assertThat(theirs).doesNotExist();
    }
}
