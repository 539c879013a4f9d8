package org.hcaemu.device.queue;

import org.hcaemu.device.memory.KeyUser;
import org.jspecify.annotations.Nullable;

/** Where a message takes its receive WQE from: a queue's own ring, or a shared receive queue. */
public interface ReceiveSource {
    /** False once it is destroyed, which a message in progress does not prevent for an XRC SRQ. */
    boolean isOpen();

    boolean hasNext();

    /** Takes the next WQE, which there must be. */
    void take(ReceiveWqe wqe);

    /** Whom the keys of its WQEs are checked for. */
    KeyUser keyUser();

    /** The number of a shared queue, or 0. */
    int sharedNumber();

    /** The tags that its messages are matched against, if it is an XRQ. */
    default @Nullable TagList tags() {
        return null;
    }
}
