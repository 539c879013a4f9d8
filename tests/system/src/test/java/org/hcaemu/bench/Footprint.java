package org.hcaemu.bench;

import java.lang.ref.Reference;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.MemoryRegion;

/** Heap that stays in use, by the difference between two full collections. */
final class Footprint {
    private static final int QPS = 20_000;
    private static final long REGION = 64L << 30;

    private Footprint() {}

    /** A connected QP that has never been posted to, in the adapter and the driver together. */
    static double idleQpBytes() {
        Connection connection = new Connection(OperationBenchmark.SMALL, false);
        long before = used();
        for (int i = 0; i < QPS / 2; i++) {
            connection
                    .local
                    .domain()
                    .createQp(connection.sendCq)
                    .connect(connection.far.domain().createQp(connection.receiveCq));
        }
        long after = used();
        Reference.reachabilityFence(connection);
        return (double) (after - before) / QPS;
    }

    /** A registered region of 64 GiB, whose last bytes an RDMA WRITE has touched. */
    static double sparseRegionMib() {
        Connection connection = new Connection(OperationBenchmark.SMALL, false);
        connection.local.buffer().putLong(0, REGION);
        long before = used();
        MemoryRegion region = connection.far.domain().allocateRegion(REGION, Access.ALL);
        connection
                .sender
                .write(region.remote(), REGION - 8)
                .from(connection.local, 0, 8)
                .signalled()
                .post();
        connection.sendCq.await().check();
        long after = used();
        if (region.buffer().getLong(REGION - 8) != REGION) {
            throw new IllegalStateException("the bytes did not arrive");
        }
        return (after - before) / (double) (1 << 20);
    }

    private static long used() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
