package org.hcaemu.cli.decode;

import org.hcaemu.cli.report.Advice;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandStatus;

/** What a failed command's status and syndrome mean. */
final class CommandFailure {
    private CommandFailure() {}

    static String nameOf(int opcode) {
        Enumeration.Value named = CommandOpcode.enumeration().find(opcode);
        return named == null ? "command " + Decoded.hex(opcode) : named.name() + " (" + Decoded.hex(opcode) + ")";
    }

    static void explain(int opcode, int status, long syndrome, Decoded decoded) {
        decoded.say("The firmware refused " + nameOf(opcode) + " with status " + Decoded.hex(status) + ", "
                + CommandStatus.nameOf(status) + ". " + Decoded.meaning(CommandStatus.enumeration(), status));
        String subject = "command syndrome " + Decoded.hex(syndrome);
        if (!Advice.all().containsKey(subject)) {
            decoded.say("Syndrome " + Decoded.hex(syndrome)
                    + " names the one check in the firmware that failed. The vendor publishes no list, and it is "
                    + "not among those known here: search for the number.");
        }
        decoded.advise(subject).advise("command status " + Decoded.hex(status));
    }
}
