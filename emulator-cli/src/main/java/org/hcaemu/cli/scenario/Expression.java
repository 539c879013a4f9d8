package org.hcaemu.cli.scenario;

import java.util.List;
import java.util.function.LongSupplier;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;

/**
 * A number that may be known only when a step runs, such as {@code $alice.buffer.address + $i * 64}. Arithmetic is on
 * unsigned 64-bit numbers, and wraps.
 */
public final class Expression {
    private static final int MAX_LENGTH = 200;
    private static final List<String> FUNCTIONS = List.of("swap16", "swap32", "swap64");

    private record Constant(long value) implements LongSupplier {
        @Override
        public long getAsLong() {
            return value;
        }
    }

    private final YamlNode node;
    private final Scope scope;
    private final String text;
    private int at;
    private boolean constant = true;

    private Expression(YamlNode node, Scope scope) {
        this.node = node;
        this.scope = scope;
        text = node.text().strip();
    }

    public static LongSupplier constant(long value) {
        return new Constant(value);
    }

    /** Whether the value is known while the scenario is checked. */
    public static boolean isConstant(LongSupplier value) {
        return value instanceof Constant;
    }

    /** Reads a value from 0 to {@code max}. That of a constant is checked now, and any other each time it is used. */
    public static LongSupplier of(YamlNode node, Scope scope, long max) {
        Expression expression = new Expression(node, scope);
        LongSupplier value = expression.whole();
        if (expression.constant) {
            try {
                return new Constant(within(node, value.getAsLong(), max));
            } catch (StepFailure e) {
                throw node.error(String.valueOf(e.getMessage()));
            }
        }
        return () -> within(node, value.getAsLong(), max);
    }

    private static long within(YamlNode node, long value, long max) {
        if (!Quantities.isWithin(value, 0, max)) {
            throw new StepFailure(node.place(), Quantities.outOfRange(value, 0, max));
        }
        return value;
    }

    private LongSupplier whole() {
        if (text.length() > MAX_LENGTH) {
            throw node.error("an expression is at most " + MAX_LENGTH + " characters long");
        }
        LongSupplier value = sum();
        if (peek() != 0) {
            throw notANumber();
        }
        return value;
    }

    private LongSupplier sum() {
        LongSupplier value = product();
        while (peek() == '+' || peek() == '-') {
            value = combine(value, text.charAt(at++), product());
        }
        return value;
    }

    private LongSupplier product() {
        LongSupplier value = term();
        while (peek() == '*' || peek() == '/' || peek() == '%') {
            value = combine(value, text.charAt(at++), term());
        }
        return value;
    }

    private static LongSupplier combine(LongSupplier left, char operator, LongSupplier right) {
        return () -> apply(left.getAsLong(), operator, right.getAsLong());
    }

    private static long apply(long left, char operator, long right) {
        if (right == 0 && (operator == '/' || operator == '%')) {
            throw new StepFailure("this divides by zero");
        }
        return switch (operator) {
            case '+' -> left + right;
            case '-' -> left - right;
            case '*' -> left * right;
            case '/' -> Long.divideUnsigned(left, right);
            default -> Long.remainderUnsigned(left, right);
        };
    }

    private LongSupplier term() {
        char first = peek();
        if (first == '(') {
            at++;
            LongSupplier value = sum();
            if (peek() != ')') {
                throw node.error("a ')' is missing in " + YamlNode.quote(text));
            }
            at++;
            return value;
        }
        if (first == '$') {
            at++;
            constant = false;
            return scope.reference(token("_.-"));
        }
        if (Character.isDigit(first)) {
            return new Constant(Quantities.number(token("_. \u00a0")));
        }
        YamlNode word = token("_");
        if (word.text().isEmpty() || peek() != '(') {
            throw notANumber();
        }
        return swapped(word.choice("function", FUNCTIONS), term());
    }

    private static LongSupplier swapped(String function, LongSupplier value) {
        int unusedBits = Long.SIZE - Integer.parseInt(function.substring("swap".length()));
        return () -> Long.reverseBytes(value.getAsLong()) >>> unusedBits;
    }

    private YamlNode token(String signs) {
        int start = at;
        while (at < text.length()
                && (Character.isLetterOrDigit(text.charAt(at)) || signs.indexOf(text.charAt(at)) >= 0)) {
            at++;
        }
        return YamlNode.scalar(node.place(), text.substring(start, at));
    }

    private char peek() {
        while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
            at++;
        }
        return at < text.length() ? text.charAt(at) : 0;
    }

    private BadInput notANumber() {
        return node.error("expected a number such as 64, 0x40, 4KiB or $name + 1, but found " + YamlNode.quote(text));
    }
}
