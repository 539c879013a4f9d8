package org.hcaemu.bench;

import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.registration.CachePolicy;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.registration.Registrations;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.testbed.Testbed;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** A hit in the registration cache, from request to release, for a random one of many regions. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgsAppend = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED")
public class CacheLookupBenchmark {
    private static final int REGION = 256;

    @Param({"1000", "100000"})
    public int regions;

    private final SplittableRandom random = new SplittableRandom(1);
    private Testbed testbed;
    private Registrations cache;
    private HostBuffer buffer;

    @Setup
    public void register() {
        testbed = new Testbed();
        RdmaDevice device = testbed.addHost("host").device();
        cache = new Registrations(device.allocatePd(), CachePolicy.internal(regions));
        buffer = device.allocate((long) regions * REGION);
        for (long i = 0; i < regions; i++) {
            cache.register(buffer.slice(i * REGION, REGION)).close();
        }
    }

    @Benchmark
    public int hit() {
        try (Registration found = cache.register(buffer.slice((long) random.nextInt(regions) * REGION + 8, 64))) {
            return found.region().lkey();
        }
    }

    @TearDown
    public void checkThatAllWereHits() {
        if (cache.misses() != regions) {
            throw new IllegalStateException(cache.misses() + " keys for " + regions + " regions");
        }
        testbed.close();
    }
}
