package org.hcaemu.device.memory;

import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.PageFaultRaised;
import org.hcaemu.trace.QueueKind;

/**
 * Where a {@link DmaTransfer} has met an absent page.
 *
 * @param key the key of the message's piece, which has this address and length
 * @param intoPiece the bytes of that piece before the page
 * @param intoMessage the bytes of the message before the page
 */
public record Absence(Right right, int key, long address, long length, long intoPiece, long intoMessage) {
    /** For the trace: the fault that a queue raises for it. */
    public PageFaultRaised raised(QueueKind kind, int number, int token, boolean heard, Bytes eqe) {
        return new PageFaultRaised(
                kind, number, token, right.traced, key, address + intoPiece, intoMessage, heard, eqe);
    }
}
