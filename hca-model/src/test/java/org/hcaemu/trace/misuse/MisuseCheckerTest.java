package org.hcaemu.trace.misuse;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.PageList;
import org.hcaemu.bus.RingMap;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.prm.cq.CqDoorbellRecord;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.CqArmed;
import org.hcaemu.trace.CqeWritten;
import org.hcaemu.trace.DoorbellRung;
import org.hcaemu.trace.EqUpdated;
import org.hcaemu.trace.EqeWritten;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.FunctionStopped;
import org.hcaemu.trace.KeyAccess;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.trace.KeyRefused;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.QueueDestroyed;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How findings are counted and bounded, and what depends on the kind of driver. Scenarios test the rest. */
class MisuseCheckerTest {
    private final VirtualClock clock = new VirtualClock();
    private final Trace trace = new Trace(clock);
    private final Trace host = trace.from("host");
    private final HostMemory memory = new HostMemory();
    private final MisuseChecker checker = new MisuseChecker(trace);
    private final List<Event> emitted = new ArrayList<>();

    MisuseCheckerTest() {
        trace.subscribe(Set.of(Topic.MISUSE), (time, source, event) -> emitted.add(event));
    }

    private static KeyRefused unknownKey(int key) {
        Bytes none = Bytes.copyOf(new byte[0]);
        return new KeyRefused(QueueKind.SEND, 1, 1, key, 0, 8, KeyAccess.LOCAL_READ, KeyFault.UNKNOWN_KEY, none, false);
    }

    private List<Long> counts() {
        return checker.findings().stream().map(checker::count).toList();
    }

    @Test
    void repeatsAreCountedUntilAResetAndOtherSourcesAreNotJudged() {
        checker.watch("host", memory);
        Stream.of(7, 7, 8, 7).map(MisuseCheckerTest::unknownKey).forEach(host::emit);
        trace.from("stranger").emit(unknownKey(9));
        host.emit(new FunctionStopped(true, Map.of()));
        host.emit(unknownKey(7));
        checker.close();
        host.emit(unknownKey(10));

        assertThat(emitted).isEqualTo(checker.findings());
        assertThat(counts()).containsExactly(3L, 1L, 1L);
    }

    @Test
    void pastTheLimitFurtherObjectsShareOneFinding() {
        checker.watch("host", memory);
        IntStream.range(0, MisuseChecker.FINDING_LIMIT + 500).forEach(key -> host.emit(unknownKey(key)));
        host.emit(unknownKey(0));

        assertThat(emitted).hasSize(MisuseChecker.FINDING_LIMIT + 1);
        assertThat(counts()).startsWith(2L, 1L).endsWith(1L, 500L);
    }

    /** CQ 5 has raised an event, and the driver has taken so many events from its EQ. */
    private void fire(int taken) {
        RingMap ring = new RingMap(new PageList(new long[] {0x1000}, 12, 0), 2, 6);
        host.emit(new QueueCreated(QueueKind.EQ, 1, ring, 0, false));
        host.emit(new QueueCreated(QueueKind.CQ, 5, ring, 0x2000, false));
        Eqe eqe = new Eqe().allocate().eventType(EventType.COMP);
        eqe.completion().cqNumber(5);
        host.emit(new EqeWritten(1, 0, 0, Bytes.copyOf(eqe.buffer(), 0, Eqe.SIZE)));
        host.emit(new EqUpdated(1, taken, true));
    }

    private void complete(int counter) {
        Cqe cqe = new Cqe().allocate().opcode(CqeOpcode.REQ);
        host.emit(new CqeWritten(5, counter, counter, Bytes.copyOf(cqe.buffer(), 0, Cqe.SIZE)));
    }

