package org.hcaemu.trace;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.CommandStatus;

/**
 * A command has run.
 *
 * @param input its first {@link #KEPT_BYTES} bytes at most; the same goes for {@code output}
 * @param cause which check failed, or empty
 */
public record CommandExecuted(int slot, int opcode, int status, int syndrome, String cause, Bytes input, Bytes output)
        implements Event {
    /** The most of a command's input or output that an event keeps. */
    public static final int KEPT_BYTES = 8192;

    @Override
    public Topic topic() {
        return Topic.COMMAND;
    }

    @Override
    public Severity severity() {
        return status == CommandStatus.OK ? Severity.NORMAL : Severity.ERROR;
    }

    @Override
    public String summary() {
        String name = "command " + CommandOpcode.nameOf(opcode);
        if (status != CommandStatus.OK) {
            return name + " failed: " + CommandStatus.nameOf(status) + ", syndrome 0x" + Integer.toHexString(syndrome)
                    + ": " + cause;
        }
        Structure out = Layouts.commandOutput(opcode);
        String result = out == null || out.size() > CommandEntry.COMMAND_OUTPUT_INLINE_DATA_COUNT
                ? ""
                : out.summary(output.buffer(), 0);
        return result.isEmpty() ? name : name + ": " + result;
    }

    @Override
    public List<Part> parts() {
        Structure out = status == CommandStatus.OK ? Layouts.commandOutput(opcode) : null;
        return List.of(
                padded(Objects.requireNonNullElse(Layouts.commandInput(opcode), CommandIn.layout()), input),
                padded(Objects.requireNonNullElse(out, CommandOut.layout()), output));
    }

    /** Drivers may leave out the end of a structure. */
    private static Part padded(Structure structure, Bytes bytes) {
        boolean whole = bytes.length() >= structure.size();
        return new Part(structure, whole ? bytes : Bytes.copyOf(Arrays.copyOf(bytes.toArray(), structure.size())));
    }
}
