package org.hcaemu.host.driver;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.Signatures;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.prm.command.CommandMailbox;
import org.jspecify.annotations.Nullable;

/** The mailboxes that carry what does not fit a command's entry, in one direction. */
final class MailboxChain implements AutoCloseable {
    private static final int STRIDE = 1024;
    private static final int DATA = CommandMailbox.MAILBOX_DATA_COUNT;
    private static final int CONTROL = CommandMailbox.SIZE - DATA;

    private final CommandMailbox mailbox = new CommandMailbox().allocate();
    private final HostBuffer memory;

    MailboxChain(AddressSpace space, int length) {
        memory = space.allocate((long) Math.max(1, blocksFor(length)) * STRIDE);
    }

    boolean holds(int length) {
        return (long) blocksFor(length) * STRIDE <= memory.length();
    }

    /** Links and signs the mailboxes for {@code length} bytes, and returns the address of the first, or 0 for none. */
    long prepare(@Nullable DirectBuffer data, int offset, int length, int token) {
        int blocks = blocksFor(length);
        for (int block = 0; block < blocks; block++) {
            mailbox.clear()
                    .nextPointer(block + 1 < blocks ? memory.deviceAddress(placeOf(block + 1)) : 0)
                    .blockNumber(block)
                    .token(token);
            if (data != null) {
                int done = block * DATA;
                mailbox.mutableBuffer().putBytes(0, data, offset + done, Math.min(DATA, length - done));
            }
            mailbox.ctrlSignature(Signatures.of(mailbox.buffer(), DATA, CONTROL));
            mailbox.signature(Signatures.of(mailbox.buffer(), 0, CommandMailbox.SIZE));
            memory.put(placeOf(block), mailbox.buffer(), 0, CommandMailbox.SIZE);
        }
        return blocks == 0 ? 0 : memory.deviceAddress(0);
    }

    /** Collects the data, and returns whether every mailbox's signature is right. */
    boolean collect(MutableDirectBuffer to, int offset, int length) {
        boolean signed = true;
        for (int block = 0; block < blocksFor(length); block++) {
            memory.get(placeOf(block), mailbox.mutableBuffer(), 0, CommandMailbox.SIZE);
            int done = block * DATA;
            to.putBytes(offset + done, mailbox.buffer(), 0, Math.min(DATA, length - done));
            signed &= Signatures.xor(mailbox.buffer(), 0, CommandMailbox.SIZE) == Signatures.VALID;
        }
        return signed;
    }

    @Override
    public void close() {
        memory.close();
    }

    private static long placeOf(int block) {
        return (long) block * STRIDE;
    }

    private static int blocksFor(int length) {
        return length <= 0 ? 0 : (length - 1) / DATA + 1;
    }
}
