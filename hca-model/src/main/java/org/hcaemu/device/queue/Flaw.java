package org.hcaemu.device.queue;

import org.hcaemu.trace.WqeRejected;

/** What is wrong with a send WQE as it is written. */
public enum Flaw {
    /** Its index or queue number is not that of its place. */
    MISPLACED(WqeRejected.Reason.MISPLACED),
    /** Its {@code ds} is 0, too large, or at odds with its segments. */
    SIZE(WqeRejected.Reason.SIZE),
    /** Its opcode, or something that it asks for, is not possible on this queue. */
    OPERATION(WqeRejected.Reason.OPERATION),
    /** Its message is too long. */
    LENGTH(WqeRejected.Reason.LENGTH);

    final WqeRejected.Reason traced;

    Flaw(WqeRejected.Reason traced) {
        this.traced = traced;
    }

    /** What the WQE completes with. */
    public WqeError error() {
        return this == LENGTH ? WqeError.TOO_LONG : WqeError.MALFORMED;
    }
}
