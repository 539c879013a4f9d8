package org.hcaemu.device.command;

import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.prm.Flyweight;

/** Runs commands on a table, with no queue and no mailboxes, for tests of one part of the device. */
public final class Firmwareless {
    private Firmwareless() {}

    public static <T extends Flyweight<T>> T run(CommandTable commands, Flyweight<?> in, T out) {
        Command command = new Command(Flyweights.bytes(in), out.size());
        commands.run(command, CommandTable.Stage.RUNNING);
        return out.wrap(command.result().buffer(), 0);
    }
}
