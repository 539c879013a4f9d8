package org.hcaemu.device.queue;

/**
 * Where messages take their receive WQEs from, and where those complete.
 *
 * @param userIndex that of the queue's context
 */
public record Inlet(ReceiveSource source, CompletionRing cq, int userIndex) {
    /** What a CQE carries in {@code user_index}. */
    public int indexInCqe() {
        return UserIndex.inCqe(userIndex, source.sharedNumber());
    }
}
