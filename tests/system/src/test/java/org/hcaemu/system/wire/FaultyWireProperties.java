package org.hcaemu.system.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.fabric.Fault;
import org.hcaemu.fabric.Link;
import org.hcaemu.fabric.Traffic;
import org.hcaemu.host.DoorbellStyle;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.HostOptions;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.misuse.Finding;
import org.hcaemu.trace.misuse.MisuseChecker;

/** The RC transport and the bundled driver, on links that do their worst, with the misuse rules looking on. */
class FaultyWireProperties {
    private static final int DEPTH = 32;

    /** Two hosts that send each other a stream, with seeded settings and awkward modes. */
    private static final class Duet {
        final SplittableRandom random;
        final Testbed testbed;
        final MisuseChecker checker;
        final RcStream.End one;
        final RcStream.End other;

        Duet(long seed, Set<AwkwardMode> awkward) {
            random = new SplittableRandom(seed);
            testbed = new Testbed(seed);
            checker = testbed.checkMisuse();
            one = end("one", awkward);
            other = end("other", awkward);
            int outstandingReads = 1 << random.nextInt(5);
            one.qp()
                    .connect(
                            other.qp(),
                            new ConnectionOptions()
                                    .mtu(256 << random.nextInt(5))
                                    .sendPsn((1 << 24) - 1 - random.nextInt(100))
                                    .timeout(10)
                                    .retryCount(7)
                                    .rnrRetry(7)
                                    .maxRdAtomic(outstandingReads)
                                    .maxDestRdAtomic(outstandingReads));
        }

        private RcStream.End end(String name, Set<AwkwardMode> awkward) {
            Host host = testbed.addHost(name, new HostOptions().adapter(config -> config.withAwkward(awkward)));
            return RcStream.End.on(host, DEPTH, DoorbellStyle.values()[random.nextInt(DoorbellStyle.values().length)]);
        }

        Link anyLink() {
            return testbed.hosts().get(random.nextInt(2)).link();
        }

        Duration upTo(long micros) {
            return Duration.ofNanos(random.nextLong(micros * 1000));
        }

        /** Returns whether all messages succeeded. One end posts its receives late, so there are RNR NAKs too. */
        boolean run() {
            List<RcStream> streams =
                    List.of(new RcStream(one, other, DEPTH, random), new RcStream(other, one, DEPTH, random));
            List<RetryAudit> audits = List.of(
                    new RetryAudit(testbed, "one", one.qp(), other.qp()),
                    new RetryAudit(testbed, "other", other.qp(), one.qp()));
            streams.get(0).postReceives();
            streams.forEach(RcStream::postSends);
            testbed.runFor(upTo(2000));
            streams.get(1).postReceives();
            testbed.runFor(Duration.ofSeconds(60));
            boolean succeeded = true;
            for (int i = 0; i < streams.size(); i++) {
                if (!streams.get(i).verify()) {
                    audits.get(i).verify(7);
                    succeeded = false;
                }
            }
            checker.reportPending();
            testbed.close();
            assertThat(checker.findings()).extracting(Finding::details).isEmpty();
            return succeeded;
        }
    }

    @Property(tries = 100, seed = "1")
    void underAnyFaultsEachMessageArrivesOnceWholeAndInOrderUnlessFaultsSpoilEveryRetry(
            @ForAll long seed, @ForAll Set<AwkwardMode> awkward) {
        Duet duet = new Duet(seed, awkward);
        SplittableRandom random = duet.random;
        for (int i = random.nextInt(7); i >= 0; i--) {
            Link link = duet.anyLink();
            double probability = Math.pow(random.nextDouble(), 3) * 0.6;
            Traffic traffic =
                    random.nextBoolean() ? Traffic.ANY : Traffic.values()[random.nextInt(Traffic.values().length)];
            switch (random.nextInt(7)) {
                case 0 -> link.rate(1_000_000_000L * random.nextInt(1, 100)).delay(duet.upTo(100));
                case 1 -> link.flap(3, duet.upTo(5000), duet.upTo(10_000));
                case 2 -> link.rate(1_000_000_000).queueLimit(random.nextInt(5000, 50_000));
                case 3 -> link.inject(Fault.drop().optional().only(traffic).withProbability(probability));
                case 4 -> link.inject(Fault.duplicate().optional().only(traffic).withProbability(probability));
                case 5 -> link.inject(Fault.corrupt().optional().only(traffic).withProbability(probability));
                default ->
                    link.inject(Fault.reorder(duet.upTo(10_000))
                            .optional()
                            .only(traffic)
                            .withProbability(probability));
            }
        }
        Statistics.collect(duet.run() ? "all arrived" : "retries ran out");
        Statistics.coverage(outcomes -> {
            outcomes.check("all arrived").percentage(percent -> percent > 75);
            outcomes.check("retries ran out").count(count -> count > 0);
        });
    }

