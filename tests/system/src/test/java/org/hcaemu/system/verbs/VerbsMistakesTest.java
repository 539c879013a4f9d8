package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.agrona.concurrent.UnsafeBuffer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.host.verbs.FastRegion;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.GidEntry;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.MemoryWindow;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.ReceiveRequest;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.HostOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What users get wrong is refused by name, and changes nothing. */
class VerbsMistakesTest {
    private final VerbsRig rig = new VerbsRig();
    private final VerbsRig.Pair pair = rig.connect();

    @AfterEach
    void nothingIsLeftOrMisused() {
        rig.close();
    }

    @Test
    void aRegionOfAnotherDeviceIsRefused() {
        MemoryRegion foreign = rig.b.region();
        FastRegion fast = rig.b.pd().createFastRegion(1);
        MemoryWindow own = rig.a.pd().createWindow(MemoryWindow.Type.ONE);
        MemoryWindow window = rig.b.pd().createWindow(MemoryWindow.Type.ONE);

        String cause = "belongs to another device";
        assertBadArgument(() -> pair.a().send().from(foreign, 0, 8), cause);
        assertBadArgument(() -> pair.a().read(foreign.remote(), 0).into(foreign, 0, 8), cause);
        assertBadArgument(() -> pair.a().receive().into(foreign, 0, 8), cause);
        assertBadArgument(() -> pair.a().register(fast, rig.a.memory(), 0, 8, Access.ALL), cause);
        assertBadArgument(() -> pair.a().invalidate(fast), cause);
        assertBadArgument(() -> pair.a().bind(own, foreign, 0, 8, Access.ALL), cause);
        assertBadArgument(() -> pair.a().bind(window, rig.a.region(), 0, 8, Access.ALL), cause);
    }

    @Test
    void aReceiveThatOutlivesItsQpWritesNothing() {
        ReceiveRequest receive = pair.a().receive().into(rig.a.region(), 0, 64);
        pair.a().close();
        assertBadState(receive::post, "is closed");
        assertThat(rig.a.device().allocate(8192).get(0, 8192)).containsOnly(0);
    }

    @Test
    void whatIsClosedSaysSo() {
        CompletionQueue cq = rig.a.device().createCq(4);
        cq.close();
        assertBadState(cq::awaitEvent, cq + " is closed");

        Host neverStarted = rig.testbed.addHost("c");
        rig.testbed.close();
        GidEntry entry = new GidEntry(Gid.parse("192.0.2.99"), GidEntry.Version.V2);
        assertBadState(() -> rig.a.device().gids().add(entry), "the device is closed");
        assertBadState(rig.a.device()::awaitAsyncEvent, "is closed");
        assertBadState(pair.a()::endpoint, pair.a() + " is closed");
        assertBadState(neverStarted::device, "the testbed is closed");
        assertBadState(() -> rig.testbed.addHost("d"), "the testbed is closed");
    }

    @Test
    void aConnectionThatIsRefusedLeavesBothEndsAsTheyWere() {
        QueuePair qp = rig.a.pd().createQp(rig.a.cq());
        QueuePair peer = rig.b.pd().createQp(rig.b.cq());
        QueuePair closed = rig.b.pd().createQp(rig.b.cq());
        closed.close();

        assertBadState(() -> qp.connect(closed), "is closed");
        assertBadState(() -> qp.connect(pair.b()), "is in state RTS");
        assertBadArgument(() -> qp.connect(rig.b.pd().createQp(rig.b.options(QpType.UC))), "to one of UC");
        assertBadArgument(() -> qp.connect(peer, new ConnectionOptions().maxRdAtomic(128)), "maxRdAtomic");
        assertBadArgument(() -> qp.connect(peer, new ConnectionOptions().maxDestRdAtomic(128)), "maxDestRdAtomic");
        assertThat(qp.state()).isEqualTo(QpState.RST);
        qp.connect(peer);
    }

    @Test
    void negativeAmountsAreRefused() {
        assertBadArgument(() -> rig.testbed.runFor(Duration.ofNanos(-1)), "negative");
        assertBadArgument(() -> rig.a.cq().await(Duration.ofNanos(-1)), "negative");
        assertBadArgument(() -> new HostOptions().memoryLimit(-1), "not -1 bytes");
        assertThatThrownBy(() -> pair.a().send().inline(new UnsafeBuffer(new byte[8]), 0, -1))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }

    @Test
    void theLongestTimesAreForEver() {
        Duration longest = Duration.ofSeconds(Long.MAX_VALUE);
        rig.testbed.runFor(Duration.ofSeconds(1));
        pair.a().nop().post();
        rig.a.cq().await(longest).check();
        pair.a().nop().post();
        rig.testbed.runFor(longest);
        assertThat(rig.a.cq().poll()).isNotNull();
    }

    @Test
    void whatAHandlerThrowsDuringACommandComesOutOfTheNextWait() {
        CompletionQueue cq = rig.a.cq();
        cq.onEvent(() -> {
            cq.poll();
            throw new AssertionError("mine");
        });
        for (int i = 0; i < 40; i++) {
            cq.arm();
            pair.a().nop().post();
            rig.a.device().allocatePd().close();
            assertThatThrownBy(rig.testbed::runUntilIdle).hasMessage("mine");
        }
        cq.arm();
        pair.a().nop().post();
        rig.a.device().allocatePd();
        assertThatThrownBy(rig.testbed::close).hasMessage("mine");
    }

    @Test
    void aHandlerMayCloseWhatIsBeingClosed() {
        rig.a.cq().onEvent(pair.a()::close);
        rig.a.cq().arm();
        pair.a().nop().post();
        pair.a().close();
        assertThat(rig.a.cq().sendingQps()).isEmpty();
    }

    @Test
    void anOverrunCqIsNotResized() {
        CompletionQueue cq = rig.a.device().createCq(new CqOptions(4).ignoreOverrun(true));
        QueuePair qp = rig.a.pd().createQp(cq);
        qp.connect(qp);
        cq.resize(2);
        for (int i = 0; i < 3; i++) {
            qp.nop().post();
        }
        rig.testbed.runUntilIdle();
        assertBadState(() -> cq.resize(64), "overrun");
        assertThat(cq.query().logCqSize()).isEqualTo(1);
    }

    private static void assertBadArgument(ThrowingCallable call, String cause) {
        assertThatThrownBy(call).isInstanceOf(IllegalArgumentException.class).hasMessageContaining(cause);
    }

    private static void assertBadState(ThrowingCallable call, String cause) {
        assertThatThrownBy(call).isInstanceOf(IllegalStateException.class).hasMessageContaining(cause);
    }
}
