package org.hcaemu.device.command;

import org.agrona.collections.Hashing;
import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.prm.command.CommandStatus;

/** Dispatches commands by opcode. Each part of the device adds its own. */
public final class CommandTable {
    /** How far a function has been brought up. */
    public enum Stage {
        DISABLED,
        /** After ENABLE_HCA. */
        ENABLED,
        /** After INIT_HCA. */
        RUNNING
    }

    /** Runs one command, or throws a {@link CommandFailure} having changed nothing. */
    @FunctionalInterface
    public interface Handler {
        void run(Command command);
    }

    private record Entry(Stage stage, Handler handler) {}

    private final Int2ObjectHashMap<Entry> entries = new Int2ObjectHashMap<>(256, Hashing.DEFAULT_LOAD_FACTOR);

    /** Adds a command that needs a running function. */
    public void add(int opcode, Handler handler) {
        add(opcode, Stage.RUNNING, handler);
    }

    /** Adds a command that works from this stage on. */
    public void add(int opcode, Stage stage, Handler handler) {
        entries.put(opcode, new Entry(stage, handler));
    }

    /** Runs a command on a function that has reached this stage. */
    public void run(Command command, Stage reached) {
        Entry entry = entries.get(command.opcode());
        if (entry == null) {
            throw CommandFailure.of(CommandStatus.BAD_OP_ERR, "opcode 0x%x is not supported", command.opcode());
        }
        if (reached.compareTo(entry.stage()) < 0) {
            throw CommandFailure.of(
                    CommandStatus.BAD_SYS_STATE_ERR,
                    "it must follow %s",
                    reached == Stage.DISABLED ? "ENABLE_HCA" : "INIT_HCA");
        }
        AcceptedBits.require(command);
        entry.handler().run(command);
    }
}
