package org.hcaemu.prm;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The named values of a field.
 *
 * @param linuxPrefix what Linux puts before the names of those values that it shares, if any
 */
public record Enumeration(String name, @Nullable String linuxPrefix, String description, List<Value> values) {
    /** One named value. */
    public record Value(String name, long number, String description) {}

    public Enumeration {
        values = List.copyOf(values);
    }

    public @Nullable Value find(long number) {
        for (Value value : values) {
            if (value.number() == number) {
                return value;
            }
        }
        return null;
    }

    /** Finds a value by its name, in any letter case. */
    public @Nullable Value find(String valueName) {
        for (Value value : values) {
            if (value.name().equalsIgnoreCase(valueName)) {
                return value;
            }
        }
        return null;
    }

    /** The value's name, or its number in hexadecimal if it has none. */
    public String nameOf(long number) {
        Value value = find(number);
        return value == null ? "0x" + Long.toHexString(number) : value.name();
    }
}
