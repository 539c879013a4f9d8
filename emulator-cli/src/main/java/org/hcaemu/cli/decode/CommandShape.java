package org.hcaemu.cli.decode;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Signatures;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandMailbox;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.DeliveryStatus;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.jspecify.annotations.Nullable;

/** Commands: an entry of the command queue with its mailboxes, or only the input or output, as Linux prints them. */
final class CommandShape implements Shape {
    private static final int PCI_EXPRESS = 7;
    private static final int INLINE = CommandEntry.COMMAND_INPUT_INLINE_DATA_COUNT;
    private static final int BLOCK = CommandMailbox.MAILBOX_DATA_COUNT;

    @Override
    public String name() {
        return "command";
    }

    @Override
    public Fit fit(Bytes start, @Nullable Announcement announcement) {
        if (isData(announcement)) {
            return Fit.CERTAIN;
        }
        if (start.length() < INLINE) {
            return Fit.NONE;
        }
        CommandEntry entry = entry(start);
        boolean typed = start.slice(0, Integer.BYTES)
                .equals(Bytes.copyOf(
                        new CommandEntry().allocate().type(PCI_EXPRESS).buffer(), 0, Integer.BYTES));
        boolean sized = entry.inputLength() >= CommandIn.SIZE && entry.inputLength() <= Shape.LARGEST;
        return typed && sized ? Fit.CERTAIN : Fit.NONE;
    }

    @Override
    public int needs(Bytes start, @Nullable Announcement announcement) {
        if (!isData(announcement)) {
            return start.length() <= CommandEntry.SIZE ? CommandEntry.SIZE : limit(start, announcement);
        }
        boolean output = isOutput(announcement);

        // The caller chooses how much room an output gets, so only an input has a size that it must reach.
        return output ? CommandOut.SIZE : layout(opcode(announcement), false).size();
    }

    @Override
    public int limit(Bytes start, @Nullable Announcement announcement) {
        if (isData(announcement)) {
            return Shape.LARGEST;
        }
        CommandEntry entry = entry(start);
        long length = announcement == null ? 0 : isOutput(announcement) ? entry.outputLength() : entry.inputLength();
        long blocks = (Math.min(length, Shape.LARGEST) - INLINE + BLOCK - 1) / BLOCK;
        return CommandEntry.SIZE + (int) blocks * CommandMailbox.SIZE;
    }

    @Override
    public Decoded decode(Bytes bytes, @Nullable Announcement announcement) {
        Decoded decoded = new Decoded("command", bytes);
        boolean output = isOutput(announcement);
        if (isData(announcement)) {
            int opcode = opcode(announcement);
            decoded.aliases.put("opcode", (long) opcode);
            decoded.say("The " + (output ? "output" : "input") + " of " + CommandFailure.nameOf(opcode) + ". "
                    + Decoded.meaning(CommandOpcode.enumeration(), opcode));
            show(opcode, output, bytes, "", decoded);
            return decoded;
        }
        CommandEntry entry = entry(bytes);
        Bytes input = message(bytes, CommandEntry.COMMAND_INPUT_INLINE_DATA_OFFSET, entry.inputLength(), !output);
        int opcode = new CommandIn()
                .wrap(bytes.buffer(), CommandEntry.COMMAND_INPUT_INLINE_DATA_OFFSET)
                .opcode();
        decoded.say("The command queue's entry for " + CommandFailure.nameOf(opcode) + ", "
                + (entry.ownership() ? "as the driver posted it. " : "as the adapter returned it. ")
                + Decoded.meaning(CommandOpcode.enumeration(), opcode));
        if (entry.status() != DeliveryStatus.OK) {
            decoded.say("It never reached the firmware: " + DeliveryStatus.nameOf(entry.status()) + ". "
                            + Decoded.meaning(DeliveryStatus.enumeration(), entry.status()))
                    .advise("command delivery");
        }
        boolean signed = Signatures.xor(bytes.buffer(), 0, CommandEntry.SIZE) == Signatures.VALID;
        decoded.say(
                signed
                        ? "Its signature is right."
                        : "Its signature is not right, which matters only if cmdif_checksum is set.");
        decoded.show("", new Event.Part(CommandEntry.layout(), bytes.slice(0, CommandEntry.SIZE)));
        show(opcode, false, input, "input.", decoded);
        if (!entry.ownership() && entry.status() == DeliveryStatus.OK) {
            show(
                    opcode,
                    true,
                    message(bytes, CommandEntry.COMMAND_OUTPUT_INLINE_DATA_OFFSET, entry.outputLength(), output),
                    "output.",
                    decoded);
        }
        decoded.aliases.put("opcode", (long) opcode);
        decoded.aliases.put("inlen", entry.inputLength());
        decoded.aliases.put("outlen", entry.outputLength());
        decoded.aliases.put("sig", (long) entry.signature());
        decoded.aliases.put("status_own", bytes.buffer().getByte(CommandEntry.SIZE - 1) & 0xffL);
        return decoded;
    }

    private static void show(int opcode, boolean output, Bytes message, String prefix, Decoded decoded) {
        CommandOut result = new CommandOut().wrap(message.buffer(), 0);
        if (output && message.length() >= CommandOut.SIZE && result.status() != CommandStatus.OK) {
            Facts facts = new Facts()
                    .put("opcode", opcode)
                    .put("status", result.status())
                    .put("syndrome", Integer.toUnsignedLong(result.syndrome()));
            CommandFailure.explain(facts, decoded);
            decoded.show(prefix, new Event.Part(CommandOut.layout(), message));
        } else {
            decoded.show(prefix, new Event.Part(layout(opcode, output), message));
        }
    }

    /** An input or output: its inline bytes, and the data of the mailboxes after the entry if they are its own. */
    private static Bytes message(Bytes dump, int inlineOffset, long length, boolean withMailboxes) {
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        message.write(dump.toArray(), inlineOffset, INLINE);
        for (int at = CommandEntry.SIZE;
                withMailboxes && at + CommandMailbox.SIZE <= dump.length();
                at += CommandMailbox.SIZE) {
            message.writeBytes(dump.slice(at, BLOCK).toArray());
        }
        return Bytes.copyOf(message.toByteArray()).slice(0, (int) Math.min(length, message.size()));
    }

    private static Structure layout(int opcode, boolean output) {
        return output
                ? Objects.requireNonNullElse(Layouts.commandOutput(opcode), CommandOut.layout())
                : Objects.requireNonNullElse(Layouts.commandInput(opcode), CommandIn.layout());
    }

    private static CommandEntry entry(Bytes start) {
        return new CommandEntry().wrap(new UnsafeBuffer(Arrays.copyOf(start.toArray(), CommandEntry.SIZE)), 0);
    }

    private static boolean isData(@Nullable Announcement announcement) {
        return announcement != null && announcement.kind() == Announcement.Kind.COMMAND_DATA;
    }

    private static boolean isOutput(@Nullable Announcement announcement) {
        return announcement != null && announcement.text().indexOf("output", announcement.end()) >= 0;
    }

    private static int opcode(@Nullable Announcement announcement) {
        return announcement == null ? 0 : (int) announcement.number("dump command [\\w ]+\\(");
    }
}
