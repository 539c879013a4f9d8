package org.hcaemu.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** {@code bin/bench [--json] [ROW...]}: each figure of {@code docs/performance.md}, beside its baseline in one run. */
public final class Bench {
    private static final String SMALL_WRITE = "OperationBenchmark.smallWrite";

    private static final String COPY = "BaselineBenchmark.copy";
    private static final String FRAME = "FrameBenchmark.smallFrame";

    private record Row(String name, String target, ToDoubleFunction<Measurements> figure) {}

    private static final List<Row> ROWS = List.of(
            ratio("small_write_vs_ring", "<= 6", SMALL_WRITE, "BaselineBenchmark.ringWriteAndRead"),
            ratio("large_write_vs_copy", ">= 0.8", COPY, "OperationBenchmark.largeWrite"),
            ratio("large_read_vs_copy", ">= 0.8", COPY, "OperationBenchmark.largeRead"),
            ratio("shaped_write_vs_copy", ">= 0.3", COPY, "OperationBenchmark.largeWriteShaped"),
            ratio("flyweight_vs_raw", "<= 1.1", "FlyweightBenchmark.flyweight", "FlyweightBenchmark.byHand"),
            new Row("bytes_per_op", "< 1", run -> Stream.of(
                            SMALL_WRITE, "OperationBenchmark.smallSend", "OperationBenchmark.smallRead", FRAME)
                    .mapToDouble(run::bytes)
                    .max()
                    .orElseThrow()),
            ratio("idle_qps_slowdown", "<= 1.2", "OperationBenchmark.smallWriteAmongIdle", SMALL_WRITE),
            ratio("checks_slowdown", "<= 2", "OperationBenchmark.smallWriteChecked", SMALL_WRITE),
            new Row("testbed_ms", "<= 0.2", run -> run.nanos("ScaleBenchmark.testbed") / 1e6),
            new Row("idle_qp_bytes", "< 2048", run -> Footprint.idleQpBytes()),
            new Row("sparse_64gib_region_mib", "its page list", run -> Footprint.sparseRegionMib()),
            tenfold("hosts_x10", "ScaleBenchmark.hosts"),
            tenfold("qps_x10", "ScaleBenchmark.qps"),
            tenfold("messages_x10", "ScaleBenchmark.messages"),
            tenfold("failed_qps_x10", "ScaleBenchmark.failedQps"),
            tenfold("spent_faults_x10", "ScaleBenchmark.spentFaults"),
            tenfold("multicast_qps_x10", "ScaleBenchmark.multicastQps"),
            tenfold("unpolled_cqes_x10", "ScaleBenchmark.unpolledCqes"),
            ratio("flow_entries_slowdown", "about 1", "FrameBenchmark.smallFrameAmongManyEntries", FRAME),
            new Row(
                    "cache_lookup_x100",
                    "far below 100",
                    run -> run.nanos("CacheLookupBenchmark.hit", 1) / run.nanos("CacheLookupBenchmark.hit", 0)));

    private Bench() {}

    private static Row ratio(String name, String target, String over, String under) {
        return new Row(name, target, run -> run.nanos(over) / run.nanos(under));
    }

    private static Row tenfold(String name, String benchmark) {
        return new Row(name, "<= 12", run -> run.nanos(benchmark, 1) / run.nanos(benchmark, 0));
    }

    public static void main(String[] args) {
        List<String> chosen = new ArrayList<>(List.of(args));
        boolean json = chosen.remove("--json");
        List<String> names = ROWS.stream().map(Row::name).toList();
        if (!names.containsAll(chosen)) {
            System.err.println("usage: bin/bench [--json] [ROW...]\nrows: " + String.join(" ", names));
            System.exit(chosen.contains("--help") ? 0 : 2);
        }
        Measurements run = new Measurements();
        List<Row> rows = ROWS.stream()
                .filter(row -> chosen.isEmpty() || chosen.contains(row.name()))
                .toList();
        // A neighbour may be busy for longer than one benchmark takes, so each is run at two times.
        rows.forEach(row -> row.figure().applyAsDouble(run));
        run.startRound();
        StringJoiner out = json ? new StringJoiner(", ", "{", "}") : new StringJoiner("\n");
        for (Row row : rows) {
            String format = json ? "\"%s\": %.3f" : "%-26s %10.3f   target %s";
            out.add(String.format(Locale.ROOT, format, row.name(), row.figure().applyAsDouble(run), row.target()));
        }
        System.out.println(out);
    }
}
