package org.hcaemu.device.command;

import java.nio.ByteOrder;
import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.PageList;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.CommandStatus;

/**
 * One command while it runs. Small drivers leave out the unused end of a short input and of any output, and firmware
 * accepts that: input is extended with zeros, and output is cut.
 */
public final class Command {
    private static final int SHORT_STRUCTURE = 0x20;

    private final UnsafeBuffer input;
    private final UnsafeBuffer output = new UnsafeBuffer(new byte[SHORT_STRUCTURE]);
    private final int inputLength;
    private final int outputLength;
    private final CommandIn header = new CommandIn();

    Command(byte[] input, int outputLength) {
        inputLength = input.length;
        this.input = new UnsafeBuffer(inputLength < SHORT_STRUCTURE ? Arrays.copyOf(input, SHORT_STRUCTURE) : input);
        this.outputLength = outputLength;
        header.wrap(this.input, 0);
    }

    public int opcode() {
        return header.opcode();
    }

    public int opMod() {
        return header.opMod();
    }

    /** The user context that sent the command; 0 is the kernel. */
    public int uid() {
        return header.uid();
    }

    /** The bytes of input that the driver gave. */
    public int inputLength() {
        return inputLength;
    }

    /** The room for output that the driver gave. */
    public int outputLength() {
        return outputLength;
    }

    /** Wraps the flyweight around the input, which must hold all of a long structure. */
    public <T extends Flyweight<T>> T input(T structure) {
        if (structure.size() > SHORT_STRUCTURE) {
            requireInput(structure.size());
        }
        return structure.wrap(input, 0);
    }

    /** Fails unless the driver gave this many bytes of input: call it before reading a list. */
    public void requireInput(long bytes) {
        if (bytes < 0 || bytes > inputLength) {
            throw CommandFailure.of(
                    CommandStatus.BAD_INP_LEN_ERR, "the input has %d bytes, and needs %d", inputLength, bytes);
        }
    }

    /** The input, extended with zeros to at least this many bytes. */
    public DirectBuffer extendedInput(int bytes) {
        extend(input, bytes);
        return input;
    }

    /** Wraps the flyweight around the zeroed output. Call it before changing anything, as it may fail. */
    public <T extends Flyweight<T>> T output(T structure) {
        return output(structure, 0);
    }

    /** As {@link #output(Flyweight)}, with room for a list of this many bytes after the structure. */
    public <T extends Flyweight<T>> T output(T structure, int listBytes) {
        int inline = CommandEntry.COMMAND_OUTPUT_INLINE_DATA_COUNT;
        int least = structure.size() > SHORT_STRUCTURE ? inline + 1 : CommandOut.SIZE;
        if (outputLength < least) {
            throw CommandFailure.of(
                    CommandStatus.BAD_OUTP_LEN_ERR,
                    "the output has room for %d bytes, and needs %d",
                    outputLength,
                    structure.size());
        }
        extend(output, structure.size() + listBytes);
        return structure.wrap(output, 0);
    }

    /** As {@link #output(Flyweight)}, followed by the addresses of as many pages as the driver has room for. */
    public <T extends Flyweight<T>> T output(T structure, PageList pages) {
        int listed = Math.max(0, Math.min(pages.pageCount(), (outputLength - structure.size()) / Long.BYTES));
        output(structure, listed * Long.BYTES);
        for (int i = 0; i < listed; i++) {
            output.putLong(structure.size() + i * Long.BYTES, pages.page(i), ByteOrder.BIG_ENDIAN);
        }
        return structure;
    }

    /** Replaces the output by a failure's status and syndrome. */
    void fail(CommandFailure failure) {
        output.setMemory(0, output.capacity(), (byte) 0);
        result().status(failure.status()).syndrome(failure.syndrome());
    }

    CommandOut result() {
        return new CommandOut().wrap(output, 0);
    }

    private static void extend(UnsafeBuffer buffer, int bytes) {
        if (buffer.capacity() < bytes) {
            buffer.wrap(Arrays.copyOf(buffer.byteArray(), bytes));
        }
    }
}
