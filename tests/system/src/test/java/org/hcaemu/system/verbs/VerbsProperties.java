package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.hcaemu.fabric.Fault;
import org.hcaemu.host.DoorbellStyle;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.SendRequest;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.prm.cq.CqStatus;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.misuse.Rule;

/** Random posts, polls, arms and ring sizes, against a queue of ids and two arrays of bytes. */
class VerbsProperties {
    private static final int SPAN = 12_000;

    @Property(tries = 60, seed = "2")
    void eachCompletionIsSeenOnceAndInOrderAndOnlyTheRightBytesChange(@ForAll long seed) {
        try (VerbsRig rig = VerbsRig.awkward(seed)) {
            new RandomTraffic(rig, new Random(seed)).run();
        }
    }

    @Property(tries = 10, seed = "3")
    void theSameSeedGivesTheSameTrace(@ForAll long seed) {
        List<String> trace = traceOf(seed);
        assertThat(trace).hasSizeGreaterThan(100).isEqualTo(traceOf(seed)).isNotEqualTo(traceOf(seed + 1));
    }

    @Property(tries = 60, seed = "4")
    void anUnpolledCqeIsOverwrittenOnlyIfOverrunIsIgnored(
            @ForAll @IntRange(max = 4) int logSize,
            @ForAll @IntRange(max = 40) int polled,
            @ForAll @IntRange(min = 1, max = 40) int unpolled,
            @ForAll boolean oi) {
        try (VerbsRig rig = new VerbsRig()) {
            int size = 1 << logSize;
            if (!oi && unpolled > size) {
                rig.allow(Rule.CQ_OVERRUN);
            }
            CompletionQueue cq = rig.a.device().createCq(new CqOptions(size).ignoreOverrun(oi));
            QueuePair qp = rig.connect(new QpOptions(QpType.RC, cq), rig.b.options(QpType.RC), new ConnectionOptions())
                    .a();
            for (int i = 0; i < polled + unpolled; i++) {
                qp.nop().post();
                if (i < polled) {
                    cq.await().check();
                }
            }
            rig.testbed.runUntilIdle();

            int written = oi ? unpolled : Math.min(unpolled, size);
            Cqe cqe = new Cqe().allocate();
            for (int n = polled + Math.max(0, written - size); n < polled + written; n++) {
                cq.completionRing().ring().read(n, cqe.mutableBuffer(), 0, Cqe.SIZE);
                assertThat(List.of(cqe.wqeCounter(), cqe.owner())).containsExactly(n, n / size % 2);
            }
            assertThat(cq.query().status()).isEqualTo(written < unpolled ? CqStatus.CQ_OVERFLOW : CqStatus.OK);
        }
    }

    private static List<String> traceOf(long seed) {
        try (VerbsRig rig = VerbsRig.awkward(seed)) {
            List<String> lines = new ArrayList<>();
            rig.testbed
                    .trace()
                    .subscribe(
                            EnumSet.allOf(Topic.class),
                            (time, source, event) -> lines.add(time + source + event.summary() + event.parts()));
            rig.a.host().link().inject(Fault.drop().withProbability(0.02));
            new RandomTraffic(rig, new Random(seed)).run();
            return List.copyOf(lines);
        }
    }

    /** Host a's lower half never changes and is the source of all sends; b's upper half is the source of all reads. */
    private static final class RandomTraffic {
        private final VerbsRig rig;
        private final Random random;
        private final CompletionQueue cq;
        private final VerbsRig.Pair pair;
        private final byte[] onA;
        private final byte[] onB;
        private final Deque<Long> due = new ArrayDeque<>();
        private final Deque<Long> dueAtPeer = new ArrayDeque<>();
        private long nextId;
        private int unsignalledInARow;

