package org.hcaemu.bench;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What the emulator is measured against: the cost of moving the same bytes with no adapter in between. */
@State(Scope.Thread)
public class BaselineBenchmark {
    private static final int SMALL = OperationBenchmark.SMALL;
    private static final int LARGE = OperationBenchmark.LARGE;

    private final OneToOneRingBuffer ring = new OneToOneRingBuffer(
            new UnsafeBuffer(ByteBuffer.allocateDirect(4096 + RingBufferDescriptor.TRAILER_LENGTH)));
    private final UnsafeBuffer from = new UnsafeBuffer(new byte[LARGE]);
    private final UnsafeBuffer to = new UnsafeBuffer(new byte[LARGE]);
    private final MessageHandler reader = (type, buffer, index, length) -> to.putBytes(0, buffer, index, length);

    @Setup
    public void fill() {
        new SplittableRandom(1).nextBytes(from.byteArray());
    }

    @TearDown
    public void verify() {
        if (!Arrays.equals(from.byteArray(), 0, SMALL, to.byteArray(), 0, SMALL)) {
            throw new IllegalStateException("the bytes did not arrive");
        }
    }

    /** A message is copied in and out. A read that meets the padding at the end takes nothing, and is repeated. */
    @Benchmark
    public int ringWriteAndRead() {
        ring.write(1, from, 0, SMALL);
        int read = ring.read(reader, 1);
        return read > 0 ? read : ring.read(reader, 1);
    }

    @Benchmark
    public void copy() {
        to.putBytes(0, from, 0, LARGE);
    }
}
