package org.hcaemu.bench;

import java.util.ArrayList;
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
    private final Map<String, List<Double>> times = new HashMap<>();

    /** From now on each benchmark is run again. Its time comes from the iterations of all rounds. */
    void startRound() {
        results.clear();
    }

    /** The nanoseconds for one operation, in the median iteration. */
    double nanos(String benchmark) {
        return nanos(benchmark, 0);
    }

    /** The same for a benchmark with a parameter, by the place of its value. */
    double nanos(String benchmark, int value) {
        run(benchmark);
        return median(times.get(benchmark + value));
    }

    private static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    private void note(String key, RunResult result) {
        List<Double> round = result.getAggregatedResult().getIterationResults().stream()
                .map(iteration -> iteration.getPrimaryResult().getScore())
                .toList();
        times.computeIfAbsent(key, first -> new ArrayList<>()).addAll(round);
        System.err.printf(Locale.ROOT, "%.1f ns ", median(round));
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
            // Bringing adapters up runs much code, whose compiling takes a dozen seconds.
            int warmUps = name.endsWith(".testbed") ? 40 : whole || name.startsWith("Operation") ? 10 : 4;
            System.err.print("measuring " + name + ": ");
            try {
                List<RunResult> found = List.copyOf(new Runner(new OptionsBuilder()
                                .include(Pattern.quote("." + name) + "$")
                                .mode(Mode.AverageTime)
                                .timeUnit(TimeUnit.NANOSECONDS)
                                .forks(1)
                                .jvmArgsPrepend(HEAP)
                                .warmupIterations(warmUps)
                                .warmupTime(TimeValue.milliseconds(400))
                                .measurementIterations(whole ? 8 : 40)
                                .measurementTime(TimeValue.milliseconds(whole ? 300 : 50))
                                .addProfiler(GCProfiler.class)
                                .shouldFailOnError(true)
                                .verbosity(VerboseMode.SILENT)
                                .build())
                        .run());
                for (int value = 0; value < found.size(); value++) {
                    note(name + value, found.get(value));
                }
                System.err.println();
                return found;
            } catch (RunnerException e) {
                throw new IllegalStateException(name + " failed", e);
            }
        });
    }
}
