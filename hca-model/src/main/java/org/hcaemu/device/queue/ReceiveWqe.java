package org.hcaemu.device.queue;

import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.ScatterList;

/** The device's copy of one receive WQE. A queue keeps one for as long as a message, or a striding WQE, lasts. */
public final class ReceiveWqe {
    private static final DirectBuffer NO_INLINE_PIECES = new UnsafeBuffer(0L, 0);

    /** Where the message goes. */
    public final ScatterList data;

    int counter;
    boolean readable;

    public ReceiveWqe(KeyedMemory memory) {
        data = new ScatterList(memory, NO_INLINE_PIECES);
    }

    /** What its CQE's {@code wqe_counter} is: a counter on a cyclic ring, and the ring index on a linked one. */
    public int counter() {
        return counter;
    }

    /** False if the ring's memory is not mapped; the list is then empty. */
    public boolean isReadable() {
        return readable;
    }
}
