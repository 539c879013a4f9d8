package org.hcaemu.device.command;

import java.util.function.IntConsumer;
import org.hcaemu.bus.Steppable;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Task;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.CommandIn;

/** Holds back the slots whose commands a fault makes slow, or silent. Other slots overtake them, as on a card. */
final class DelayedCommands extends Task {
    private final Engine engine;
    private final IntConsumer ringAgain;
    private final long[] due = new long[Integer.SIZE];
    private int held;
    private int released;

    DelayedCommands(Engine engine, IntConsumer ringAgain) {
        this.engine = engine;
        this.ringAgain = ringAgain;
    }

    /** Whether the command that has been read from a slot must wait. */
    boolean holds(int slot, CommandEntry entry) {
        int bit = 1 << slot;
        boolean hasWaited = (released & bit) != 0;
        released &= ~bit;
        held &= ~bit;
        int opcode = new CommandIn()
                .wrap(entry.buffer(), CommandEntry.COMMAND_INPUT_INLINE_DATA_OFFSET)
                .opcode();
        long delay = hasWaited ? 0 : engine.mishaps().commandDelay(opcode);
        if (delay > 0 && delay != Steppable.NEVER) {
            held |= bit;
            due[slot] = engine.clock().nanoTime() + delay;
        }
        return delay > 0;
    }

    /** Call it after each command, as a teardown cancels all alarms. */
    void setAlarm() {
        long first = Steppable.NEVER;
        for (int left = held; left != 0; left &= left - 1) {
            first = Math.min(first, due[Integer.numberOfTrailingZeros(left)]);
        }
        if (held != 0) {
            engine.scheduler().setAlarm(this, Math.max(0, first - engine.clock().nanoTime()));
        }
    }

    void reset() {
        held = 0;
        released = 0;
    }

    @Override
    protected void run() {
        for (int slot = 0; slot < due.length; slot++) {
            int bit = 1 << slot;
            if ((held & bit) != 0 && due[slot] <= engine.clock().nanoTime()) {
                held &= ~bit;
                released |= bit;
                ringAgain.accept(bit);
            }
        }
        setAlarm();
    }
}
