package org.hcaemu.system.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.statistics.Statistics;
import org.hcaemu.bus.Steppable;
import org.hcaemu.fabric.Fault;
import org.hcaemu.fabric.Link;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.FrameFaulted.Fate;
import org.hcaemu.trace.Topic;

/** Many hosts and QPs that want more of one link than it has. */
class LosslessFabricProperties {
    private static final long MBIT = 1_000_000;
    private static final long[] RATES = {100 * MBIT, 1000 * MBIT, 10_000 * MBIT, 25_000 * MBIT, 100_000 * MBIT};

    /** Each but the last moves data to the hub. */
    enum Operation {
        WRITE,
        SEND,
        READ,
        UC_WRITE,
        READ_FROM_HUB
    }

    /** Hosts around a hub, whose link all their data crosses. */
    private static final class Star implements AutoCloseable {
        final Testbed testbed;
        final Host hub;
        final List<Event> troubles = new ArrayList<>();
        private final ProtectionDomain hubPd;
        private final List<Runnable> posts = new ArrayList<>();
        private final List<Runnable> waits = new ArrayList<>();
        private final List<Runnable> checks = new ArrayList<>();
        private final SplittableRandom random;
        private final ConnectionOptions options;
        private long bytes;

        Star(long seed, ConnectionOptions options) {
            this.options = options;
            random = new SplittableRandom(seed);
            testbed = new Testbed(seed);
            testbed.trace().subscribe(Set.of(Topic.FAULT), (time, source, event) -> troubles.add(event));
            hub = testbed.addHost("hub");
            hubPd = hub.device().allocatePd();
        }

        /** A host whose QPs each move the same message so many times. */
        Host add(Operation operation, int qps, int messages, int length) {
            Host host = testbed.addHost("host" + testbed.hosts().size());
            ProtectionDomain pd = host.device().allocatePd();
            MemoryRegion source = (operation == Operation.READ_FROM_HUB ? hubPd : pd).allocateRegion(length);
            MemoryRegion target = (operation == Operation.READ_FROM_HUB ? pd : hubPd).allocateRegion(length);
            byte[] data = new byte[length];
            random.nextBytes(data);
            source.buffer().put(0, data);
            CompletionQueue cq = host.device().createCq(qps * messages);
            CompletionQueue hubCq = hub.device().createCq(qps * messages);
            QpType type = operation == Operation.UC_WRITE ? QpType.UC : QpType.RC;
            for (int i = 0; i < qps; i++) {
                QueuePair qp =
                        pd.createQp(new QpOptions(type, cq).sendDepth(messages).receiveDepth(1));
                QueuePair hubQp = hubPd.createQp(
                        new QpOptions(type, hubCq).sendDepth(messages).receiveDepth(messages));
                qp.connect(hubQp, options);
                posts.addAll(Collections.nCopies(messages, () -> post(operation, qp, hubQp, source, target)));
            }
            waits.addAll(Collections.nCopies(
                    qps * messages,
                    () -> (operation == Operation.READ ? hubCq : cq).await().check()));
            checks.add(() -> assertThat(Arrays.mismatch(target.buffer().get(0, length), data))
                    .as("the first wrong byte of %s's %s", host, operation)
                    .isEqualTo(-1));
            bytes += (long) qps * messages * length;
            return host;
        }

        private static void post(
                Operation operation, QueuePair qp, QueuePair hubQp, MemoryRegion source, MemoryRegion target) {
            int length = (int) source.length();
            switch (operation) {
                case WRITE, UC_WRITE ->
                    qp.write(target.remote(), 0).from(source, 0, length).post();
                case READ ->
                    hubQp.read(source.remote(), 0).into(target, 0, length).post();
                case READ_FROM_HUB ->
                    qp.read(source.remote(), 0).into(target, 0, length).post();
                case SEND -> {
                    hubQp.receive().into(target, 0, length).post();
                    qp.send().from(source, 0, length).post();
                }
            }
        }

        /** Checks that all succeeds and arrives. Returns the bits of payload a second, apart from a time of travel. */
        double run(long travelNanos) {
            long start = testbed.nanoTime();
            posts.forEach(Runnable::run);
            waits.forEach(Runnable::run);
            while (testbed.advance(Steppable.NEVER)) {
                // A UC WRITE completes before it has arrived.
            }
            checks.forEach(Runnable::run);
            return bytes * 8e9 / Math.max(1, testbed.nanoTime() - start - travelNanos);
        }

        @Override
        public void close() {
            testbed.close();
        }
    }

