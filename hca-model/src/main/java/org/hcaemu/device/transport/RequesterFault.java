package org.hcaemu.device.transport;

import org.hcaemu.device.memory.Absence;
import org.hcaemu.device.memory.Obstacle;
import org.hcaemu.device.memory.Right;
import org.hcaemu.device.queue.PageFaults;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.mkey.PageFaultType;

/** A send WQE that waits for a page. Its queue sends nothing meanwhile, but answers still complete WQEs. */
final class RequesterFault implements PageFaults.Waiter {
    private final Qp qp;
    private final Requester requester;
    private final SendWindow window;
    private final int counter;
    private final WqeError error;
    private final int token;

    RequesterFault(Qp qp, Requester requester, SendWindow window, int counter, int packetBytes, Absence absence) {
        this.qp = qp;
        this.requester = requester;
        this.window = window;
        this.counter = counter;
        error = absence.right() == Right.LOCAL_READ
                ? WqeError.ofGather(Obstacle.ABSENT_PAGE)
                : WqeError.ofScatter(Obstacle.ABSENT_PAGE);
        int type = absence.right() == Right.LOCAL_READ ? PageFaultType.SEND_OR_WRITE : PageFaultType.READ_OR_ATOMIC;
        token = qp.pageFaults().ofWqe(type, qp.number(), counter, packetBytes, absence, this);
    }

    void drop() {
        qp.pageFaults().drop(token);
    }

    @Override
    public void retry() {
        requester.goOn();
    }

    /** A WQE that faulted when it was sent again may have completed since, by a late answer to the first try. */
    @Override
    public boolean fail() {
        requester.goOn();
        SendWindow.Entry entry = window.find(counter);
        if (entry != null) {
            requester.failWqe(entry, error);
        }
        return entry != null;
    }
}
