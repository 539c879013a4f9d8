package org.hcaemu.host.verbs;

import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.ServiceType;

/** The driver's own REG_UMR QP, which changes the translations of any PD's keys while other queues stand still. */
final class TranslationWriter {
    /** The longest list of one UMR, which is inline. */
    static final int MAX_BYTES = 512;

    /** Room for the UMRs of handlers that run while one is awaited. */
    private static final int WQEBBS = 256;

    private final CompletionQueue cq;
    private final QueuePair qp;
    private long posted;
    private long completed;

    TranslationWriter(RdmaDevice device) {
        Consumer<QpContext> type = context -> context.st(ServiceType.REG_UMR);
        cq = device.createCq(WQEBBS);
        qp = device.allocatePd()
                .createQp(new QpOptions(QpType.RC, cq)
                        .sendDepth(WQEBBS)
                        .receiveDepth(0)
                        .edit(type));
        qp.connect(qp, new ConnectionOptions().mtu(256).edit(type));
    }

    /** Replaces translations from this offset of a key's list on, and waits until that is done. */
    void write(int key, long offset, DirectBuffer list) {
        UmrRequests.translate(qp.request(), key, offset, list).post();
        long own = ++posted;
        qp.scope
                .driver
                .interrupts()
                .awaitShielded(
                        () -> hasCompleted(own),
                        RdmaDevice.DEFAULT_TIMEOUT.toNanos(),
                        () -> "completion of the driver's UMR");
    }

    private boolean hasCompleted(long count) {
        for (WorkCompletion done = cq.poll(); done != null; done = cq.poll()) {
            completed++;
            done.check();
        }
        return completed >= count;
    }
}
