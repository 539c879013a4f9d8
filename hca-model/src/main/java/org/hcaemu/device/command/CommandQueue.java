package org.hcaemu.device.command;

import org.agrona.DirectBuffer;
import org.hcaemu.bus.Signatures;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Task;
import org.hcaemu.prm.capability.ChecksumMode;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.DeliveryStatus;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.CommandExecuted;
import org.hcaemu.trace.CommandNotDelivered;
import org.hcaemu.trace.Topic;

/** The 32 slots through which a driver posts commands. Each step runs one, from the lowest slot after the last. */
public final class CommandQueue extends Task {
    public static final int LOG_SLOTS = 5;
    public static final int LOG_STRIDE = 6;

    private static final int PCIE_TRANSPORT = 7;
    private static final int HEADER_BYTES = 8;

    /** The most input or output of one command, which is a page list for 128 GiB in pages of 4 KiB. */
    private static final int MAX_BYTES = (256 << 20) + 4096;

    /** What the queue needs of the function that it serves. */
    public interface Firmware {
        /** Runs a command, or throws a {@link CommandFailure}. */
        void execute(Command command);

        /** The value of {@code cmdif_checksum}. */
        int checksumMode();

        /** Whether some EQ takes command completions. */
        boolean completesByEvent();

        void completionEvent(int slots);
    }

    private final Engine engine;
    private final Firmware firmware;
    private final MailboxWalker mailboxes;
    private final CommandEntry entry = new CommandEntry().allocate();
    private final DelayedCommands delayed;
    private long address;
    private int pending;
    private int nextSlot;

    public CommandQueue(Engine engine, Firmware firmware) {
        this.engine = engine;
        this.firmware = firmware;
        mailboxes = new MailboxWalker(engine.memory());
        delayed = new DelayedCommands(engine, slots -> ring(address, slots));
    }

    /** Takes the doorbell for these slots of the queue at this address. */
    public void ring(long queueAddress, int slots) {
        address = queueAddress;
        pending |= slots;
        engine.scheduler().wake(this);
    }

    /** Forgets the slots that were rung. */
    public void reset() {
        pending = 0;
        nextSlot = 0;
        delayed.reset();
    }

    @Override
    protected void run() {
        if (pending == 0) {
            return;
        }
        int slot = (nextSlot + Integer.numberOfTrailingZeros(Integer.rotateRight(pending, nextSlot))) % Integer.SIZE;
        pending &= ~(1 << slot);
        nextSlot = slot + 1;
        serve(slot);
        delayed.setAlarm();
        if (pending != 0) {
            engine.scheduler().wake(this);
        }
    }

    private void serve(int slot) {
        long at = address + ((long) slot << LOG_STRIDE);
        if (!engine.memory().read(at, entry.mutableBuffer(), 0, CommandEntry.SIZE)
                || !entry.ownership()
                || delayed.holds(slot, entry)) {
            return;
        }
        // The command that creates the command EQ is itself polled, and so is the one that destroys it.
        boolean byEvent = firmware.completesByEvent();
        boolean signsOutput = firmware.checksumMode() != ChecksumMode.DISABLED;
        try {
            Command command = receive();
            execute(slot, command);
            mailboxes.writeOutput(entry, command.result().buffer(), signsOutput);
            entry.status(DeliveryStatus.OK);
        } catch (DeliveryFailure failure) {
            if (engine.trace().wants(Topic.COMMAND)) {
                Bytes posted = Bytes.copyOf(entry.buffer(), 0, CommandEntry.SIZE);
                engine.trace().emit(new CommandNotDelivered(slot, failure.status(), failure.reason(), posted));
            }
            entry.status(failure.status());
        }
        entry.ownership(false).signature(0).signature(Signatures.of(entry.buffer(), 0, CommandEntry.SIZE));
        engine.memory().publish(at, entry.buffer(), 0, CommandEntry.SIZE);
        if (byEvent && firmware.completesByEvent()) {
            firmware.completionEvent(1 << slot);
        }
    }

    private Command receive() throws DeliveryFailure {
        boolean verify = firmware.checksumMode() == ChecksumMode.ENABLED;
        if (entry.type() != PCIE_TRANSPORT) {
            throw new DeliveryFailure(DeliveryStatus.BAD_COMMAND_TYPE, "type is " + entry.type() + ", not 7");
        }
        if (verify && Signatures.xor(entry.buffer(), 0, CommandEntry.SIZE) != Signatures.VALID) {
            throw new DeliveryFailure(DeliveryStatus.SIGNATURE_ERR, "the entry's signature is wrong");
        }
        requireLength("input_length", entry.inputLength(), DeliveryStatus.INPUT_LENGTH_ERR);
        requireLength("output_length", entry.outputLength(), DeliveryStatus.OUTPUT_LENGTH_ERR);
        byte[] input = mailboxes.readInput(entry, verify);
        mailboxes.checkOutput(entry);
        return new Command(input, (int) entry.outputLength());
    }

    private static void requireLength(String field, long length, int status) throws DeliveryFailure {
        if (length < HEADER_BYTES || length > MAX_BYTES) {
            throw new DeliveryFailure(status, field + " is " + length + ", outside 8 to " + MAX_BYTES);
        }
    }

    private void execute(int slot, Command command) throws DeliveryFailure {
        String cause = "";
        try {
            int injected = engine.mishaps().commandStatus(command.opcode());
            if (injected != CommandStatus.OK) {
                throw CommandFailure.of(injected, "a fault was injected");
            }
            firmware.execute(command);
        } catch (CommandFailure failure) {
            if (failure.status() == CommandStatus.BAD_INP_LEN_ERR && command.inputLength() < entry.inputLength()) {
                throw MailboxWalker.endedEarly(command.inputLength());
            }
            command.fail(failure);
            cause = String.valueOf(failure.getMessage());
        }
        if (engine.trace().wants(Topic.COMMAND)) {
            CommandOut result = command.result();
            Bytes input = kept(command.extendedInput(0), command.inputLength());
            Bytes output = kept(result.buffer(), command.outputLength());
            engine.trace()
                    .emit(new CommandExecuted(
                            slot, command.opcode(), result.status(), result.syndrome(), cause, input, output));
        }
    }

    private static Bytes kept(DirectBuffer buffer, int length) {
        return Bytes.copyOf(buffer, 0, Math.min(Math.min(length, buffer.capacity()), CommandExecuted.KEPT_BYTES));
    }
}
