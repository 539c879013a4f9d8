package org.hcaemu.host;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.hcaemu.prm.Internal;

/** Checks of the numbers that callers give. */
@Internal
public final class Checks {
    private Checks() {}

    /** Returns the value, or throws an error that names it and its range. */
    public static int within(String name, int value, int least, int most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(name + " must be from " + least + " to " + most + ", not " + value);
        }
        return value;
    }

    /** Throws unless a range lies in something that has {@code length} bytes. */
    public static void requireRange(long offset, long count, long length, Object whole) {
        if (offset < 0 || count < 0 || count > length - offset) {
            throw new IndexOutOfBoundsException(count + " bytes at offset " + Long.toUnsignedString(offset)
                    + " don't fit the " + length + " of " + whole);
        }
    }

    /** The nanoseconds of a time that may not be negative. One that is too long for them is for ever. */
    public static long nanosOf(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("a time to wait can't be negative: " + time);
        }
        return TimeUnit.NANOSECONDS.convert(time);
    }
}
