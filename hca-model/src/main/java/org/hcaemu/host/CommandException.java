package org.hcaemu.host;

import org.hcaemu.prm.Internal;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandStatus;

/** The device refused a command. */
public final class CommandException extends HostException {
    private final int opcode;
    private final int status;
    private final int syndrome;

    @Internal
    public CommandException(int opcode, int status, int syndrome) {
        super("%s failed with status %s, syndrome 0x%x"
                .formatted(
                        CommandOpcode.enumeration().nameOf(opcode),
                        CommandStatus.enumeration().nameOf(status),
                        syndrome));
        this.opcode = opcode;
        this.status = status;
        this.syndrome = syndrome;
    }

    /** One of {@link CommandOpcode}. */
    public int opcode() {
        return opcode;
    }

    /** One of {@link CommandStatus}. */
    public int status() {
        return status;
    }

    public int syndrome() {
        return syndrome;
    }
}
