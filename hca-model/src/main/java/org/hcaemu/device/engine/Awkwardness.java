package org.hcaemu.device.engine;

import java.util.Set;
import java.util.SplittableRandom;
import org.hcaemu.device.AwkwardMode;

/** The awkward modes that are on, and the seeded choices that they make. */
public final class Awkwardness {
    private final int modes;
    private final SplittableRandom random;

    public Awkwardness(Set<AwkwardMode> on, long seed) {
        int bits = 0;
        for (AwkwardMode mode : on) {
            bits |= bit(mode);
        }
        modes = bits;
        random = new SplittableRandom(seed);
    }

    public boolean is(AwkwardMode mode) {
        return modes != 0 && (modes & bit(mode)) != 0;
    }

    /** A number from 0 to {@code bound - 1}. */
    public int choose(int bound) {
        return random.nextInt(bound);
    }

    @SuppressWarnings("EnumOrdinal") // the bits never leave this class
    private static int bit(AwkwardMode mode) {
        return 1 << mode.ordinal();
    }
}
