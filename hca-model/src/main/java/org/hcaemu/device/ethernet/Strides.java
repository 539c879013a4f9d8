package org.hcaemu.device.ethernet;

import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.prm.wqe.WorkQueue;

/** How a striding RQ cuts each WQE into strides, and how many of the current WQE's it has used. */
final class Strides {
    static final int LOG_LEAST_COUNT = 3;
    static final int LOG_LEAST_SIZE = 6;
    static final int LOG_GREATEST_SIZE = 13;

    private static final int LOG_BASE_COUNT = 9;
    private static final int COUNT_FIELD_RANGE = 16;

    private final int logSize;
    private final int count;
    private final int shift;

    /** The next free stride; {@link #count} if there is no current WQE. */
    private int next;

    Strides(WorkQueue wq) {
        int field = wq.logWqeNumOfStrides();
        int logCount = LOG_BASE_COUNT + (field < COUNT_FIELD_RANGE / 2 ? field : field - COUNT_FIELD_RANGE);
        CommandFailure.requireRange("the log of the strides in a WQE", logCount, LOG_LEAST_COUNT, Short.SIZE);
        count = 1 << logCount;
        logSize = LOG_LEAST_SIZE + wq.logWqeStrideSize();
        shift = wq.twoByteShiftEn() ? Short.BYTES : 0;
        next = count;
    }

    int neededFor(int length) {
        return (shift + length + (1 << logSize) - 1) >>> logSize;
    }

    int perWqe() {
        return count;
    }

    int left() {
        return count - next;
    }

    /** Where in the WQE the next frame goes. */
    int offset() {
        return (next << logSize) + shift;
    }

    void startWqe() {
        next = 0;
    }

    /** Uses up strides, and returns the first of them. */
    int consume(int strides) {
        next += strides;
        return next - strides;
    }
}
