package org.hcaemu.host.driver;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.Signatures;
import org.hcaemu.host.HostException;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.DeliveryStatus;

/** One entry of the command queue, with its mailboxes. */
final class CommandSlot implements AutoCloseable {
    private static final int TYPE_PCI_EXPRESS = 7;
    private static final int INLINE = CommandEntry.COMMAND_INPUT_INLINE_DATA_COUNT;

    /** The chains that a slot keeps from one command to the next hold this much. Longer ones are made as needed. */
    private static final int KEPT_LENGTH = 2048;

    private final AddressSpace space;
    private final Ring queue;
    private final int number;
    private final CommandEntry entry = new CommandEntry().allocate();
    private final MailboxChain keptInput;
    private final MailboxChain keptOutput;
    private MailboxChain input;
    private MailboxChain output;

    CommandSlot(AddressSpace space, Ring queue, int number) {
        this.space = space;
        this.queue = queue;
        this.number = number;
        keptInput = new MailboxChain(space, KEPT_LENGTH);
        keptOutput = new MailboxChain(space, KEPT_LENGTH);
        input = keptInput;
        output = keptOutput;
    }

    /** Writes the command, and makes the device the entry's owner. */
    void post(DirectBuffer in, int outLength, int token) {
        int inLength = in.capacity();
        input = keptInput.holds(inLength - INLINE) ? keptInput : new MailboxChain(space, inLength - INLINE);
        output = keptOutput.holds(outLength - INLINE) ? keptOutput : new MailboxChain(space, outLength - INLINE);
        entry.clear()
                .type(TYPE_PCI_EXPRESS)
                .inputLength(inLength)
                .inputMailboxPointer(input.prepare(in, INLINE, inLength - INLINE, token))
                .outputLength(outLength)
                .outputMailboxPointer(output.prepare(null, 0, outLength - INLINE, token))
                .token(token)
                .ownership(true);
        entry.mutableBuffer()
                .putBytes(CommandEntry.COMMAND_INPUT_INLINE_DATA_OFFSET, in, 0, Math.min(INLINE, inLength));
        entry.signature(Signatures.of(entry.buffer(), 0, CommandEntry.SIZE));
        queue.write(number, entry.buffer(), 0, CommandEntry.SIZE);
    }

    boolean isDone() {
        queue.read(number, entry.mutableBuffer(), 0, CommandEntry.SIZE);
        return !entry.ownership();
    }

    /** Collects the output of a command that {@link #isDone}. */
    void collect(MutableDirectBuffer out, boolean checkSignatures) {
        int length = out.capacity();
        out.putBytes(0, entry.buffer(), CommandEntry.COMMAND_OUTPUT_INLINE_DATA_OFFSET, Math.min(INLINE, length));
        boolean signed = output.collect(out, INLINE, length - INLINE, checkSignatures)
                && Signatures.xor(entry.buffer(), 0, CommandEntry.SIZE) == Signatures.VALID;
        if (entry.status() != DeliveryStatus.OK) {
            throw new HostException("a command was not delivered: "
                    + DeliveryStatus.enumeration().nameOf(entry.status()));
        }
        if (checkSignatures && !signed) {
            throw new HostException("a command's output has a wrong signature");
        }
    }

    @Override
    public void close() {
        dropLongChains();
        keptInput.close();
        keptOutput.close();
    }

    void dropLongChains() {
        if (input != keptInput) {
            input.close();
            input = keptInput;
        }
        if (output != keptOutput) {
            output.close();
            output = keptOutput;
        }
    }
}
