package org.hcaemu.cli.scenario;

import java.util.function.LongSupplier;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.YamlNode;

/** Refuses an expectation that compares nothing, as it would pass whatever the adapter did. */
public final class Expectations {
    private static final String NOTHING = "this compares nothing: ";

    private Expectations() {}

    /** For what is known while the scenario is checked. */
    public static BadInput refusal(YamlNode where, String reason) {
        return where.error(NOTHING + reason);
    }

    /** For what is known only when the step runs. */
    public static StepFailure failure(YamlNode where, String reason) {
        return StepFailure.ofWrongStep(where.place(), NOTHING + reason);
    }

    /** The value under a key, or an empty node if the key is absent. One that is given must hold something. */
    public static YamlNode optional(Keys keys, String key) {
        YamlNode node = keys.optional(key);
        if (keys.has(key) && !node.isScalar() && node.children().isEmpty()) {
            throw refusal(node, "'" + key + "' is empty");
        }
        return node;
    }

    /** As {@link Scope#value}, for a count, a length or a mask, which must not be 0. */
    public static LongSupplier nonZero(Keys keys, String key, long fallback, long max, Scope scope) {
        LongSupplier value = scope.value(keys, key, fallback, max);
        String reason = "'" + key + "' is 0";
        if (Expression.isConstant(value)) {
            if (value.getAsLong() == 0 && keys.has(key)) {
                throw refusal(keys.get(key), reason);
            }
            return value;
        }
        return () -> {
            long number = value.getAsLong();
            if (number == 0) {
                throw failure(keys.get(key), reason);
            }
            return number;
        };
    }
}
