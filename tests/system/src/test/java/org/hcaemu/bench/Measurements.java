package org.hcaemu.bench;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs each benchmark once in a round, when a row first asks for it, in a JVM of its own. */
final class Measurements {
    /** A heap that grows during a run makes the larger of two sizes pay for the page faults. */
    private static final String[] HEAP = {"-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch", "-XX:+UseParallelGC"};

    private final Map<String, List<RunResult>> results = new HashMap<>();
    private final Map<String, Double> fastest = new HashMap<>();

    /** From now on each benchmark is run again. Its time is that of its best round. */
    void startRound() {
        results.clear();
    }

    /**
     * The fastest iteration's nanoseconds for one operation. A busy neighbour only adds time, and adds more to code
     * than to a copy, so ratios of medians move with the neighbour.
     */
    double nanos(String benchmark) {
        return nanos(benchmark, 0);
    }

    /** The same for a benchmark with a parameter, by the place of its value. */
    double nanos(String benchmark, int value) {
        double nanos =
                run(benchmark).get(value).getPrimaryResult().getStatistics().getMin();
        return fastest.merge(benchmark + value, nanos, Math::min);
    }

    /** The bytes allocated for one operation. */
    double bytes(String benchmark) {
        return run(benchmark)
                .get(0)
                .getSecondaryResults()
                .get("gc.alloc.rate.norm")
                .getScore();
    }

    private List<RunResult> run(String benchmark) {
        return results.computeIfAbsent(benchmark, name -> {
            // An iteration of whole runs must be long enough to take its share of garbage collection.
            boolean whole = name.startsWith("Scale");
            System.err.print("measuring " + name + ": ");
            try {
                List<RunResult> found = List.copyOf(new Runner(new OptionsBuilder()
                                .include(Pattern.quote("." + name) + "$")
                                .mode(Mode.AverageTime)
                                .timeUnit(TimeUnit.NANOSECONDS)
                                .forks(1)
                                .jvmArgsPrepend(HEAP)
                                .warmupIterations(whole || name.startsWith("Operation") ? 10 : 4)
                                .warmupTime(TimeValue.milliseconds(400))
                                .measurementIterations(whole ? 8 : 40)
                                .measurementTime(TimeValue.milliseconds(whole ? 300 : 50))
                                .addProfiler(GCProfiler.class)
                                .shouldFailOnError(true)
                                .verbosity(VerboseMode.SILENT)
                                .build())
                        .run());
                found.forEach(result -> System.err.printf(
                        Locale.ROOT,
                        "%.1f ns ",
                        result.getPrimaryResult().getStatistics().getMin()));
                System.err.println();
                return found;
            } catch (RunnerException e) {
                throw new IllegalStateException(name + " failed", e);
            }
        });
    }
}
