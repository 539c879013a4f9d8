package org.hcaemu.bench;

import java.time.Duration;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Whole operations, through the driver, the bus, both adapters and the link. Each iteration's bytes are verified. */
@State(Scope.Thread)
public class OperationBenchmark {
    static final int SMALL = 64;
    static final int LARGE = 1 << 20;
    static final int IDLE = 100_000;

    private Connection connection;
    private long id;

    @Setup
    public void connect(BenchmarkParams params) {
        String name = params.getBenchmark();
        connection = new Connection(name.contains(".large") ? LARGE : SMALL, name.endsWith("Checked"));
        if (name.endsWith("AmongIdle")) {
            connection.addIdle(IDLE);
        }
        if (name.endsWith("Shaped")) {
            connection.testbed.hosts().forEach(host -> host.link()
                    .rate(100_000_000_000L)
                    .delay(Duration.ofNanos(1000)));
        }
    }

    @Setup(Level.Iteration)
    public void scramble() {
        connection.scramble();
    }

    @TearDown(Level.Iteration)
    public void verify() {
        connection.verify();
    }

    @Benchmark
    public void smallWrite() {
        connection.write(SMALL, ++id);
    }

    @Benchmark
    public void smallWriteChecked() {
        connection.write(SMALL, ++id);
    }

    @Benchmark
    public void smallWriteAmongIdle() {
        connection.write(SMALL, ++id);
    }

    @Benchmark
    public void largeWrite() {
        connection.write(LARGE, ++id);
    }

    @Benchmark
    public void largeWriteShaped() {
        connection.write(LARGE, ++id);
    }

    @Benchmark
    public void smallRead() {
        connection.read(SMALL, ++id);
    }

    @Benchmark
    public void largeRead() {
        connection.read(LARGE, ++id);
    }

    @Benchmark
    public void smallSend() {
        connection.receiver.receive().into(connection.far, 0, SMALL).id(++id).post();
        connection
                .sender
                .send()
                .from(connection.local, 0, SMALL)
                .id(id)
                .signalled()
                .post();
        connection.expect(connection.sendCq, id);
        connection.expect(connection.receiveCq, id);
    }
}
