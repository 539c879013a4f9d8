package org.hcaemu.device.rules;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.kit.bus.TestedDevice;
import org.hcaemu.kit.rig.ScriptStep;
import org.hcaemu.kit.rules.NumberedRule;
import org.junit.jupiter.api.Test;

/**
 * The one test that {@code bin/mutate} runs: the catalogue and the model's own rules, a try of each in turn. Mutants
 * come line by line, so the rule that has just killed one goes first for the next.
 */
class MutantHunt {
    private static final int ROUNDS = 6;
    private static final long ENDLESS_NANOS = 4_000_000_000L;

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final List<NumberedRule> RULES = new ArrayList<>(ModelRulesTest.rules());

    static {
        RULES.addAll(NumberedRule.catalogue());
    }

    /** The processor time of the test's thread when the current try began, or -1 between tries. */
    private static volatile long tryStart = -1;

    private static volatile long hunter;

    static {
        Thread watchdog = new Thread(MutantHunt::watch);
        watchdog.setDaemon(true);
        watchdog.start();
    }

    @Test
    void everyRuleHolds() {
        hunter = Thread.currentThread().getId();
        TestedDevice device = new Observed(AdapterConfig.defaults());
        for (int round = 0; round < ROUNDS; round++) {
            for (NumberedRule rule : List.copyOf(RULES)) {
                if (round == 0 || !rule.holds().once()) {
                    check(rule, device, new SplittableRandom(31L * rule.id().hashCode() + round));
                }
            }
        }
    }

    private static void check(NumberedRule rule, TestedDevice device, SplittableRandom random) {
        tryStart = THREADS.getCurrentThreadCpuTime();
        try {
            rule.check(
                    device,
                    random.longs(rule.holds().steps() + 1L)
                            .mapToObj(ScriptStep::new)
                            .toList());
        } catch (RuntimeException e) {
            RULES.remove(rule);
            RULES.add(0, rule);
            throw new AssertionError(rule + ": " + e.getMessage(), e);
        } finally {
            tryStart = -1;
        }
    }

    /** PIT's own limit is on the wall clock, so on a busy machine it would count a survivor as killed. */
    private static void watch() {
        while (true) {
            LockSupport.parkNanos(ENDLESS_NANOS / 20);
            long start = tryStart;
            if (start >= 0 && THREADS.getThreadCpuTime(hunter) - start > ENDLESS_NANOS) {
                Runtime.getRuntime().halt(1);
            }
        }
    }
}
