package org.hcaemu.device.queue;

import org.hcaemu.bus.Wrapping;

/** What a CQE carries in {@code user_index}. */
public final class UserIndex {
    /** In a context, asks for CQE version 0, which has the SRQ's number there. */
    public static final int NONE = Wrapping.to24(-1);

    private UserIndex() {}

    /** For a queue with this user index, and a WQE from this SRQ or, if 0, from none. */
    public static int inCqe(int userIndex, int srqNumber) {
        return userIndex == NONE ? srqNumber : userIndex;
    }
}
