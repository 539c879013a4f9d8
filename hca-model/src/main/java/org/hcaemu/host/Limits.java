package org.hcaemu.host;

import org.hcaemu.prm.Internal;

/** Checks of the numbers that callers give. */
@Internal
public final class Limits {
    private Limits() {}

    /** Returns the value, or throws an error that names it and its range. */
    public static int within(String name, int value, int least, int most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(name + " must be from " + least + " to " + most + ", not " + value);
        }
        return value;
    }
}
