package org.hcaemu.kit.rig;

import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.CommandStatus;

/** A command has failed, which breaks a rule unless the rule {@linkplain Expect#refused expects it}. */
public final class Refusal extends Violation {
    private final int status;

    Refusal(int opcode, CommandOut out) {
        super(CommandOpcode.nameOf(opcode) + " failed with status " + CommandStatus.nameOf(out.status())
                + ", syndrome 0x" + Integer.toHexString(out.syndrome()));
        status = out.status();
    }

    public int status() {
        return status;
    }
}
