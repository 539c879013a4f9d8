package org.hcaemu.bench;

import java.nio.ByteOrder;
import java.util.SplittableRandom;
import org.agrona.BufferUtil;
import org.agrona.UnsafeApi;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.cq.Cqe;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The fields that a driver takes from each CQE of a ring, read through the flyweight and by hand. */
@State(Scope.Thread)
public class FlyweightBenchmark {
    private static final int ENTRIES = 256;
    private static final boolean SWAP = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;

    private final byte[] bytes = new byte[ENTRIES * Cqe.SIZE];
    private final UnsafeBuffer ring = new UnsafeBuffer(bytes);
    private final Cqe cqe = new Cqe();
    private int next;

    @Setup
    public void fill() {
        new SplittableRandom(1).nextBytes(bytes);
        long byFlyweight = flyweight();
        next = 0;
        if (byFlyweight != byHand()) {
            throw new IllegalStateException("the two ways read different values");
        }
    }

    @Benchmark
    public long flyweight() {
        cqe.wrap(ring, nextOffset());
        return cqe.byteCnt() + cqe.owner() + cqe.opcode() + cqe.qpn() + cqe.wqeCounter() + cqe.immediate();
    }

    /** The least that it can take: three loads, with no check of bounds. */
    @Benchmark
    public long byHand() {
        long at = BufferUtil.ARRAY_BASE_OFFSET + nextOffset();
        long tail = bigEndian(UnsafeApi.getLong(bytes, at + 56));
        return Integer.toUnsignedLong(bigEndian(UnsafeApi.getInt(bytes, at + 44)))
                + (tail & 1)
                + (tail >>> 4 & 0xf)
                + (tail >>> 32 & 0xffffff)
                + (tail >>> 16 & 0xffff)
                + bigEndian(UnsafeApi.getInt(bytes, at + 36));
    }

    private static long bigEndian(long value) {
        return SWAP ? Long.reverseBytes(value) : value;
    }

    private static int bigEndian(int value) {
        return SWAP ? Integer.reverseBytes(value) : value;
    }

    private int nextOffset() {
        return (next++ & (ENTRIES - 1)) * Cqe.SIZE;
    }
}
