package org.hcaemu.system.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.fabric.Fault;
import org.hcaemu.fabric.Traffic;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.FrameReceived;
import org.hcaemu.trace.Topic;

/** A link with a fault takes no trains. So one that never strikes shows what trains must not change. */
class TrainProperties {
    private static final int ROOM = 600 << 10;

    private record Outcome(List<Long> durations, List<Object> statuses, int memory, List<String> frames, int psn) {}

    @Property(tries = 60, seed = "1")
    void aConnectionAloneGivesTheSameBytesInTheSameTime(@ForAll long seed) {
        assertThat(run(seed, false))
                .usingRecursiveComparison()
                .withEqualsForType(TrainProperties::areClose, Long.class)
                .isEqualTo(run(seed, true));
    }

    /** Each frame's time is rounded to a nanosecond, and a train's acknowledgement may leave one frame sooner. */
    private static boolean areClose(long nanos, long others) {
        return Math.abs(nanos - others) <= 20 + others / 500;
    }

    private static Outcome run(long seed, boolean singly) {
        SplittableRandom random = new SplittableRandom(seed);
        try (Testbed testbed = new Testbed(0, LinkLayer.values()[random.nextInt(2)])) {
            Host alice = testbed.addHost("alice");
            Host bob = testbed.addHost("bob");
            long rate = List.of(0L, 0L, 40_000_000_000L, 100_000_000_000L).get(random.nextInt(4));
            for (Host host : List.of(alice, bob)) {
                host.link().rate(rate).delay(Duration.ofNanos(rate == 0 ? 0 : 1000));
                if (singly) {
                    host.link().inject(Fault.drop().only(Traffic.ATOMIC).optional());
                }
            }
            List<String> frames = new ArrayList<>();
            if (random.nextBoolean()) {
                testbed.trace().subscribe(Set.of(Topic.PACKET), (time, source, event) -> {
                    if (event instanceof FrameReceived received) {
                        frames.add(source + Arrays.hashCode(received.frame().toArray()));
                    }
                });
            }
            return transfer(testbed, alice.device(), bob.device(), random, frames);
        }
    }

    /** The last message may run past the end of its target, or of its receive. */
    private static Outcome transfer(
            Testbed testbed, RdmaDevice alice, RdmaDevice bob, SplittableRandom random, List<String> frames) {
        ProtectionDomain pdA = alice.allocatePd();
        ProtectionDomain pdB = bob.allocatePd();
        MemoryRegion near = filled(pdA, random);
        MemoryRegion far = filled(pdB, random);
        CompletionQueue cq = alice.createCq(16);
        QueuePair qpA = pdA.createQp(cq);
        QueuePair qpB = pdB.createQp(bob.createCq(16));
        qpA.connect(qpB, new ConnectionOptions().mtu(1024 << random.nextInt(3)));
        List<Long> durations = new ArrayList<>();
        List<Object> statuses = new ArrayList<>();
        for (int left = 4; left >= 0; left--) {
            int length = random.nextInt(1, ROOM / 2);
            int from = random.nextInt(ROOM / 2);
            int to = left == 0 ? ROOM - random.nextInt(1, ROOM / 2) : random.nextInt(ROOM / 2);
            switch (random.nextInt(3)) {
                case 0 ->
                    qpA.write(far.address() + to, far.rkey())
                            .from(near, from, length)
                            .post();
                case 1 ->
                    qpA.read(far.address() + to, far.rkey())
                            .into(near, from, length)
                            .post();
                default -> {
                    qpB.receive().into(far, to, Math.min(length, ROOM - to)).post();
                    qpA.send().from(near, from, length).post();
                }
            }
            long start = testbed.nanoTime();
            WorkCompletion completion = cq.await();
            statuses.add(completion.status());
            durations.add(completion.status() == CompletionStatus.SUCCESS ? testbed.nanoTime() - start : 0);
            if (completion.status() != CompletionStatus.SUCCESS) {
                frames.clear();
            }
        }
        int memory = Arrays.deepHashCode(
                new byte[][] {near.buffer().get(0, ROOM), far.buffer().get(0, ROOM)});
        return new Outcome(
                durations,
                statuses,
                memory,
                frames.stream().sorted().toList(),
                qpB.query().nextRcvPsn());
    }

    private static MemoryRegion filled(ProtectionDomain pd, SplittableRandom random) {
        MemoryRegion region = pd.allocateRegion(ROOM);
        byte[] bytes = new byte[ROOM];
        random.nextBytes(bytes);
        region.buffer().put(0, bytes);
        return region;
    }
}
