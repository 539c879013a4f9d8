package org.hcaemu.fabric;

import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.trace.FrameFaulted.Fate;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * Something that a link does to frames. A fault is immutable, and strikes every frame that the link's host sends until
 * it is narrowed.
 *
 * <pre>{@code
 * link.inject(Fault.drop().withProbability(0.05));
 * link.inject(Fault.drop().only(Traffic.ACK).nth(3));
 * }</pre>
 */
public final class Fault {
    private static final int ANY = -1;
    private static final long UNSET = 0;

    /** What happens to a frame. The times are those by which it is held back. */
    record Effect(Fate fate, long leastNanos, long mostNanos) {}

    /** Which frames count. */
    record Aim(boolean inbound, Traffic traffic, int qp, int psn) {
        boolean matches(@Nullable Packet packet) {
            return traffic.includes(packet)
                    && (qp == ANY || (packet != null && packet.destinationQp == qp))
                    && (psn == ANY || (packet != null && packet.psn == psn));
        }

        boolean takesQp(int number) {
            return qp == ANY || qp == number;
        }
    }

    /** Which of the frames that count are struck. Any of the three numbers may be {@link #UNSET}. */
    record Odds(double probability, long nth, long count, long every) {
        boolean strikes(long number, SplittableRandom random) {
            long period = every == UNSET ? 1 : every;
            long past = number - first();
            return past >= 0 && past % period == 0 && past / period < most() && random.nextDouble() < probability;
        }

        /** The number of the first frame that it may strike. */
        long first() {
            return nth != UNSET ? nth : Math.max(every, 1);
        }

        /** Whether it can strike no frame after the one of this number. */
        boolean endsBy(long number) {
            return number >= first() && (number - first()) / Math.max(every, 1) >= most() - 1;
        }

        private long most() {
            return count != UNSET ? count : nth != UNSET && every == UNSET ? 1 : Long.MAX_VALUE;
        }
    }

    private final Effect effect;
    private final Aim aim;
    private final Odds odds;
    private final boolean optional;

    private Fault(Effect effect, Aim aim, Odds odds, boolean optional) {
        this.effect = effect;
        this.aim = aim;
        this.odds = odds;
        this.optional = optional;
    }

    private static Fault of(Fate fate, long leastNanos, long mostNanos) {
        return new Fault(
                new Effect(fate, leastNanos, mostNanos),
                new Aim(false, Traffic.ANY, ANY, ANY),
                new Odds(1, UNSET, UNSET, UNSET),
                false);
    }

    /** Loses the frame. */
    public static Fault drop() {
        return of(Fate.DROPPED, 0, 0);
    }

    /** Delivers the frame twice. */
    public static Fault duplicate() {
        return of(Fate.DUPLICATED, 0, 0);
    }

    /** Flips one seeded bit past the frame's Ethernet header, and delivers it as if its FCS were good. */
    public static Fault corrupt() {
        return of(Fate.CORRUPTED, 0, 0);
    }

    /** Holds the frame back for this long, while later frames overtake it. */
    public static Fault delay(Duration time) {
        return of(Fate.DELAYED, Link.nanos(time), Link.nanos(time));
    }

    /** Holds the frame back for a seeded time, from a nanosecond to {@code atMost}, while later frames overtake it. */
    public static Fault reorder(Duration atMost) {
        return of(Fate.DELAYED, 1, Math.max(1, Link.nanos(atMost)));
    }

    /** Strikes the frames that come to the link's host, in place of those that it sends. */
    public Fault inbound() {
        return new Fault(effect, new Aim(true, aim.traffic, aim.qp, aim.psn), odds, optional);
    }

    /** Counts and strikes only this kind of frame. */
    public Fault only(Traffic traffic) {
        return new Fault(
                effect, new Aim(aim.inbound, Objects.requireNonNull(traffic), aim.qp, aim.psn), odds, optional);
    }

    /** Counts and strikes only RoCE packets for this QP. */
    public Fault toQp(int qpNumber) {
        return new Fault(
                effect, new Aim(aim.inbound, aim.traffic, in24Bits("a QP number", qpNumber), aim.psn), odds, optional);
    }

    /** Counts and strikes only RoCE packets with this PSN, retransmissions too. */
    public Fault withPsn(int psn) {
        return new Fault(effect, new Aim(aim.inbound, aim.traffic, aim.qp, in24Bits("a PSN", psn)), odds, optional);
    }

    /** Strikes each frame with this seeded probability, from 0 to 1. */
    public Fault withProbability(double probability) {
        if (!(probability >= 0 && probability <= 1)) {
            throw new IllegalArgumentException("a probability is from 0 to 1, not " + probability);
        }
        return new Fault(effect, aim, new Odds(probability, odds.nth, odds.count, odds.every), optional);
    }

    /** Strikes only the nth frame, counted from 1 and from when the fault is injected. */
    public Fault nth(long n) {
        return new Fault(effect, aim, new Odds(odds.probability, positive(n), UNSET, odds.every), optional);
    }

    /** Strikes only {@code count} frames in a row, starting at the nth. */
    public Fault nth(long n, long count) {
        return new Fault(effect, aim, new Odds(odds.probability, positive(n), positive(count), odds.every), optional);
    }

    /** Strikes only every nth frame. With {@link #nth}, that says which is the first, and how many are struck. */
    public Fault every(long n) {
        return new Fault(effect, aim, new Odds(odds.probability, odds.nth, odds.count, positive(n)), optional);
    }

    /** Makes it no mistake if the fault never has a frame to strike, as when faults are generated at random. */
    public Fault optional() {
        return new Fault(effect, aim, odds, true);
    }

    boolean isOptional() {
        return optional;
    }

    private static long positive(long n) {
        if (n < 1) {
            throw new IllegalArgumentException("frames are counted from 1, not " + n);
        }
        return n;
    }

    private static int in24Bits(String what, int value) {
        if (Wrapping.to24(value) != value) {
            throw new IllegalArgumentException(what + " has 24 bits: " + value + " does not fit");
        }
        return value;
    }

    Effect effect() {
        return effect;
    }

    Aim aim() {
        return aim;
    }

    Odds odds() {
        return odds;
    }

    /** The fault in words. */
    @Override
    public String toString() {
        StringJoiner words = new StringJoiner(", ").add(effect.fate.name().toLowerCase(Locale.ROOT));
        add(words, effect.mostNanos > 0, "by " + effect.leastNanos + " to " + effect.mostNanos + " ns");
        add(words, aim.inbound, "inbound");
        add(words, aim.traffic != Traffic.ANY, "only " + aim.traffic);
        add(words, aim.qp != ANY, "to QP 0x" + Integer.toHexString(aim.qp));
        add(words, aim.psn != ANY, "psn " + aim.psn);
        add(
                words,
                odds.nth != UNSET,
                (odds.most() == Long.MAX_VALUE ? "" : odds.most() + " ") + "from number " + odds.nth);
        add(words, odds.every > 1, "every " + odds.every);
        add(words, odds.probability != 1, "probability " + odds.probability);
        return words.toString();
    }

    private static void add(StringJoiner words, boolean wanted, String text) {
        if (wanted) {
            words.add(text);
        }
    }
}
