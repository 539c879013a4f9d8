package org.hcaemu.kit.rig;

import java.util.Arrays;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Flyweight;

/** The checks of which rules are made. Each throws a {@link Violation} that says what was seen. */
public final class Expect {
    private Expect() {}

    public static void that(boolean holds, String otherwise) {
        if (!holds) {
            throw new Violation(otherwise);
        }
    }

    public static void same(String what, long expected, long seen) {
        if (expected != seen) {
            throw new Violation(what + " is " + show(seen) + ", expected " + show(expected));
        }
    }

    public static void same(String what, Object expected, Object seen) {
        if (!expected.equals(seen)) {
            throw new Violation(what + " is " + seen + ", expected " + expected);
        }
    }

    public static void same(String what, byte[] expected, byte[] seen) {
        same("the length of " + what, expected.length, seen.length);
        int at = Arrays.mismatch(expected, seen);
        if (at >= 0) {
            same("byte " + at + " of " + what, expected[at] & 0xff, seen[at] & 0xff);
        }
    }

    /** Compares the named fields of two structures of one kind. */
    public static <T extends Flyweight<T>> void same(T expected, T seen, String... fields) {
        for (String name : fields) {
            Field field = Flyweights.field(expected.structure(), name);
            same(
                    name + " of " + expected.structure(),
                    field.get(expected.buffer(), expected.offset()),
                    field.get(seen.buffer(), seen.offset()));
        }
    }

    public static void within(String what, long least, long most, long seen) {
        if (seen < least || seen > most) {
            throw new Violation(what + " is " + show(seen) + ", expected " + show(least) + " to " + show(most));
        }
    }

    /** Runs commands of which one must fail, and returns its status. */
    public static int refused(String what, Runnable commands) {
        try {
            commands.run();
        } catch (Refusal refusal) {
            return refusal.status();
        }
        throw new Violation("the device accepted " + what);
    }

    private static String show(long value) {
        return value >= 0 && value < 10 ? Long.toString(value) : value + " (0x" + Long.toHexString(value) + ")";
    }
}
