package org.hcaemu.kit.rules;

import java.util.Iterator;
import java.util.List;
import java.util.Random;
import net.jqwik.api.RandomGenerator;
import net.jqwik.api.Shrinkable;
import net.jqwik.api.sessions.JqwikSession;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.kit.bus.DeviceLost;
import org.hcaemu.kit.bus.TestedDevice;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.NotAdvertised;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.ScriptStep;
import org.hcaemu.kit.rig.Violation;
import org.jspecify.annotations.Nullable;

/** Holds one device to rules. jqwik generates each rule's scripts, and offers the smaller ones when a script fails. */
public final class Examiner {
    private static final int FEWEST_RUNS = 30;

    private final TestedDevice device;
    private final long seed;
    private final int tries;
    private int shrinkingRuns;
    private boolean lost;
    private LinkLayer link = LinkLayer.ETHERNET;

    /** The first failure is shrunk for at most {@code shrinkingRuns} further runs; later ones get fewer. */
    public Examiner(TestedDevice device, long seed, int tries, int shrinkingRuns) {
        this.device = device;
        this.seed = seed;
        this.tries = tries;
        this.shrinkingRuns = shrinkingRuns;
    }

    /** That of the device, once a rule has run. */
    public LinkLayer link() {
        return link;
    }

    /** A rule's scripts depend on the seed and its name alone, so it fails the same way when it is run by itself. */
    public Verdict examine(NumberedRule rule) {
        if (lost) {
            return new Verdict(rule, Verdict.Result.NOT_RUN, 0, 0, "the device was lost before this rule", List.of());
        }
        JqwikSession.start();
        try {
            return falsify(
                    rule,
                    rule.scripts().generator(tries),
                    new Random(seed * 31 + rule.id().hashCode()));
        } finally {
            JqwikSession.finish();
        }
    }

    private Verdict falsify(NumberedRule rule, RandomGenerator<List<ScriptStep>> scripts, Random random) {
        long start = System.nanoTime();
        int wanted = rule.holds().once() ? 1 : tries;
        for (int done = 1; done <= wanted; done++) {
            Shrinkable<List<ScriptStep>> script = scripts.next(random);
            try {
                Counterexample failure = run(rule, script);
                if (failure != null) {
                    Counterexample least = shrink(rule, failure);
                    return new Verdict(
                            rule,
                            Verdict.Result.FAILED,
                            done,
                            System.nanoTime() - start,
                            least.message,
                            least.script.value());
                }
            } catch (NotAdvertised e) {
                return new Verdict(
                        rule,
                        Verdict.Result.SKIPPED,
                        0,
                        System.nanoTime() - start,
                        String.valueOf(e.getMessage()),
                        List.of());
            }
        }
        return new Verdict(rule, Verdict.Result.PASSED, wanted, System.nanoTime() - start, "", List.of());
    }

    private record Counterexample(Shrinkable<List<ScriptStep>> script, String message, int steps, long weight) {
        boolean isSimplerThan(Counterexample other) {
            return steps < other.steps || (steps == other.steps && weight < other.weight);
        }
    }

    /** Null if the rule holds. Values that a device makes up can break the kit's driver, which is its failure too. */
    private @Nullable Counterexample run(NumberedRule rule, Shrinkable<List<ScriptStep>> script) {
        List<ScriptStep> steps = script.value();
        try {
            Rig rig = new Rig(device, new Choices(steps));
            link = rig.link();
            rule.check(rig);
            return null;
        } catch (NotAdvertised e) {
            throw e;
        } catch (RuntimeException e) {
            lost |= e instanceof DeviceLost;
            String message =
                    e instanceof Violation || lost ? String.valueOf(e.getMessage()) : "the run broke down: " + e;
            return new Counterexample(
                    script,
                    message,
                    steps.size(),
                    steps.stream().mapToLong(ScriptStep::weight).sum());
        }
    }

    private Counterexample shrink(NumberedRule rule, Counterexample first) {
        Counterexample least = first;
        Iterator<Shrinkable<List<ScriptStep>>> candidates =
                least.script.shrink().iterator();
        for (int runs = 0; runs < shrinkingRuns && !lost && candidates.hasNext(); runs++) {
            Counterexample next = run(rule, candidates.next());
            if (next != null && (lost || next.isSimplerThan(least))) {
                least = next;
                candidates = least.script.shrink().iterator();
            }
        }
        shrinkingRuns -= shrinkingRuns > FEWEST_RUNS ? shrinkingRuns / 4 : 0;
        return least;
    }
}
