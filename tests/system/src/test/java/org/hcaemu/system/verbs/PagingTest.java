package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.AddressHandle;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.DcTarget;
import org.hcaemu.host.verbs.DcTargetOptions;
import org.hcaemu.host.verbs.IndirectRegion;
import org.hcaemu.host.verbs.PagedRegion;
import org.hcaemu.host.verbs.Paging;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.host.verbs.SendRequest;
import org.hcaemu.host.verbs.SharedReceiveQueue;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.host.verbs.XrcDomain;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.trace.CqeWritten;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.misuse.Rule;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PagingTest {
    private static final int PAGE = 4096;
    private static final int LENGTH = 8 * PAGE;
    private static final byte[] DATA = VerbsRig.noise(1, LENGTH);

    @AutoClose
    private final VerbsRig rig = new VerbsRig();

    private final HostBuffer near = rig.a.device().allocate(LENGTH).put(0, DATA);
    private final HostBuffer far = rig.b.device().allocate(LENGTH);
    private final PagedRegion source = rig.a.pd().registerPaged(near, Access.ALL);
    private final PagedRegion sink = rig.b.pd().registerPaged(far, Access.ALL);
    private final Paging here = rig.a.device().paging();
    private final Paging there = rig.b.device().paging();

    private void write(QueuePair qp, RemoteRegion to) {
        qp.write(to, 0).from(source, 0, LENGTH).post();
    }

    @Test
    void aKeyThatIsClosedDuringItsFaultFailsTheWqe() {
        rig.allow(Rule.MKEY_VIOLATION);
        write(rig.connect().a(), sink.remote());
        source.close();
        assertThat(rig.a.cq().await().status()).isEqualTo(CompletionStatus.LOCAL_PROT_ERR);
    }

    @Test
    void pagesComeWithTheirFirstUseAndMoveWhenEvicted() {
        QueuePair qp = rig.connect().a();
        assertThat(source.presentPages(near, 0, LENGTH)).isZero();
        for (int i = 0; i < 2; i++) {
            write(qp, sink.remote());
            rig.a.cq().await().check();
        }
        assertThat(List.of(here.faults(), there.faults(), source.presentPages(near, 0, LENGTH)))
                .containsExactly(1L, 1L, 8L);

        long frame = far.deviceAddress(PAGE);
        there.evict(far, PAGE + 1, PAGE);
        assertThat(sink.presentPages(far, 0, LENGTH)).isEqualTo(6);
        assertThat(far.deviceAddress(PAGE)).isNotEqualTo(frame);
        assertThat(far.get(0, LENGTH)).isEqualTo(DATA);
    }

    @Test
    void aPrefetchForReadingSparesOnlyTheFaultsOfReads() {
        QueuePair qp = rig.connect().a();
        source.prefetch(near, 0, LENGTH, false);
        sink.prefetch(far, 0, LENGTH, false);
        write(qp, sink.remote());
        rig.a.cq().await().check();
        assertThat(List.of(here.faults(), there.faults())).containsExactly(0L, 1L);
    }

    @Test
    void onlyTheFaultingQueueStopsAndAStallSaysWhy() {
        QueuePair stopped = rig.connect().a();
        here.holdFaults();
        stopped.write(sink.remote(), 0).from(source, 0, LENGTH).id(1).post();
        rig.connect()
                .a()
                .write(rig.b.region().remote(), 0)
                .from(rig.a.region(), 0, 8)
                .id(2)
                .post();
        assertThat(rig.a.cq().await().check().id()).isEqualTo(2);
        assertThatThrownBy(() -> rig.a.cq().await(Duration.ofMillis(1)))
                .hasMessageContaining("waits for page fault 0x1: a local read");
        here.releaseFaults();
        assertThat(rig.a.cq().await().check().id()).isEqualTo(1);
    }

    @Test
    void aReadThatIsHeldInMidResponseOutlastsTheRequestersTimeouts() {
        QueuePair qp =
                rig.connect(new ConnectionOptions().timeout(4).rnrRetry(7)).a();
        sink.prefetch(far.put(0, DATA), 0, PAGE, true);
        there.holdFaults();
        qp.read(sink.remote(), 0).into(rig.a.region(), 0, LENGTH).post();
        rig.testbed.runFor(Duration.ofMillis(20));
        assertThat(rig.a.cq().poll()).isNull();
        there.releaseFaults();
        rig.a.cq().await().check();
        assertThat(rig.a.memory().get(0, LENGTH)).isEqualTo(DATA);
    }

    @Test
    void anImplicitRegionCoversLaterBuffersAndLosesFreedOnes() {
        rig.allow(Rule.MKEY_VIOLATION);
        QueuePair qp = rig.connect().a();
        PagedRegion all = rig.b.pd().registerImplicit(Access.ALL);
        HostBuffer large = rig.b.device().allocate(200 << 20);
        long across = (large.address() | ((64 << 20) - 1)) - PAGE - large.address();
        RemoteRegion to = new RemoteRegion(large.address() + across, LENGTH, all.rkey());
        write(qp, to);
        rig.a.cq().await().check();
        assertThat(large.get(across, LENGTH)).isEqualTo(DATA);

        large.close();
        write(qp, to);
        WorkCompletion failed = rig.a.cq().await();
        assertThat(failed.status()).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERR);
        assertThat(failed.cause()).contains("absent page");
    }

    @Test
    void aReadFailsIfTheRestOfItsRangeHasNoMemory() {
        rig.allow(Rule.MKEY_VIOLATION);
        QueuePair qp = rig.connect().a();
        PagedRegion all = rig.b.pd().registerImplicit(Access.ALL);
        all.prefetch(far, 0, LENGTH, true);
        qp.read(far.address(), all.rkey()).into(rig.a.region(), 0, 2 * LENGTH).post();
        assertThat(rig.a.cq().await().status()).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERR);
    }

    @Test
    void aFaultFindsThePagesBehindAnIndirectKey() {
        List<IndirectRegion.Part> parts = IntStream.range(0, 8)
                .mapToObj(i -> new IndirectRegion.Part(sink, (7L - i) * PAGE, PAGE))
                .toList();
        write(
                rig.connect().a(),
                rig.b.pd().createIndirectRegion(parts, Access.ALL).remote());
        rig.a.cq().await().check();
        assertThat(there.faults()).isOne();
        assertThat(far.get(0, PAGE)).isEqualTo(Arrays.copyOfRange(DATA, 7 * PAGE, LENGTH));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anSrqsWqeIsPostedAgainUnseen(boolean xrc) {
        XrcDomain domain = rig.b.device().allocateXrcDomain();
        SharedReceiveQueue srq = xrc
                ? rig.b.pd().createXrcSrq(domain, rig.b.cq(), 1, 1)
                : rig.b.pd().createSrq(1, 1);
        QueuePair qp = rig.connect(
                        rig.a.options(xrc ? QpType.XRC_SEND : QpType.RC),
                        xrc
                                ? rig.b.options(QpType.XRC_RECEIVE).xrcDomain(domain)
                                : rig.b.options(QpType.RC).srq(srq),
                        new ConnectionOptions())
                .a();
        List<CqeWritten> cqes = rig.record(Topic.CQE, CqeWritten.class);
        srq.receive().into(sink, 0, LENGTH).id(7).post();
        SendRequest request = qp.send().from(source, 0, LENGTH);
        (xrc ? request.toSrq(srq.number()) : request).post();
        assertThat(rig.b.cq().await().check().id()).isEqualTo(7);
        assertThat(far.get(0, LENGTH)).isEqualTo(DATA);
        assertThat(cqes)
                .filteredOn(written -> written.cqe().opcode() == CqeOpcode.RESP_ERR)
                .hasSize(1);
    }

    @Test
    void bothEndsOfADynamicConnectionWaitForTheirPages() {
        SharedReceiveQueue srq = rig.b.pd().createSrq(1, 1);
        DcTarget target = rig.b.pd().createDcTarget(new DcTargetOptions(srq, rig.b.cq(), 0x1234));
        QueuePair qp = rig.a.pd().createQp(rig.a.options(QpType.DCI));
        qp.activate();
        AddressHandle to = rig.a.device().createAddressHandle(target.endpoint());
        srq.receive().into(sink, 0, LENGTH).post();
        qp.send().to(to).from(source, 0, LENGTH).post();
        rig.b.cq().await().check();
        rig.a.cq().await().check();

        here.evict(near.fill(0, LENGTH, (byte) 0));
        there.evict(far, PAGE, PAGE);
        qp.read(sink.remote(), 0).to(to).into(source, 0, LENGTH).post();
        rig.a.cq().await().check();
        assertThat(near.get(0, LENGTH)).isEqualTo(DATA);
        assertThat(List.of(here.faults(), there.faults())).containsExactly(2L, 2L);
    }

    @Test
    void aDatagramWaitsForItsSourceButNotForItsTarget() {
        rig.allow(Rule.MKEY_VIOLATION);
        QueuePair from = rig.a.pd().createQp(rig.a.options(QpType.UD));
        QueuePair to = rig.b.pd().createQp(rig.b.options(QpType.UD));
        from.activate();
        to.activate();
        to.receive().into(sink, 0, PAGE).post();
        from.send()
                .from(source, 0, 100)
                .to(rig.a.device().createAddressHandle(to.endpoint()))
                .post();
        rig.a.cq().await().check();
        assertThat(rig.b.cq().await().status()).isEqualTo(CompletionStatus.LOCAL_PROT_ERR);
        assertThat(List.of(here.faults(), there.faults())).containsExactly(1L, 0L);
    }

    @Test
    void ucCannotWaitForAPage() {
        rig.allow(Rule.MKEY_VIOLATION);
        write(
                rig.connect(rig.a.options(QpType.UC), rig.b.options(QpType.UC), new ConnectionOptions())
                        .a(),
                sink.remote());
        assertThat(rig.a.cq().await().cause()).contains("can't wait for a page fault");
    }

    @Test
    void whatIsClosedWhileItsFaultWaitsIsLeftAlone() {
        QueuePair qp = rig.connect().a();
        here.holdFaults();
        write(qp, sink.remote());
        rig.testbed.runUntilIdle();
        qp.close();
        source.close();
        near.close();
        here.releaseFaults();
        assertThat(here.faults()).isOne();
        assertThat(rig.a.cq().poll()).isNull();
    }

    @Test
    void wrongRangesAreRefusedByName() {
        PagedRegion part = rig.a.pd().registerPaged(near, PAGE, PAGE, Set.of());
        assertThatThrownBy(() -> part.prefetch(near, 0, LENGTH, false)).hasMessageContaining("are not all in key");
        assertThatThrownBy(() -> part.prefetch(near, PAGE, 1, true)).hasMessageContaining("allows no writing");
        assertThatThrownBy(() -> here.evict(far)).hasMessageContaining("another host's");
        assertThatThrownBy(() -> rig.a.pd().registerPaged(rig.a.device().allocate(33L << 30), Access.ALL))
                .hasMessageContaining("32 GiB");
    }
}
