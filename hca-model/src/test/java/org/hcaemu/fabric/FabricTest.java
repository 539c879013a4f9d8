package org.hcaemu.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hcaemu.bus.Steppable;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.trace.FrameFaulted.Fate;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.PacketCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class FabricTest {
    private final VirtualClock clock = new VirtualClock();
    private final Trace trace = new Trace(clock);
    private final Fabric fabric = new Fabric(clock, false, 1, trace);
    private final Station a = new Station(fabric, clock, 1);
    private final Station b = new Station(fabric, clock, 2);
    private final Station c = new Station(fabric, clock, 3);

    private void drain() {
        while (fabric.nextDeadline() != Steppable.NEVER) {
            clock.advanceTo(fabric.nextDeadline());
            assertThat(fabric.doWork()).isPositive();
        }
    }

    private void send(int count) {
        IntStream.range(0, count).forEach(psn -> a.send(b.mac, psn));
        drain();
    }

    @Test
    void aPerfectLinkHandsOverThePacketItself() {
        a.send(b.mac, 7);
        assertThat(b.lastPacket).isSameAs(a.packet);
        assertThat(fabric.nextDeadline()).isEqualTo(Steppable.NEVER);
    }

    @Test
    void theSwitchFloodsUntilItHasLearnedAndFollowsAnAddressThatMoves() {
        a.send(b.mac, 1);
        b.send(a.mac, 2);
        a.send(b.mac, 3);
        c.packet.route.sourceAddress = b.mac;
        c.send(a.mac, 4);
        a.send(b.mac, 5);
        a.send(a.mac, 6);

        assertThat(a.psns()).containsExactly(2, 4);
        assertThat(b.psns()).containsExactly(1, 3);
        assertThat(c.psns()).containsExactly(1, 5);
    }

    @Test
    void groupAddressesReachAllOthersEvenIfOneWasUsedAsASource() {
        long group = 0x01005e000001L;
        b.packet.route.sourceAddress = group;
        b.send(a.mac, 0);
        a.send(group, 1);
        a.sendFrame(HexFormat.of().parseHex("ffffffffffff0000000000010806" + "00".repeat(28)));
        a.sendFrame(new byte[13]);

        assertThat(a.arrivals).hasSize(1);
        assertThat(b.arrivals)
                .extracting(Station.Arrival::result)
                .containsExactly(PacketCodec.Result.OK, PacketCodec.Result.NOT_ROCE);
        assertThat(c.arrivals).hasSize(3);
    }

    @Test
    void aFloodOfAddressesEmptiesTheTableWhichThenLearnsAgain() {
        b.send(a.mac, 0);
        for (long i = 0; i < LearningSwitch.TABLE_LIMIT; i++) {
            a.packet.route.sourceAddress = 0x100 + i;
            a.send(0x100 + i, 0);
        }
        a.send(b.mac, 1);
        b.send(0x100 + LearningSwitch.TABLE_LIMIT - 1, 2);
        a.send(b.mac, 3);

        assertThat(b.psns()).containsExactly(1, 3);
        assertThat(c.psns()).containsExactly(0, 1);
    }

    @Test
    void framesQueueAtTheRateAndCrossBothLinks() {
        a.link.rate(3_000_000_000L).delay(Duration.ofNanos(1000));
        b.link.delay(Duration.ofNanos(500));
        a.packet.payload.wrap(new byte[168]); // with 58 bytes of headers and 24 of overhead: 2,000 bits

        send(3);

        assertThat(b.times()).containsExactly(1500L + 666, 1500L + 1333, 1500L + 2000);
    }

    @Test
    void aDelayedPacketKeepsThePayloadThatWasSent() {
        a.link.delay(Duration.ofNanos(1));
        byte[] payload = {1, 2, 3};
        a.packet.payload.wrap(payload);
        a.send(b.mac, 0);
        payload[0] = 9;
        send(1);

        assertThat(b.arrivals)
                .extracting(arrival -> arrival.payload().toString())
                .containsExactly("010203", "090203");
    }

    @Test
    void aFullQueueDropsItsTailAndRecovers() {
        a.link.delay(Duration.ofNanos(1)).queueLimit(2 * 60);
        send(4);
        send(1);

        assertThat(b.psns()).containsExactly(0, 1, 0);
        assertThat(a.link.count(Fate.QUEUE_FULL)).isEqualTo(2);
    }

    @Test
    void theThirdAckIsDroppedAndTraced() {
        List<String> events = new ArrayList<>();
        trace.subscribe(Set.of(Topic.FAULT), (time, source, event) -> events.add(source + " " + event.summary()));
        a.link.inject(Fault.drop().only(Traffic.ACK).nth(3));
        send(3);
        a.packet.opcode = BthOperation.ACKNOWLEDGE;
        a.packet.syndrome = AethSyndrome.NAK_PSN_SEQUENCE;
        send(1);
        a.packet.syndrome = AethSyndrome.ACK | 31;
        send(4);

        assertThat(b.psns()).containsExactly(0, 1, 2, 0, 0, 1, 3);
        assertThat(events).containsExactly("host1 link dropped RC ACKNOWLEDGE to QP 0x0 psn 2, ACK msn 0");
    }

    static Stream<Arguments> aimedFaults() {
        return Stream.of(
                Arguments.of(Fault.drop().nth(2, 2), List.of(0, 3, 4)),
                Arguments.of(Fault.drop().every(2), List.of(0, 2, 4)),
                Arguments.of(Fault.drop().nth(1).every(2), List.of(1, 3)),
                Arguments.of(Fault.drop().every(2).nth(1, 2), List.of(1, 3, 4)),
                Arguments.of(Fault.drop().withPsn(4), List.of(0, 1, 2, 3)),
                Arguments.of(Fault.drop().toQp(0), List.of()),
                Arguments.of(Fault.drop().toQp(1), List.of(0, 1, 2, 3, 4)),
                Arguments.of(Fault.drop().only(Traffic.SEND), List.of()),
                Arguments.of(Fault.drop().only(Traffic.WRITE), List.of(0, 1, 2, 3, 4)),
                Arguments.of(Fault.duplicate().nth(1), List.of(0, 0, 1, 2, 3, 4)),
                Arguments.of(Fault.delay(Duration.ofNanos(5)).nth(2), List.of(0, 2, 3, 4, 1)));
    }

    @ParameterizedTest
    @MethodSource("aimedFaults")
    void anAimedFaultStrikesTheSameAtEitherEnd(Fault fault, List<Integer> arriving) {
        a.link.inject(fault).delay(Duration.ofNanos(1));
        send(5);
        assertThat(b.psns()).isEqualTo(arriving);

        b.arrivals.clear();
        a.link.clearFaults().inject(Fault.drop().inbound());
        b.link.inject(fault.inbound());
        send(5);
        assertThat(b.psns()).isEqualTo(arriving);
    }

    @Test
    void corruptionIsNoticedAndReorderingLosesNothing() {
        a.packet.payload.wrap(new byte[4096]);
        b.link.inject(Fault.reorder(Duration.ofNanos(1000)).inbound());
        c.link.inject(Fault.corrupt().inbound());
        send(20);

        assertThat(b.psns())
                .hasSize(20)
                .doesNotHaveDuplicates()
                .isNotEqualTo(b.psns().stream().sorted().toList());
        assertThat(b.arrivals).allMatch(arrival -> arrival.result() == PacketCodec.Result.OK && arrival.time() <= 1000);
        assertThat(c.arrivals).hasSize(20).noneMatch(arrival -> arrival.result() == PacketCodec.Result.OK);
    }

    private List<Integer> survivors(long seed, int bystanders) {
        Fabric lossy = new Fabric(clock, false, seed, trace);
        IntStream.range(0, bystanders).forEach(i -> new Station(lossy, clock, 10 + i).link.inject(Fault.drop()));
        Station from = new Station(lossy, clock, 1);
        Station to = new Station(lossy, clock, 2);
        from.link.inject(Fault.drop().withProbability(0.25));
        IntStream.range(0, 2000).forEach(psn -> from.send(to.mac, psn));
        return to.psns();
    }

    @Test
    void lossFollowsItsProbabilityAndTheSeedAlone() {
        assertThat(survivors(1, 0))
                .hasSizeBetween(1420, 1580)
                .isEqualTo(survivors(1, 2))
                .isNotEqualTo(survivors(2, 0));
    }

    @Test
    void anOutageLosesWhatIsOnTheWayAndWhatIsSentDuringIt() {
        a.link.delay(Duration.ofNanos(100)).outage(Duration.ofNanos(10), Duration.ofNanos(10));
        send(1);
        a.link.up(false).up(false).outage(Duration.ZERO, Duration.ofNanos(1));
        send(1);
        assertThat(a.link.isUp()).isFalse();
        a.link.up(true);
        send(1);

        assertThat(b.arrivals).hasSize(1);
        assertThat(a.link.count(Fate.LINK_DOWN)).isEqualTo(2);
        assertThat(a.carriers).containsExactly(false, true, false, true);
    }

    @Test
    void aLinkFlapsAsOftenAsToldAndEndsUp() {
        a.link.flap(3, Duration.ofMillis(1), Duration.ofMillis(1));
        drain();
        assertThat(a.carriers).containsExactly(false, true, false, true, false, true);
        assertThat(clock.nanoTime()).isBetween(1L, 12_000_000L);
    }

    @Test
    void impossibleSettingsAreRefused() {
        Stream.<Runnable>of(
                        () -> Fault.drop().withProbability(Double.NaN),
                        () -> Fault.drop().withProbability(5),
                        () -> Fault.drop().nth(0),
                        () -> Fault.drop().withPsn(1 << 24),
                        () -> a.link.rate(-1),
                        () -> a.link.queueLimit(1L << 31),
                        () -> a.link.delay(Duration.ofDays(2)),
                        () -> new Station(fabric, clock, 1))
                .forEach(setting -> assertThatIllegalArgumentException().isThrownBy(setting::run));
    }
}
