package org.hcaemu.bench;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.testbed.Testbed;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** A whole run, from an empty testbed to the last verified completion, at two sizes of each kind. */
@State(Scope.Thread)
public class ScaleBenchmark {
    private static final int BYTES = OperationBenchmark.SMALL;

    /** What a property test pays for each try. */
    @Benchmark
    public void testbed() {
        messages(1);
    }

    @Benchmark
    public void hosts20() {
        run(20, 1);
    }

    @Benchmark
    public void hosts200() {
        run(200, 1);
    }

    @Benchmark
    public void qps1000() {
        run(2, 500);
    }

    @Benchmark
    public void qps10000() {
        run(2, 5000);
    }

    @Benchmark
    public void messages100000() {
        messages(100_000);
    }

    @Benchmark
    public void messages1000000() {
        messages(1_000_000);
    }

    private static void messages(int count) {
        try (Connection connection = new Connection(BYTES, false)) {
            connection.scramble();
            for (int i = 0; i < count; i++) {
                connection.write(BYTES, i);
            }
            connection.verify();
        }
    }

    /** Hosts in pairs; each connection carries one WRITE, and all are in flight at once. */
    private static void run(int hosts, int connectionsPerPair) {
        Testbed testbed = new Testbed();
        List<CompletionQueue> cqs = new ArrayList<>();
        List<MemoryRegion> targets = new ArrayList<>();
        List<Runnable> posts = new ArrayList<>();
        for (int host = 0; host < hosts; host += 2) {
            ProtectionDomain a = testbed.addHost("a" + host).device().allocatePd();
            ProtectionDomain b = testbed.addHost("b" + host).device().allocatePd();
            CompletionQueue cqA = a.device().createCq(connectionsPerPair);
            CompletionQueue cqB = b.device().createCq(1);
            MemoryRegion source = a.allocateRegion(BYTES);
            MemoryRegion target = b.allocateRegion(BYTES, Access.ALL);
            source.buffer().putLong(0, targets.size() + 1);
            cqs.add(cqA);
            targets.add(target);
            for (int i = 0; i < connectionsPerPair; i++) {
                QueuePair qp = a.createQp(cqA);
                qp.connect(b.createQp(cqB));
                posts.add(() -> qp.write(target.remote(), 0)
                        .from(source, 0, BYTES)
                        .signalled()
                        .post());
            }
        }
        posts.forEach(Runnable::run);
        WorkCompletion completion = new WorkCompletion();
        for (int pair = 0; pair < cqs.size(); pair++) {
            for (int i = 0; i < connectionsPerPair; i++) {
                cqs.get(pair).await(completion).check();
            }
            if (targets.get(pair).buffer().getLong(0) != pair + 1) {
                throw new IllegalStateException("the bytes did not arrive");
            }
        }
    }
}
