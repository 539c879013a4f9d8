package org.hcaemu.host.messaging;

import java.util.Collection;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.registration.Registrations;
import org.jspecify.annotations.Nullable;

/** A user's receive. It holds its memory pinned, and registered if a large message could fit. */
final class PostedReceive {
    final Transfer transfer;
    final BufferSlice memory;
    final @Nullable Registration registration;

    /** Its place among all receives that compete for the same messages. */
    long sequence;

    PostedReceive(Registrations registrations, BufferSlice memory, int inlineThreshold) {
        memory.buffer().requireIn(registrations.domain().device().driver().space());
        memory.buffer().requireRange(memory.offset(), memory.length());
        this.memory = memory;
        transfer = new Transfer(registrations, false);
        registration = memory.length() > inlineThreshold ? registrations.register(memory) : null;
        memory.buffer().pin();
    }

    /** Ends the transfer. Releasing a registration may send a command, so that is left to the caller. */
    void end(Transfer.Status status, Collection<Registration> spent) {
        transfer.end(status);
        memory.buffer().unpin();
        if (registration != null) {
            spent.add(registration);
        }
    }
}