    @Property(tries = 60, seed = "2")
    void fewerLossesThanRetriesAndAnyDuplicationFailNothing(@ForAll long seed, @ForAll Set<AwkwardMode> awkward) {
        Duet duet = new Duet(seed, awkward);
        for (int i = 0; i < 6; i++) {
            Fault fault = duet.random.nextBoolean() ? Fault.drop() : Fault.corrupt();
            Traffic traffic = Traffic.values()[duet.random.nextInt(Traffic.values().length)];
            duet.anyLink().inject(fault.optional().only(traffic).nth(1 + duet.random.nextInt(8)));
        }
        duet.anyLink().inject(Fault.duplicate().optional().withProbability(duet.random.nextDouble()));

        assertThat(duet.run()).isTrue();
    }

    @Example
    void theTestbedsRulesWatchHostsThatCameBeforeThemAndAfter() {
        Testbed testbed = new Testbed();
        testbed.addHost("early");
        MisuseChecker checker = testbed.checkMisuse();
        testbed.addHost("late");
        for (Host host : testbed.hosts()) {
            QueuePair qp =
                    RcStream.End.on(host, DEPTH, DoorbellStyle.ONE_64_BIT_WRITE).qp();
            qp.connect(qp);
            qp.send().piece(0, 8, 0xbad00).post();
        }
        testbed.runUntilIdle();

        assertThat(checker.findings()).extracting(Finding::host).containsExactlyInAnyOrder("early", "late");
    }

    @Example
    void sixtyFourHostsWithAThousandConnectionsFinishTheSameWayTwice() {
        assertThat(crowd(7, 1000)).isEqualTo(crowd(7, 1000));
        assertThat(crowd(7, 10)).isNotEqualTo(crowd(8, 10));
    }

    /** Runs streams between pairs of 64 lossy hosts, and returns a digest of each CQE and fault with its time. */
    private static long crowd(long fabricSeed, int connections) {
        Testbed testbed = new Testbed(fabricSeed);
        SplittableRandom random = new SplittableRandom(1);
        CRC32 digest = new CRC32();
        testbed.trace()
                .subscribe(
                        Set.of(Topic.CQE, Topic.FAULT),
                        (time, source, event) ->
                                digest.update((time + source + event).getBytes(StandardCharsets.UTF_8)));
        List<Host> hosts = IntStream.range(0, 64)
                .mapToObj(i -> testbed.addHost("host" + i))
                .toList();
        for (Host host : hosts) {
            host.link().rate(25_000_000_000L).delay(Duration.ofNanos(500));
            host.link().inject(Fault.drop().withProbability(0.02));
            host.link().inject(Fault.reorder(Duration.ofNanos(5000)).withProbability(0.02));
        }
        List<RcStream> streams = new ArrayList<>();
        for (int i = 0; i < connections; i++) {
            RcStream.End from = RcStream.End.on(hosts.get(i % 64), 4, DoorbellStyle.ONE_64_BIT_WRITE);
            RcStream.End to =
                    RcStream.End.on(hosts.get((i + random.nextInt(1, 64)) % 64), 4, DoorbellStyle.ONE_64_BIT_WRITE);
            from.qp().connect(to.qp());
            streams.add(new RcStream(from, to, 4, random));
        }
        streams.forEach(RcStream::postReceives);
        streams.forEach(RcStream::postSends);
        testbed.runFor(Duration.ofSeconds(10));
        assertThat(streams.stream().filter(RcStream::verify)).hasSize(connections);
        return digest.getValue();
    }
}
