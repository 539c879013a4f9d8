package org.hcaemu.kit.rig;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.hcaemu.kit.bus.TestedDevice;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandMailbox;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.DeliveryStatus;

/** One command in its slot, with mailboxes. A rule may spoil any part before it is {@linkplain #write written}. */
public final class RigCommand {
    static final long QUEUE = 0x1000_0000;

    private static final int PCIE = 7;
    private static final int INLINE = CommandEntry.COMMAND_INPUT_INLINE_DATA_COUNT;
    private static final int DATA = CommandMailbox.MAILBOX_DATA_COUNT;
    private static final int MAILBOX_STRIDE = 1024;
    private static final int CHAIN_ROOM = 1 << 20;
    private static final int POLLS = 200;
    private static final long POLL_NANOS = 5_000_000;

    public final CommandEntry entry = new CommandEntry().allocate();
    public final List<CommandMailbox> inputs = new ArrayList<>();
    public final List<CommandMailbox> outputs = new ArrayList<>();
    private final TestedDevice device;
    private final long address;
    private final long inputChain;
    private final long outputChain;
    private final int opcode;
    private final int outputLength;

    RigCommand(TestedDevice device, int slot, int logStride, int token, byte[] input, int outputLength) {
        this.device = device;
        this.outputLength = outputLength;
        opcode = Flyweights.over(input, new CommandIn()).opcode();
        address = QUEUE + ((long) slot << logStride);
        inputChain = QUEUE + (2L * slot + 1) * CHAIN_ROOM;
        outputChain = inputChain + CHAIN_ROOM;
        entry.type(PCIE)
                .token(token)
                .inputLength(input.length)
                .outputLength(outputLength)
                .ownership(true)
                .inputMailboxPointer(chain(inputs, inputChain, input.length))
                .outputMailboxPointer(chain(outputs, outputChain, outputLength))
                .commandInputInlineData(Arrays.copyOf(input, INLINE));
        for (int i = 0; i < inputs.size(); i++) {
            inputs.get(i).mailboxData(Arrays.copyOfRange(input, INLINE + i * DATA, INLINE + (i + 1) * DATA));
        }
    }

    public RigCommand sign() {
        for (CommandMailbox box :
                Stream.concat(inputs.stream(), outputs.stream()).toList()) {
            box.ctrlSignature(0).signature(0).ctrlSignature(check(box, DATA)).signature(check(box, 0));
        }
        entry.signature(0).signature(check(entry, 0));
        return this;
    }

    public RigCommand write() {
        device.note(CommandOpcode.nameOf(opcode));
        for (int i = 0; i < inputs.size(); i++) {
            device.write(inputChain + (long) i * MAILBOX_STRIDE, Flyweights.bytes(inputs.get(i)));
        }
        for (int i = 0; i < outputs.size(); i++) {
            device.write(outputChain + (long) i * MAILBOX_STRIDE, Flyweights.bytes(outputs.get(i)));
        }
        device.write(address, Flyweights.bytes(entry));
        return this;
    }

    /** Waits until the entry is software's again. */
    public CommandEntry await() {
        for (int i = 0; i < POLLS; i++) {
            CommandEntry done = Flyweights.over(device.read(address, CommandEntry.SIZE), new CommandEntry());
            if (!done.ownership()) {
                return done;
            }
            device.pass(POLL_NANOS);
        }
        throw new Violation(CommandOpcode.nameOf(opcode) + " is not complete after a second of virtual time");
    }

    /** Waits for the output, which must have been delivered and have status OK. */
    public byte[] output() {
        CommandEntry done = await();
        same("a command's delivery status", DeliveryStatus.OK, done.status());
        byte[] output =
                Arrays.copyOf(done.getCommandOutputInlineData(new byte[INLINE]), INLINE + outputs.size() * DATA);
        CommandOut result = Flyweights.over(output, new CommandOut());
        if (result.status() != CommandStatus.OK) {
            throw new Refusal(opcode, result);
        }
        for (int i = 0; i < outputs.size(); i++) {
            System.arraycopy(
                    device.read(outputChain + (long) i * MAILBOX_STRIDE, DATA), 0, output, INLINE + i * DATA, DATA);
        }
        return Arrays.copyOf(output, outputLength);
    }

    /** The byte that makes the XOR of a structure, from an offset on, 0xff: 0 if it has a right signature. */
    public static int check(Flyweight<?> structure, int from) {
        int sum = 0xff;
        for (int i = from; i < structure.size(); i++) {
            sum ^= structure.buffer().getByte(structure.offset() + i) & 0xff;
        }
        return sum;
    }

    private long chain(List<CommandMailbox> boxes, long first, int length) {
        for (int at = INLINE; at < length; at += DATA) {
            int block = boxes.size();
            long next = at + DATA < length ? first + (block + 1L) * MAILBOX_STRIDE : 0;
            boxes.add(new CommandMailbox()
                    .allocate()
                    .blockNumber(block)
                    .token(entry.token())
                    .nextPointer(next));
        }
        return boxes.isEmpty() ? 0 : first;
    }
}
