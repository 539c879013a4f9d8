package com.example;

import java.nio.charset.StandardCharsets;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;

/** The code under test: appends text to a log in another host's memory, by RDMA WRITE. */
public final class RemoteLog {
    private static final int BYTES = 64 * 1024;

    private final MemoryRegion staging;
    private final MemoryRegion log;
    private final CompletionQueue cq;
    private final QueuePair qp;
    private int length;

    public RemoteLog(RdmaDevice writer, RdmaDevice keeper) {
        ProtectionDomain mine = writer.allocatePd();
        ProtectionDomain theirs = keeper.allocatePd();
        staging = mine.allocateRegion(BYTES);
        log = theirs.allocateRegion(BYTES);
        cq = writer.createCq(4);
        qp = mine.createQp(cq);
        qp.connect(theirs.createQp(keeper.createCq(4)));
    }

    /** Without the wait, the next call would change a buffer that is in flight, and the tests would say so. */
    public void append(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        staging.buffer().put(0, bytes);
        qp.write(log.remote(), length)
                .from(staging, 0, bytes.length)
                .signalled()
                .post();
        cq.await().check();
        length += bytes.length;
    }

    /** What the keeper has. */
    public String text() {
        return log.buffer().getString(0, length);
    }
}
