package org.hcaemu.kit;

import java.time.Duration;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import org.hcaemu.fabric.Fault;
import org.hcaemu.fabric.Link;
import org.hcaemu.fabric.Traffic;

/** Generates what a link does to frames. Give each fault of a schedule to {@link Link#inject}. */
public final class FaultArbitraries {
    private static final int MAX_FAULTS = 4;
    private static final int MAX_AIM = 20;
    private static final int MAX_PERCENT = 20;

    private FaultArbitraries() {}

    /** Up to four faults that each strike one frame. An RC connection with seven retries survives any of them. */
    public static Arbitrary<List<Fault>> survivableSchedules() {
        return aimed().list().ofMaxSize(MAX_FAULTS);
    }

    /** Up to four faults, which may also strike a fifth of all frames, or all from some point on. */
    public static Arbitrary<List<Fault>> schedules() {
        Arbitrary<Fault> random = Combinators.combine(
                        kinds(), Arbitraries.integers().between(1, MAX_PERCENT))
                .as((fault, percent) -> fault.withProbability(percent / 100.0));
        Arbitrary<Fault> lasting = Combinators.combine(
                        kinds(), Arbitraries.integers().between(1, MAX_AIM))
                .as((fault, first) -> fault.nth(first, Integer.MAX_VALUE));
        return Arbitraries.oneOf(aimed(), random, lasting).list().ofMaxSize(MAX_FAULTS);
    }

    private static Arbitrary<Fault> aimed() {
        return Combinators.combine(kinds(), Arbitraries.integers().between(1, MAX_AIM))
                .as((fault, number) -> fault.nth(number));
    }

    private static Arbitrary<Fault> kinds() {
        Arbitrary<Fault> late =
                Arbitraries.integers().between(1, 100).map(micros -> Fault.delay(Duration.ofNanos(micros * 1000L)));
        Arbitrary<Fault> effects = Arbitraries.oneOf(
                        Arbitraries.of(Fault.drop(), Fault.duplicate(), Fault.corrupt()), late)
                .map(Fault::optional);
        return Combinators.combine(
                        effects,
                        Arbitraries.of(Traffic.ANY, Traffic.REQUEST, Traffic.RESPONSE),
                        Arbitraries.of(false, true))
                .as((fault, traffic, inbound) -> inbound ? fault.only(traffic).inbound() : fault.only(traffic));
    }
}
