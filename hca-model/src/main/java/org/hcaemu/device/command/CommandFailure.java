package org.hcaemu.device.command;

import java.util.Locale;
import org.hcaemu.prm.command.CommandStatus;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a command. The syndrome identifies the check: it is the hardware's where that is known, and otherwise a hash
 * of the message's template. The message itself goes to the trace.
 */
public final class CommandFailure extends RuntimeException {
    private static final int SYNDROME_MASK = 0xffffff;

    private final int status;
    private final int syndrome;

    private CommandFailure(int status, int syndrome, @Nullable String cause) {
        super(cause, null, false, false);
        this.status = status;
        this.syndrome = syndrome;
    }

    /** A failure with any {@link CommandStatus}. */
    @SuppressWarnings("AnnotateFormatMethod")
    public static CommandFailure of(int status, String template, Object... values) {
        return new CommandFailure(
                status, template.hashCode() & SYNDROME_MASK, String.format(Locale.ROOT, template, values));
    }

    public static CommandFailure badParameter(String template, Object... values) {
        return of(CommandStatus.BAD_PARAM_ERR, template, values);
    }

    public static CommandFailure badOpMod(int opMod) {
        return of(CommandStatus.BAD_OP_ERR, "op_mod 0x%x is not supported", opMod);
    }

    /** Refuses a field's value unless it lies from {@code min} to {@code max}. */
    public static void requireRange(String field, long value, long min, long max) {
        if (value < min || value > max) {
            throw badParameter(field + " is %d, outside %d to %d", value, min, max);
        }
    }

    /** Refuses a command that asks for something that the device does not do. */
    public static void refuseIf(boolean asked, String feature) {
        if (asked) {
            throw badParameter(feature + " is not supported");
        }
    }

    /** The same failure, with the syndrome that hardware gives. */
    public CommandFailure withSyndrome(int known) {
        return new CommandFailure(status, known, getMessage());
    }

    int status() {
        return status;
    }

    int syndrome() {
        return syndrome;
    }
}
