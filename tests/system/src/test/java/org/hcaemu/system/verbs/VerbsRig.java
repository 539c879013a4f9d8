package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.HostOptions;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.misuse.Finding;
import org.hcaemu.trace.misuse.MisuseChecker;
import org.hcaemu.trace.misuse.Rule;

/**
 * Two hosts, each with a PD, a CQ and a region. Closing it checks that no rule found a mistake, and that the teardown
 * left nothing behind.
 */
public final class VerbsRig implements AutoCloseable {
    public static final int REGION = 64 * 1024;

    /** One host's objects. */
    public record Side(Host host, RdmaDevice device, ProtectionDomain pd, CompletionQueue cq, MemoryRegion region) {
        static Side of(Host host) {
            RdmaDevice device = host.device();
            ProtectionDomain pd = device.allocatePd();
            return new Side(host, device, pd, device.createCq(256), pd.allocateRegion(REGION));
        }

        public HostBuffer memory() {
            return region.buffer();
        }

        public QpOptions options(QpType type) {
            return new QpOptions(type, cq);
        }
    }

    /** A QP on each side, connected. */
    public record Pair(QueuePair a, QueuePair b) {}

    public final Testbed testbed;
    public final Side a;
    public final Side b;
    private final MisuseChecker checker;
    private final Set<Rule> mistakes = EnumSet.noneOf(Rule.class);

    public VerbsRig() {
        this(0, new HostOptions());
    }

    public VerbsRig(long seed, HostOptions options) {
        testbed = new Testbed(seed);
        checker = new MisuseChecker(testbed.trace());
        a = start("a", options);
        b = start("b", options);
    }

    /** The test makes this mistake on purpose. */
    public void allow(Rule rule) {
        mistakes.add(rule);
    }

    private Side start(String name, HostOptions options) {
        Host host = testbed.addHost(name, options);
        checker.watch(name, host.memory());
        return Side.of(host);
    }

    /** Hosts whose adapters are in those awkward modes that the seed picks. */
    public static VerbsRig awkward(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Set<AwkwardMode> modes = EnumSet.allOf(AwkwardMode.class);
        modes.removeIf(mode -> random.nextInt(3) > 0);
        return new VerbsRig(seed, new HostOptions().adapter(config -> config.withAwkward(modes)));
    }

    public Pair connect() {
        return connect(a.options(QpType.RC), b.options(QpType.RC), new ConnectionOptions());
    }

    public Pair connect(ConnectionOptions connection) {
        return connect(a.options(QpType.RC), b.options(QpType.RC), connection);
    }

    public Pair connect(QpOptions onA, QpOptions onB, ConnectionOptions connection) {
        Pair pair = new Pair(a.pd().createQp(onA), b.pd().createQp(onB));
        pair.a().connect(pair.b(), connection);
        return pair;
    }

    /** Collects the events of one kind from now on. */
    public <T extends Event> List<T> record(Topic topic, Class<T> kind) {
        List<T> events = new ArrayList<>();
        testbed.trace().subscribe(Set.of(topic), (time, source, event) -> {
            if (kind.isInstance(event)) {
                events.add(kind.cast(event));
            }
        });
        return events;
    }

    public static byte[] noise(long seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    @Override
    public void close() {
        testbed.runUntilIdle();
        checker.reportPending();
        testbed.close();
        assertThat(checker.findings())
                .filteredOn(finding -> !mistakes.contains(finding.rule()))
                .map(Finding::summary)
                .isEmpty();
        for (Host host : testbed.hosts()) {
            assertThat(host.adapter().liveObjects())
                    .allSatisfy((kind, count) -> assertThat(count).as(kind).isZero());
        }
    }
}
