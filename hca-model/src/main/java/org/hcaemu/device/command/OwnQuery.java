package org.hcaemu.device.command;

import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.CommandStatus;

/** The answer to a QUERY command that the firmware sends to itself. If that fails, it is a status alone. */
@SuppressWarnings("ArrayRecordComponent") // made once, and read once
public record OwnQuery(int status, byte[] output) {
    public static OwnQuery run(CommandTable commands, Flyweight<?> in, int outputLength) {
        byte[] input = new byte[in.size()];
        in.buffer().getBytes(in.offset(), input);
        Command command = new Command(input, outputLength);
        try {
            commands.run(command, CommandTable.Stage.RUNNING);
        } catch (CommandFailure failure) {
            return new OwnQuery(failure.status(), new byte[0]);
        }
        byte[] output = new byte[outputLength];
        command.result().buffer().getBytes(0, output);
        return new OwnQuery(CommandStatus.OK, output);
    }
}
