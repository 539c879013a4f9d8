package org.hcaemu.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.fabric.Fault;
import org.hcaemu.fabric.Link;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.FrameFaulted;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** A whole run, from an empty testbed to a closed one, at two sizes of each kind. */
@State(Scope.Thread)
public class ScaleBenchmark {
    private static final int BYTES = OperationBenchmark.SMALL;
    private static final int MANY = 1000;

    /** 239.0.0.0. */
    private static final int MULTICAST = 0xef000000;

    /** The factor on a run's size. */
    @State(Scope.Thread)
    public static class Size {
        @Param({"1", "10"})
        public int times;
    }

    /** What a property test pays for each try. */
    @Benchmark
    public void testbed() {
        writeAfter(connection -> {}, 1);
    }

    @Benchmark
    public void hosts(Size size) {
        try (Testbed testbed = new Testbed()) {
            run(testbed, 20 * size.times, 1);
        }
    }

    @Benchmark
    public void qps(Size size) {
        try (Testbed testbed = new Testbed()) {
            run(testbed, 2, 500 * size.times);
        }
    }

    @Benchmark
    public void messages(Size size) {
        writeAfter(connection -> {}, 100_000 * size.times);
    }

    @Benchmark
    public void failedQps(Size size) {
        int count = MANY * size.times;
        writeAfter(
                connection -> {
                    for (int i = 0; i < count; i++) {
                        connection.local.domain().createQp(connection.sendCq).toError();
                    }
                },
                10 * count);
    }

    /** Each fault drops one WRITE, which is then sent again. */
    @Benchmark
    public void spentFaults(Size size) {
        int count = MANY * size.times;
        writeAfter(
                connection -> {
                    Link link = connection.alice.link();
                    for (int i = 0; i < count; i++) {
                        link.inject(Fault.drop().nth(1));
                        connection.write(BYTES, i);
                    }
                    if (link.count(FrameFaulted.Fate.DROPPED) != count) {
                        throw new IllegalStateException("not every fault has struck");
                    }
                },
                10 * count);
    }

    /** Each QP is still in a group of its own when it is destroyed. */
    @Benchmark
    public void multicastQps(Size size) {
        writeAfter(
                connection -> {
                    for (int i = 0; i < MANY * size.times; i++) {
                        QueuePair qp = connection.local.domain().createQp(new QpOptions(QpType.UD, connection.sendCq));
                        qp.activate();
                        qp.join(Gid.ipv4(MULTICAST + i));
                    }
                },
                1);
    }

    /** Each QP has a CQE in one CQ, which nobody polls. */
    @Benchmark
    public void unpolledCqes(Size size) {
        int count = MANY * size.times;
        writeAfter(
                connection -> {
                    CompletionQueue cq = connection.alice.device().createCq(count);
                    for (int i = 0; i < count; i++) {
                        QueuePair qp = connection.local.domain().createQp(cq);
                        qp.connect(connection.far.domain().createQp(connection.receiveCq));
                        qp.nop().signalled().post();
                    }
                    connection.testbed.runUntilIdle();
                    if (cq.query().producerCounter() != count) {
                        throw new IllegalStateException("not every QP has a CQE");
                    }
                },
                1);
    }

    private static void writeAfter(Consumer<Connection> preparation, int writes) {
        try (Connection connection = new Connection(BYTES, false)) {
            preparation.accept(connection);
            connection.scramble();
            for (int i = 0; i < writes; i++) {
                connection.write(BYTES, i);
            }
            connection.verify();
        }
    }

    /** Hosts in pairs; each connection carries one WRITE, and all are in flight at once. */
    private static void run(Testbed testbed, int hosts, int connectionsPerPair) {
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