    private List<Rule> rulesAtTheEnd() {
        checker.reportPending();
        checker.reportPending();
        assertThat(counts()).allMatch(count -> count == 1);
        return checker.findings().stream().map(Finding::rule).toList();
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "1, 1"})
    void aStaleArmCountsOnceItsEventIsAcknowledged(int taken, int findings) {
        checker.watch("host", memory);
        fire(taken);
        host.emit(new CqArmed(5, 0, false, 0, 0, true));

        assertThat(rulesAtTheEnd()).isEqualTo(Collections.nCopies(findings, Rule.CQ_ARM_STALE));
        assertThat(memory.residentBytes()).isZero();
    }

    /** The kernel has acknowledged the event, which may still wait for the process to ask for it. */
    @ParameterizedTest
    @CsvSource({"3, 60, 0", "2, 0, 0", "2, 60, 1"})
    void aGuestsStaleArmCountsOnlyIfACompletionThenWaitsInVain(int polled, int seconds, int findings) {
        checker.watchConcurrent("host", memory);
        checker.allow(Rule.CQ_NOT_INITIALISED);
        fire(1);
        for (int i = 0; i < 3; i++) {
            host.emit(new CqArmed(5, 0, false, i, i, true));
            complete(i);
        }
        memory.write(0x2000, new CqDoorbellRecord().allocate().updateCi(polled).buffer(), 0, CqDoorbellRecord.SIZE);
        clock.advanceTo(TimeUnit.SECONDS.toNanos(seconds));

        assertThat(rulesAtTheEnd()).isEqualTo(Collections.nCopies(findings, Rule.CQ_ARM_STALE));
    }

    @ParameterizedTest
    @CsvSource({"0, true, 0", "1, true, 1", "0, false, 1"})
    void aReceiveWhoseKeyIsGoneCountsUnlessItsCqGoesUnpolled(int polled, boolean destroyed, int findings) {
        checker.watchConcurrent("host", memory);
        checker.allow(Rule.CQ_NOT_INITIALISED);
        host.emit(new QueueCreated(
                QueueKind.CQ, 5, new RingMap(new PageList(new long[] {0x1000}, 12, 0), 6, 6), 0x2000, false));
        host.emit(new KeyRefused(
                QueueKind.SHARED_RECEIVE,
                7,
                1,
                0x1234,
                0,
                8,
                KeyAccess.LOCAL_WRITE,
                KeyFault.FREE,
                Bytes.copyOf(new byte[0]),
                false));
        ErrorCqe error = new ErrorCqe().allocate().opcode(CqeOpcode.RESP_ERR).syndrome(CqeSyndrome.LOCAL_PROT_ERR);
        host.emit(new CqeWritten(5, 0, 0, Bytes.copyOf(error.buffer(), 0, ErrorCqe.SIZE)));
        memory.write(0x2000, new CqDoorbellRecord().allocate().updateCi(polled).buffer(), 0, CqDoorbellRecord.SIZE);
        if (destroyed) {
            host.emit(new QueueDestroyed(QueueKind.CQ, 5));
        }

        assertThat(rulesAtTheEnd()).isEqualTo(Collections.nCopies(findings, Rule.MKEY_VIOLATION));
    }

    private void ring(int index, int posted) {
        ControlSegment doorbell =
                new ControlSegment().allocate().wqeIndex(index & 0xffff).qpn(9).ds(1);
        int counter = posted & 0xffff;
        host.emit(new DoorbellRung(
                QueueKind.SEND, 9, 16, counter, counter, counter, Bytes.copyOf(doorbell.buffer(), 0, 8)));
    }

    @Test
    void aGuestsDoorbellsMayLagByAnyDistanceButNotRunAhead() {
        checker.watchConcurrent("host", memory);
        checker.allow(Rule.SQ_OVERRUN);
        RingMap ring = new RingMap(new PageList(new long[] {0x1000}, 12, 0), 6, 6);
        host.emit(new QueueCreated(QueueKind.SEND, 9, ring, 0x2000, false));
        int total = 200_000;
        for (int index = 0; index < total; index++) {
            ring(index, Math.min(total, 8 * (index + 1)));
        }
        assertThat(checker.findings()).isEmpty();

        ring(total, total);
        assertThat(rulesAtTheEnd()).containsExactly(Rule.DOORBELL_BEFORE_WQE);
    }
}
