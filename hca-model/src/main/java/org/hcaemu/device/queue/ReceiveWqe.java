package org.hcaemu.device.queue;

import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.device.memory.KeyedMemory;

/** The device's copy of one receive WQE. A queue keeps one for as long as a message, or a striding WQE, lasts. */
public final class ReceiveWqe {
    /** Where the message goes. */
    public final DmaTransfer transfer;

    int counter;
    boolean readable;

    public ReceiveWqe(KeyedMemory memory) {
        transfer = memory.newTransfer();
    }

    /** What its CQE's {@code wqe_counter} is: a counter on a cyclic ring, and the ring index on a linked one. */
    public int counter() {
        return counter;
    }

    /** The bytes that it has room for. */
    public long room() {
        return transfer.pieces.length();
    }

    /** False if the ring's memory is not mapped; the list is then empty. */
    public boolean isReadable() {
        return readable;
    }
}
