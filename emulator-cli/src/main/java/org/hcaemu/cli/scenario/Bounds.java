package org.hcaemu.cli.scenario;

import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.cli.scenario.yaml.YamlNode;

/** What a number is expected to be: exactly one value, or within a range. */
public record Bounds(LongSupplier least, LongSupplier most) {
    /** From the key {@code equals}, or from {@code at_least} and {@code at_most}. One of them must be given. */
    public static Bounds of(Keys keys, Scope scope) {
        return of(keys, -1, scope);
    }

    /** From a number, or from a mapping with {@code at_least} and {@code at_most}. */
    public static Bounds of(YamlNode node, Scope scope) {
        return of(node, -1, scope);
    }

    /** The same for a number that is never above {@code max}. */
    public static Bounds of(YamlNode node, long max, Scope scope) {
        return of(Signature.of("range: equals at_least at_most").read(node), max, scope);
    }

    private static Bounds of(Keys keys, long max, Scope scope) {
        if (keys.has("equals")) {
            keys.refuse("can't stand beside 'equals'", "at_least", "at_most");
            return exactly(scope.value(keys, "equals", 0, -1));
        }
        if (!keys.has("at_least") && !keys.has("at_most")) {
            throw keys.node().error(keys.name() + " needs one of the keys equals, at_least, at_most");
        }
        Bounds bounds = new Bounds(scope.value(keys, "at_least", 0, -1), scope.value(keys, "at_most", -1, -1));
        if (Expression.isConstant(bounds.least)
                && Expression.isConstant(bounds.most)
                && bounds.allow(0)
                && bounds.allow(max)) {
            throw Expectations.refusal(keys.node(), "every value lies in this range");
        }
        return bounds;
    }

    static Bounds exactly(LongSupplier value) {
        return new Bounds(value, value);
    }

    /** Fails the step unless the number is as expected. */
    public void expect(long actual, String what) {
        if (!allow(actual)) {
            throw new StepFailure(what + complaint(actual, Bounds::shown));
        }
    }

    boolean allow(long actual) {
        return Quantities.isWithin(actual, least.getAsLong(), most.getAsLong());
    }

    String complaint(long actual, LongFunction<String> format) {
        long low = least.getAsLong();
        long high = most.getAsLong();
        boolean below = Long.compareUnsigned(actual, low) < 0;
        String relation = low == high ? "" : below ? "at least " : "at most ";
        return " is " + format.apply(actual) + ", expected " + relation + format.apply(below ? low : high);
    }

    private static String shown(long value) {
        return value >>> Short.SIZE == 0 ? Long.toString(value) : "0x" + Long.toHexString(value);
    }
}
