package org.hcaemu.device.command;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.Signatures;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.CommandMailbox;
import org.hcaemu.prm.command.DeliveryStatus;

/** Follows a command's chains of mailboxes. Their numbers must count up, so a chain that loops soon fails. */
final class MailboxWalker {
    private static final int INLINE = CommandEntry.COMMAND_INPUT_INLINE_DATA_COUNT;
    private static final int DATA = CommandMailbox.MAILBOX_DATA_COUNT;
    private static final int FIRST_ALIGNMENT = 512;
    private static final int NEXT_ALIGNMENT = 1024;

    private final Memory memory;
    private final CommandMailbox mailbox = new CommandMailbox().allocate();

    MailboxWalker(Memory memory) {
        this.memory = memory;
    }

    /**
     * Walks the chain twice, so that a length that no chain backs costs no memory. A chain that ends early cuts the
     * input short, as firmware misses only the mailboxes that a command needs.
     */
    byte[] readInput(CommandEntry entry, boolean verify) throws DeliveryFailure {
        int length = (int) entry.inputLength();
        long address = entry.inputMailboxPointer();
        for (int block = 0; block < blocks(length); block++) {
            address = load(entry, true, address, block);
            if (verify && !(controlXor() == Signatures.VALID && wholeXor() == Signatures.VALID)) {
                throw new DeliveryFailure(DeliveryStatus.SIGNATURE_ERR, name(true, block) + " has a wrong signature");
            }
            if (address == 0) {
                length = Math.min(length, INLINE + (block + 1) * DATA);
            }
        }
        byte[] input = new byte[length];
        entry.buffer().getBytes(CommandEntry.COMMAND_INPUT_INLINE_DATA_OFFSET, input, 0, Math.min(length, INLINE));
        address = entry.inputMailboxPointer();
        for (int block = 0; block < blocks(length); block++) {
            address = load(entry, true, address, block);
            int at = INLINE + block * DATA;
            mailbox.buffer().getBytes(0, input, at, Math.min(DATA, length - at));
        }
        return input;
    }

    /** The failure of a command that needs more than the input of this length, at which its chain ended. */
    static DeliveryFailure endedEarly(int length) {
        return new DeliveryFailure(
                DeliveryStatus.BAD_INPUT_POINTER,
                name(true, blocks(length) - 1) + " has no next_pointer, and the command needs more input");
    }

    /** Checks the output's chain before the command has any effect. */
    void checkOutput(CommandEntry entry) throws DeliveryFailure {
        long address = entry.outputMailboxPointer();
        for (int block = 0; block < blocks((int) entry.outputLength()); block++) {
            address = load(entry, false, address, block);
        }
    }

    /** Fills all the room that the driver gave, with zeros past the output's end. */
    void writeOutput(CommandEntry entry, DirectBuffer output, boolean sign) throws DeliveryFailure {
        int length = (int) entry.outputLength();
        entry.mutableBuffer()
                .putBytes(CommandEntry.COMMAND_OUTPUT_INLINE_DATA_OFFSET, output, 0, Math.min(length, INLINE));
        MutableDirectBuffer bytes = mailbox.mutableBuffer();
        long address = entry.outputMailboxPointer();
        for (int block = 0; block < blocks(length); block++) {
            long next = load(entry, false, address, block);
            int at = INLINE + block * DATA;
            int room = Math.min(DATA, length - at);
            bytes.setMemory(0, room, (byte) 0);
            if (at < output.capacity()) {
                bytes.putBytes(0, output, at, Math.min(room, output.capacity() - at));
            }
            if (sign) {
                mailbox.ctrlSignature(0).signature(0).ctrlSignature(controlXor() ^ Signatures.VALID);
                mailbox.signature(wholeXor() ^ Signatures.VALID);
            }
            if (!memory.write(address, bytes, 0, CommandMailbox.SIZE)) {
                throw new DeliveryFailure(DeliveryStatus.BAD_OUTPUT_POINTER, name(false, block) + " is read-only");
            }
            address = next;
        }
    }

    private static int blocks(int length) {
        return (Math.max(length - INLINE, 0) + DATA - 1) / DATA;
    }

    /** Reads and checks one mailbox, and returns the address of the next. */
    private long load(CommandEntry entry, boolean input, long address, int block) throws DeliveryFailure {
        boolean aligned = (address & ((block == 0 ? FIRST_ALIGNMENT : NEXT_ALIGNMENT) - 1)) == 0;
        if (address == 0 || !aligned || !memory.read(address, mailbox.mutableBuffer(), 0, CommandMailbox.SIZE)) {
            throw new DeliveryFailure(
                    input ? DeliveryStatus.BAD_INPUT_POINTER : DeliveryStatus.BAD_OUTPUT_POINTER,
                    name(input, block) + " at 0x" + Long.toHexString(address) + " is missing or misaligned");
        }
        if (mailbox.token() != entry.token()) {
            throw new DeliveryFailure(
                    DeliveryStatus.TOKEN_ERR,
                    name(input, block) + " has token " + mailbox.token() + ", and the entry " + entry.token());
        }
        if (mailbox.blockNumber() != block) {
            throw new DeliveryFailure(
                    DeliveryStatus.BAD_BLOCK_NUMBER, name(input, block) + " has block_number " + mailbox.blockNumber());
        }
        return mailbox.nextPointer();
    }

    private int controlXor() {
        return Signatures.xor(mailbox.buffer(), DATA, CommandMailbox.SIZE - DATA - 1);
    }

    private int wholeXor() {
        return Signatures.xor(mailbox.buffer(), 0, CommandMailbox.SIZE);
    }

    private static String name(boolean input, int block) {
        return (input ? "input" : "output") + " mailbox " + block;
    }
}
