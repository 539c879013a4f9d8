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
            int done = block * DATA;
            int filled = data == null ? 0 : Math.min(DATA, length - done);
            if (data != null) {
                mailbox.mutableBuffer().putBytes(0, data, offset + done, filled);
            }
            mailbox.ctrlSignature(Signatures.of(mailbox.buffer(), DATA, CONTROL));
            // The control part now sums to a valid signature by itself, so this one need only cancel the data.
            mailbox.signature(Signatures.xor(mailbox.buffer(), 0, filled));
            memory.put(placeOf(block), mailbox.buffer(), 0, CommandMailbox.SIZE);
        }
        return blocks == 0 ? 0 : memory.deviceAddress(0);
    }

    /** Collects the data. Returns false if signatures are to be verified, and one is wrong. */
    boolean collect(MutableDirectBuffer to, int offset, int length, boolean verify) {
        boolean signed = true;
        for (int block = 0; block < blocksFor(length); block++) {
            memory.get(placeOf(block), mailbox.mutableBuffer(), 0, CommandMailbox.SIZE);
            int done = block * DATA;
            to.putBytes(offset + done, mailbox.buffer(), 0, Math.min(DATA, length - done));
            signed &= !verify || Signatures.xor(mailbox.buffer(), 0, CommandMailbox.SIZE) == Signatures.VALID;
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
