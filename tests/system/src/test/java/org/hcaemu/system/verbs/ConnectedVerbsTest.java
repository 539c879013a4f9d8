package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.hcaemu.host.DoorbellStyle;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.AsyncEvent;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.CounterSet;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.GidEntry;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.host.verbs.SendRequest;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.misuse.Rule;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ConnectedVerbsTest {
    private final VerbsRig rig = new VerbsRig();
    private final VerbsRig.Side a = rig.a;
    private final VerbsRig.Side b = rig.b;
    private final byte[] data = VerbsRig.noise(1, 10_000);

    @BeforeEach
    void fillTheSource() {
        a.memory().put(0, data);
    }

    @AfterEach
    void tearDown() {
        rig.close();
    }

    @ParameterizedTest
    @CsvSource({"RC, 256", "RC, 4096", "UC, 1024"})
    void aSendGathersAndScatters(QpType type, int mtu) {
        VerbsRig.Pair pair = rig.connect(
                a.options(type),
                b.options(type).maxRecvSge(3).userIndex(0xabcdef),
                new ConnectionOptions().mtu(mtu).sendPsn(0xfffffe));
        pair.b()
                .receive()
                .into(b.region(), 20_000, 5)
                .into(b.region(), 0, 0)
                .into(b.region(), 100, 12_000)
                .id(9)
                .post();
        pair.a()
                .send()
                .inline(Arrays.copyOf(data, 3))
                .from(a.region(), 3, 4997)
                .from(a.region(), 5000, 5000)
                .immediate(0xcafef00d)
                .solicited()
                .id(-1)
                .post();

        WorkCompletion received = b.cq().await().check();
        assertThat(List.of(received.id(), received.length())).containsExactly(9L, 10_000L);
        assertThat(received.immediate()).isEqualTo(0xcafef00d);
        assertThat(received.userIndex()).isEqualTo(0xabcdef);
        assertThat(received.solicited()).isTrue();
        assertThat(b.memory().get(20_000, 5)).isEqualTo(Arrays.copyOf(data, 5));
        assertThat(b.memory().get(100, 9996)).isEqualTo(Arrays.copyOfRange(data, 5, 10_001));
        WorkCompletion sent = a.cq().await().check();
        assertThat(sent.id()).isEqualTo(-1);
        assertThat(sent.kind()).isEqualTo(WorkCompletion.Kind.SEND);
    }

    @ParameterizedTest
    @EnumSource(names = {"RC", "UC"})
    void aWriteWithImmediateTakesAnEmptyReceive(QpType type) {
        VerbsRig.Pair pair = rig.connect(a.options(type), b.options(type), new ConnectionOptions());
        pair.b().receive().id(4).post();
        pair.a()
                .write(b.region().remote(), 4000)
                .from(a.region(), 0, 10_000)
                .immediate(5)
                .post();
        WorkCompletion received = b.cq().await().check();
        assertThat(received.kind()).isEqualTo(WorkCompletion.Kind.RECEIVE_RDMA_WRITE);
        assertThat(received.length()).isEqualTo(10_000);
        assertThat(b.memory().get(4000, 10_000)).isEqualTo(data);
    }

    @Test
    void aFencedWriteSendsWhatTheReadBeforeItFetched() {
        a.host().link().delay(Duration.ofNanos(5000));
        QueuePair qp = rig.connect(new ConnectionOptions().maxRdAtomic(1)).b();
        qp.read(a.region().remote(), 0)
                .into(b.region(), 0, 3000)
                .into(b.region(), 3000, 7000)
                .enqueue();
        qp.write(a.region().remote(), 30_000)
                .from(b.region(), 0, 10_000)
                .fenced()
                .post();
        WorkCompletion read = b.cq().await().check().copy();
        assertThat(b.cq().await().check().timestamp()).isGreaterThan(read.timestamp());
        assertThat(read.length()).isEqualTo(10_000);
        assertThat(a.memory().get(30_000, 10_000)).isEqualTo(data);
    }

    @Test
    void atomicsReturnTheOldValue() {
        QueuePair qp = rig.connect().a();
        RemoteRegion target = b.region().remote();
        b.memory().putLong(8, 40);
        assertAtomic(qp.fetchAndAdd(target, 8, 2), 40, 42);
        assertAtomic(qp.compareAndSwap(target, 8, 41, 7), 42, 42);
        assertAtomic(qp.compareAndSwap(target, 8, 42, 0x12_ffff_ffffL), 42, 0x12_ffff_ffffL);
        assertAtomic(qp.maskedFetchAndAdd(target, 8, 0x1_0000_0002L, 1L << 31), 0x12_ffff_ffffL, 0x13_0000_0001L);
        assertAtomic(qp.maskedCompareAndSwap(target, 8, 0xf01, 0xff, -1, 0xff00), 0x13_0000_0001L, 0x13_0000_ff01L);
        assertAtomic(qp.maskedCompareAndSwap(target, 8, 2, 0xff, 0, -1), 0x13_0000_ff01L, 0x13_0000_ff01L);
    }

    @ParameterizedTest
    @EnumSource
    void everyDoorbellStyleCarriesWqesThatWrapTheRing(DoorbellStyle style) {
        QueuePair qp = rig.connect(
                        a.options(QpType.RC).sendDepth(8).doorbell(style),
                        b.options(QpType.RC),
                        new ConnectionOptions())
                .a();
        for (int length = 1; length < 400; length += 23) {
            byte[] bytes = VerbsRig.noise(length, length);
            qp.write(b.region().remote(), 0).inline(bytes).id(length).post();
            assertThat(a.cq().await().check().id()).isEqualTo(length);
            assertThat(b.memory().get(0, length)).isEqualTo(bytes);
        }
    }

    @Test
    void nothingRunsBeforeTheDoorbellAndOneCompletionFreesTheUnsignalled() {
        QueuePair qp = rig.connect(
                        a.options(QpType.RC).sendDepth(4).sqSigAll(false),
                        b.options(QpType.RC),
                        new ConnectionOptions())
                .a();
        for (int i = 0; i < 3; i++) {
            qp.write(b.region().remote(), i).inline(new byte[] {1}).enqueue();
        }
        qp.nop().signalled().id(3).enqueue();
        assertThatThrownBy(() -> qp.nop().post())
                .isInstanceOf(ExhaustedException.class)
                .hasMessageContaining("4 WQEBBs");
        rig.testbed.runFor(Duration.ofMillis(1));
        assertThat(b.memory().get(0, 3)).containsOnly(0);

        qp.ringDoorbell();
        assertThat(a.cq().await().check().id()).isEqualTo(3);
        assertThat(a.cq().poll()).isNull();
        assertThat(qp.sendRoom()).isEqualTo(4);
        assertThat(b.memory().get(0, 3)).containsOnly(1);
    }

    @Test
    void countersWrapAt16Bits() {
        VerbsRig.Pair pair = rig.connect();
        for (long i = 0; i < 66_000; i++) {
            pair.b().receive().id(i).post();
            pair.a().send().id(i).post();
            if (a.cq().await().check().id() != i || b.cq().await().check().id() != i) {
                throw new AssertionError("completion " + i);
            }
        }
        assertThat(pair.a().query().hwSqWqebbCounter()).isEqualTo(66_000 - 65_536);
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2., V1, -1, 8915",
        "192.0.2., V2, -1, 0800",
        "2001:db8::, V2, -1, 86dd",
        "198.51.100., V2, 100, 8100a0640800"
    })
    void theGidEntryChoosesTheHeaders(String prefix, GidEntry.Version version, int vlan, String afterTheMacs) {
        int index = a.device().gids().add(new GidEntry(Gid.parse(prefix + 1), version, vlan));
        b.device().gids().add(new GidEntry(Gid.parse(prefix + 2), version, vlan));
        QueuePair qp = rig.connect(new ConnectionOptions().sourceGid(index).priority(5))
                .a();
        List<FrameSent> frames = rig.record(Topic.PACKET, FrameSent.class);
        qp.write(b.region().remote(), 0).from(a.region(), 0, 100).post();
        a.cq().await().check();
        assertThat(frames).hasSize(2).allSatisfy(sent -> assertThat(
                        sent.frame().toString().substring(24))
                .startsWith(afterTheMacs));
    }

    @Test
    void attributesReachTheDevice() {
        ConnectionOptions options = new ConnectionOptions()
                .mtu(512)
                .sendPsn(77)
                .timeout(9)
                .retryCount(3)
                .rnrRetry(2)
                .minRnrTimer(5)
                .maxRdAtomic(5)
                .maxDestRdAtomic(5);
        QueuePair qp = rig.connect(options).a();
        qp.update(options.access(Set.of(Access.REMOTE_READ)).minRnrTimer(6));
        assertThat(qp.query().toString())
                .contains(
                        "mtu=BYTES_512",
                        "log_sra_max=2",
                        "log_rra_max=3",
                        "retry_count=3",
                        "rnr_retry=2",
                        "min_rnr_nak=6",
                        "ack_timeout=9",
                        "rre=1")
                .doesNotContain("rwe=", "rae=");
        assertThat(List.of(qp.query().nextSendPsn(), qp.query().nextRcvPsn())).containsOnly(77);
    }

    @Test
    void anErrorFlushesTheRestAndAResetStartsAfresh() {
        rig.allow(Rule.MKEY_VIOLATION);

        CounterSet counters = b.device().allocateCounterSet();
        VerbsRig.Pair pair =
                rig.connect(a.options(QpType.RC), b.options(QpType.RC).counters(counters), new ConnectionOptions());
        QueuePair bystander = rig.connect().a();
        pair.a().receive().id(3).post();
        pair.a()
                .write(b.region().remote(), VerbsRig.REGION - 1)
                .from(a.region(), 0, 2)
                .id(1)
                .post();
        pair.a().nop().id(2).post();
        assertThatThrownBy(() -> a.cq().await().check())
                .hasMessageContainingAll("RDMA_WRITE 1", "REMOTE_ACCESS_ERR", "0x88");
        assertThat(a.cq().await().status()).isEqualTo(CompletionStatus.WR_FLUSH_ERR);
        assertThat(b.device().awaitAsyncEvent())
                .isEqualTo(
                        new AsyncEvent(AsyncEvent.Kind.QP_ACCESS_ERROR, pair.b().number()));
        assertThat(counters.queryAndClear().rxWriteRequests()).isEqualTo(1);
        assertThat(counters.query().rxWriteRequests()).isZero();
        assertThat(pair.a().state()).isEqualTo(QpState.ERR);
        bystander.nop().id(8).post();
        pair.a().nop().id(4).post();
        rig.testbed.runUntilIdle();

        pair.a().toReset();
        pair.b().toReset();
        pair.a().connect(pair.b());
        pair.a().write(b.region().remote(), 0).from(a.region(), 0, 2).id(9).post();
        assertThat(a.cq().await().check().id()).isEqualTo(8);
        assertThat(a.cq().await().check().id()).isEqualTo(9);
    }

    @Test
    void retriesRunOut() {
        rig.allow(Rule.RECEIVE_MISSING_OR_SHORT);

        rig.connect(new ConnectionOptions().rnrRetry(2)).a().send().post();
        assertThat(a.cq().await().status()).isEqualTo(CompletionStatus.RNR_RETRY_EXC_ERR);
        QueuePair qp = rig.connect(new ConnectionOptions().retryCount(1)).a();
        b.host().link().up(false);
        assertThat(b.device().awaitAsyncEvent()).isEqualTo(new AsyncEvent(AsyncEvent.Kind.PORT_DOWN, 1));
        qp.send().post();
        assertThat(a.cq().await().status()).isEqualTo(CompletionStatus.TRANSPORT_RETRY_EXC_ERR);
    }

    @Test
    void aDrainedQueueHoldsItsWqesUntilItResumes() {
        QueuePair qp = rig.connect().a();
        qp.drain();
        assertThat(a.device().awaitAsyncEvent()).isEqualTo(new AsyncEvent(AsyncEvent.Kind.SQ_DRAINED, qp.number()));
        qp.nop().post();
        rig.testbed.runFor(Duration.ofMillis(1));
        assertThat(a.cq().poll()).isNull();
        qp.resume();
        assertThat(a.cq().await().check().kind()).isEqualTo(WorkCompletion.Kind.NOP);
    }

    private void assertAtomic(SendRequest atomic, long before, long after) {
        atomic.into(a.region(), 0, 8).post();
        a.cq().await().check();
        assertThat(a.memory().getLong(0)).isEqualTo(before);
        assertThat(b.memory().getLong(8)).isEqualTo(after);
    }
}
