package org.hcaemu.bench;

import java.nio.ByteOrder;
import java.util.SplittableRandom;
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

    private final UnsafeBuffer ring = new UnsafeBuffer(new byte[ENTRIES * Cqe.SIZE]);
    private final Cqe cqe = new Cqe();
    private int next;

    @Setup
    public void fill() {
        new SplittableRandom(1).nextBytes(ring.byteArray());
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

    @Benchmark
    public long byHand() {
        int at = nextOffset();
        int opOwn = ring.getByte(at + 63) & 0xff;
        return Integer.toUnsignedLong(ring.getInt(at + 44, ByteOrder.BIG_ENDIAN))
                + (opOwn & 1)
                + (opOwn >>> 4)
                + (ring.getInt(at + 56, ByteOrder.BIG_ENDIAN) & 0xffffff)
                + (ring.getShort(at + 60, ByteOrder.BIG_ENDIAN) & 0xffff)
                + ring.getInt(at + 36, ByteOrder.BIG_ENDIAN);
    }

    private int nextOffset() {
        return (next++ & (ENTRIES - 1)) * Cqe.SIZE;
    }
}