        RandomTraffic(VerbsRig rig, Random random) {
            this.rig = rig;
            this.random = random;
            cq = rig.a.device().createCq(new CqOptions(1 << random.nextInt(5)).entrySize(64 << random.nextInt(2)));
            QpOptions options = new QpOptions(QpType.RC, cq)
                    .sendDepth(16 << random.nextInt(3))
                    .sqSigAll(false)
                    .doorbell(DoorbellStyle.values()[random.nextInt(4)]);
            pair = rig.connect(
                    options,
                    rig.b.options(QpType.RC).receiveDepth(128),
                    new ConnectionOptions().mtu(256 << random.nextInt(5)).sendPsn(0xffffff - random.nextInt(100)));
            onA = VerbsRig.noise(random.nextLong(), 2 * SPAN);
            onB = VerbsRig.noise(random.nextLong(), 2 * SPAN);
            rig.a.memory().put(0, onA);
            rig.b.memory().put(0, onB);
        }

        void run() {
            for (int step = 0; step < 100; step++) {
                switch (random.nextInt(8)) {
                    case 0 -> check(cq.poll());
                    case 1 -> rig.testbed.runFor(Duration.ofNanos(random.nextInt(5000)));
                    case 2 -> awaitEvent();
                    default -> post(random.nextInt(4));
                }
            }
            unsignalledInARow = Integer.MAX_VALUE - 1;
            post(0);
            while (!due.isEmpty()) {
                check(cq.await());
            }
            dueAtPeer.forEach(id -> assertThat(rig.b.cq().await().check().id()).isEqualTo(id));
            rig.testbed.runFor(Duration.ofSeconds(1));
            assertThat(cq.poll()).isNull();
            assertThat(rig.b.cq().poll()).isNull();
            assertThat(rig.a.memory().get(0, VerbsRig.REGION)).isEqualTo(Arrays.copyOf(onA, VerbsRig.REGION));
            assertThat(rig.b.memory().get(0, VerbsRig.REGION)).isEqualTo(Arrays.copyOf(onB, VerbsRig.REGION));
        }

        private void awaitEvent() {
            assertThat(cq.pollEvent()).as("an event without arming").isFalse();
            if (!due.isEmpty()) {
                cq.arm();
                cq.awaitEvent();
                check(Objects.requireNonNull(cq.poll(), "an event announces a completion"));
            }
        }

        private void post(int kind) {
            while (due.size() == cq.size() || pair.a().sendRoom() < 4) {
                check(cq.await());
            }
            int length = random.nextInt(random.nextBoolean() ? 200 : 5000);
            int from = random.nextInt(SPAN - length);
            int to = random.nextInt(SPAN - length);
            SendRequest request =
                    switch (kind) {
                        case 0 -> pair.a().nop();
                        case 1 -> payload(pair.a().write(rig.b.region().remote(), to), from, to, length);
                        case 2 -> {
                            pair.b()
                                    .receive()
                                    .into(rig.b.region(), to, SPAN - to)
                                    .id(nextId)
                                    .post();
                            dueAtPeer.add(nextId);
                            yield payload(pair.a().send(), from, to, length);
                        }
                        default -> {
                            System.arraycopy(onB, SPAN + from, onA, SPAN + to, length);
                            yield pair.a()
                                    .read(rig.b.region().remote(), SPAN + from)
                                    .into(rig.a.region(), SPAN + to, length);
                        }
                    };
            if (++unsignalledInARow > 2 || random.nextBoolean()) {
                unsignalledInARow = 0;
                due.add(nextId);
                request.signalled().id(nextId++).post();
            } else {
                request.id(nextId++).enqueue();
            }
        }

        private SendRequest payload(SendRequest request, int from, int to, int length) {
            System.arraycopy(onA, from, onB, to, length);
            if (length < 200 && random.nextBoolean()) {
                return request.inline(Arrays.copyOfRange(onA, from, from + length));
            }
            int cut = random.nextInt(length + 1);
            return request.from(rig.a.region(), from, cut).from(rig.a.region(), from + cut, length - cut);
        }

        private void check(WorkCompletion completion) {
            if (completion != null) {
                assertThat(completion.check().id()).isEqualTo(due.poll());
            }
        }
    }
}