    private static Star crowd(long seed, int senders, List<Operation> operations) {
        SplittableRandom random = new SplittableRandom(seed);
        Star star = new Star(seed, new ConnectionOptions().mtu(256 << random.nextInt(5)));
        for (int i = 0; i < senders; i++) {
            Operation operation = operations.get(random.nextInt(operations.size()));
            star.add(operation, random.nextInt(1, 3), random.nextInt(1, 4), random.nextInt(1, 1_000_000 / senders));
        }
        for (Host host : star.testbed.hosts()) {
            host.link()
                    .rate(random.nextInt(6) == 0 ? Link.UNLIMITED : RATES[random.nextInt(RATES.length)])
                    .delay(Duration.ofNanos(random.nextInt(3) == 0 ? 0 : random.nextLong(1L << random.nextInt(21))));
        }
        return star;
    }

    @Property(tries = 40, seed = "1")
    void withoutAFaultNothingIsLostOrSentTwiceAndEveryOperationSucceeds(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 32) int senders) {
        try (Star star = crowd(seed, senders, List.of(Operation.values()))) {
            star.run(0);
            assertThat(star.troubles).isEmpty();
        }
    }

    @Property(tries = 40, seed = "2")
    void withOneLostPacketEveryReliableOperationSucceeds(
            @ForAll long seed,
            @ForAll @IntRange(min = 1, max = 32) int senders,
            @ForAll boolean inbound,
            @ForAll @IntRange(min = 1, max = 40) int nth) {
        try (Star star = crowd(
                seed, senders, List.of(Operation.WRITE, Operation.SEND, Operation.READ, Operation.READ_FROM_HUB))) {
            Fault fault = Fault.drop().nth(nth);
            star.hub.link().inject(inbound ? fault.inbound() : fault);
            star.run(0);
            Statistics.collect(star.hub.link().count(Fate.DROPPED));
            Statistics.coverage(lost -> lost.check(1L).percentage(percent -> percent > 75));
        }
    }

    @Property(tries = 30, seed = "3")
    void aLongTransferReachesNineTenthsOfTheNarrowestLinksRate(
            @ForAll long seed, @ForAll Operation operation, @ForAll @IntRange(min = 1, max = 32) int senders) {
        SplittableRandom random = new SplittableRandom(seed);
        long rate = RATES[random.nextInt(RATES.length)];
        long delay = random.nextLong(1L << random.nextInt(8, 19));
        try (Star star = new Star(seed, new ConnectionOptions().mtu(2048 << random.nextInt(2)))) {
            star.hub.link().rate(rate).delay(Duration.ofNanos(delay));
            for (int i = 0; i < senders; i++) {
                star.add(operation, 1, 8, (1 << 20) / senders)
                        .link()
                        .rate(rate * random.nextInt(3))
                        .delay(Duration.ofNanos(delay));
            }
            assertThat(star.run(operation == Operation.UC_WRITE ? 2 * delay : 4 * delay) / rate)
                    .isBetween(0.9, 1.0);
            assertThat(star.troubles).isEmpty();
        }
    }

    /** With a timeout of 1 ms, a QP is served in time only if all take turns. */
    @Example
    void hundredsOfQpsShareALinkWithoutATimeout() {
        for (Operation operation : List.of(Operation.WRITE, Operation.READ)) {
            try (Star star = new Star(0, new ConnectionOptions().mtu(4096).timeout(8))) {
                star.hub.link().rate(100_000 * MBIT);
                star.add(operation, 512, 2, 1 << 17).link().rate(100_000 * MBIT);
                assertThat(star.run(0)).isGreaterThan(90_000 * MBIT);
                assertThat(star.troubles).isEmpty();
            }
        }
    }

    @Example
    void aLinkWithOnlyADelayHoldsItsSenderBackBeforeItOverflows() {
        try (Star star = new Star(0, new ConnectionOptions().mtu(4096))) {
            star.add(Operation.UC_WRITE, 1, 40, 1 << 20).link().delay(Duration.ofMillis(1));
            star.run(0);
            assertThat(star.troubles).isEmpty();
            assertThat(star.testbed.nanoTime()).as("three bursts of 16 MiB").isEqualTo(3_000_000);
        }
    }

    @Example
    void aQueueLimitMakesTheSwitchDropWhatManySendToOne() {
        try (Star star = new Star(0, new ConnectionOptions())) {
            star.hub.link().rate(10_000 * MBIT).queueLimit(64 << 10);
            for (int i = 0; i < 4; i++) {
                star.add(Operation.WRITE, 1, 1, 100_000).link().rate(10_000 * MBIT);
            }
            star.run(0);
            assertThat(star.hub.link().count(Fate.QUEUE_FULL)).isPositive();
        }
    }
}
