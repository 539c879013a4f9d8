package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.AsyncEvent;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CompletionSource;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.host.verbs.IndirectRegion;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.prm.cq.CqArmState;
import org.hcaemu.prm.cq.CqStatus;
import org.hcaemu.prm.cq.CqeFormat;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.trace.misuse.Rule;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CqVerbsTest {
    private final VerbsRig rig = new VerbsRig();
    private final VerbsRig.Side a = rig.a;
    private final VerbsRig.Side b = rig.b;
    private CompletionQueue cq;
    private VerbsRig.Pair pair;
    private long nextId;

    @AfterEach
    void tearDown() {
        rig.close();
    }

    @Test
    void armingGivesOneEventEachTime() {
        use(new CqOptions(8));
        for (int i = 0; i < 6; i++) {
            cq.arm();
            rig.testbed.runUntilIdle();
            assertThat(cq.pollEvent()).isFalse();
            complete(2);
            cq.awaitEvent();
            assertThat(cq.pollEvent()).isFalse();
            assertThat(drain()).hasSize(2);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"poll", "resize", "lite"})
    void closingQpsAmongManyWaitingCqesFreesTheirRoomAndKeepsTheOthersInOrder(String next) {
        CompletionQueue full = a.device().createCq(256);
        List<QueuePair> qps = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            qps.add(rig.connect(new QpOptions(QpType.RC, full), b.options(QpType.RC), new ConnectionOptions())
                    .a());
        }
        List<Long> due = new ArrayList<>();
        LongConsumer complete = id -> {
            qps.get((int) id % 8).nop().id(id).signalled().post();
            rig.testbed.runUntilIdle();
            due.add(id);
        };
        LongStream.range(0, full.size()).forEach(complete);
        for (int closed : new int[] {5, 1, 7}) {
            qps.get(closed).close();
            due.removeIf(id -> id % 8 == closed);
            assertThat(full.await().id()).isEqualTo(due.remove(0));
            // This overruns the CQ unless the device has been given the room.
            while (due.size() < full.size() - 1) {
                complete.accept(8 * (1000 + nextId++) + 2 * (nextId % 4));
            }
        }
        if (next.equals("resize")) {
            full.resize(1024);
        }
        CompletionSource source =
                next.equals("lite") ? a.device().openLiteContext().attach(full.geometry()) : full;
        for (long id : due) {
            assertThat(source.await().check().qpNumber())
                    .isEqualTo(qps.get((int) id % 8).number());
        }
        assertThat(source.poll()).isNull();
        if (source != full) {
            full.completionRing().resume();
        }
    }

    @Test
    void armingForSolicitedIgnoresTheRest() {
        use(new CqOptions(8));
        cq.armSolicited();
        pair.a().receive().post();
        pair.a().receive().post();
        pair.b().send().post();
        rig.testbed.runUntilIdle();
        assertThat(cq.pollEvent()).isFalse();
        assertThat(cq.query().st()).isEqualTo(CqArmState.SOLICITED_NOTIFICATION_REQUEST_ARMED);
        pair.b().send().solicited().post();
        rig.testbed.runUntilIdle();
        assertThat(cq.pollEvent()).isTrue();
    }

    @Test
    void moderationWaitsForTheCountOrTheTime() {
        use(new CqOptions(16).moderation(3, 50));
        cq.arm();
        complete(2);
        assertThat(cq.pollEvent()).isFalse();
        complete(1);
        assertThat(cq.pollEvent()).isTrue();
        drain();
        cq.moderate(8, 20);
        cq.arm();
        long start = rig.testbed.nanoTime();
        complete(4);
        cq.awaitEvent();
        assertThat(rig.testbed.nanoTime() - start).isEqualTo(20_000);
    }

    @ParameterizedTest
    @CsvSource({"64, 32", "128, 32", "64, 4"})
    void aResizeKeepsWhatWaits(int entrySize, int newSize) {
        use(new CqOptions(8).entrySize(entrySize));
        complete(6);
        drain();
        complete(3);
        cq.resize(newSize);
        assertThat(cq.size()).isEqualTo(newSize);
        assertThat(drain()).containsExactly(6L, 7L, 8L);
        for (int round = 0; round < 3; round++) {
            complete(newSize);
            assertThat(drain()).hasSize(newSize).endsWith(nextId - 1);
        }
    }

    @Test
    void aCqThatIsNeverToldOfProgressOverruns() {
        rig.allow(Rule.CQ_OVERRUN);

        use(new CqOptions(4));
        complete(4);
        assertThat(Stream.generate(cq::pollWithoutUpdate)
                        .takeWhile(Objects::nonNull)
                        .count())
                .isEqualTo(4);
        complete(1);
        assertThat(a.device().awaitAsyncEvent()).isEqualTo(new AsyncEvent(AsyncEvent.Kind.CQ_ERROR, cq.number()));
        assertThat(cq.query().status()).isEqualTo(CqStatus.CQ_OVERFLOW);
        assertThat(pair.a().state()).isEqualTo(QpState.ERR);
    }

    @Test
    void withOverrunIgnoredItNeedNotBeTold() {
        use(new CqOptions(4).ignoreOverrun(true));
        for (long id = 0; id < 10; id++) {
            complete(1);
            assertThat(cq.pollWithoutUpdate().check().id()).isEqualTo(id);
        }
        cq.updateConsumerCounter();
        assertThat(cq.query().producerCounter()).isEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void aCollapsedCqShowsTheLatestAndFreesAllBeforeIt(int size) {
        use(new CqOptions(size).collapsed(true));
        assertThat(drain()).isEmpty();
        for (int count = 1; count < 5; count++) {
            complete(count);
            assertThat(drain()).containsExactly(nextId - 1);
            assertThat(pair.a().sendRoom()).isEqualTo(64);
        }
    }

    @ParameterizedTest
    @CsvSource({"64, 32, 1", "64, 33, 0", "128, 20, 1", "128, 64, 2", "128, 65, 0"})
    void aSmallMessageComesInTheCqe(int entrySize, int length, int format) {
        cq = a.device().createCq(new CqOptions(4).entrySize(entrySize));
        pair = rig.connect(
                new QpOptions(QpType.RC, cq).scatterToCqe(true).maxRecvSge(2),
                b.options(QpType.RC),
                new ConnectionOptions());
        byte[] bytes = VerbsRig.noise(2, length);
        b.memory().put(0, bytes).putLong(128, 77);
        IndirectRegion joined = a.pd().createIndirectRegion(
                        List.of(
                                new IndirectRegion.Part(a.region(), 1000, 5),
                                new IndirectRegion.Part(a.region(), 1005, 95)),
                        Access.ALL);

        pair.a().receive().into(a.region(), 0, 7).into(a.region(), 7, 100).post();
        pair.b().send().from(b.region(), 0, length).post();
        assertThat(cq.await().check().cqe().cqeFormat()).isEqualTo(format);
        assertThat(a.memory().get(0, length)).isEqualTo(bytes);

        pair.a().read(b.region().remote(), 0).into(joined, 0, length).post();
        assertThat(cq.await().check().cqe().cqeFormat()).isEqualTo(format);
        assertThat(a.memory().get(1000, length)).isEqualTo(bytes);

        pair.a()
                .fetchAndAdd(b.region().remote(), 128, 1)
                .into(a.region(), 2000, 8)
                .post();
        assertThat(cq.await().check().cqe().cqeFormat()).isEqualTo(CqeFormat.INLINE_32);
        assertThat(a.memory().getLong(2000)).isEqualTo(77);
    }

    private void use(CqOptions options) {
        cq = a.device().createCq(options);
        pair = rig.connect(new QpOptions(QpType.RC, cq), b.options(QpType.RC), new ConnectionOptions());
    }

    private void complete(int count) {
        for (int i = 0; i < count; i++) {
            pair.a().nop().id(nextId++).post();
        }
        rig.testbed.runUntilIdle();
    }

    private List<Long> drain() {
        return Stream.generate(cq::poll)
                .takeWhile(Objects::nonNull)
                .map(done -> done.check().id())
                .toList();
    }
}
