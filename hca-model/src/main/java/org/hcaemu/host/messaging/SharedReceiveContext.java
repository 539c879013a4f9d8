package org.hcaemu.host.messaging;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.registration.Registrations;
import org.jspecify.annotations.Nullable;

/** Receives that the messages of several endpoints match, in the order in which those arrive. */
public final class SharedReceiveContext implements AutoCloseable {
    final Registrations registrations;
    final int inlineThreshold;

    /** The messages of all its endpoints that wait, oldest first. Each is on its endpoint's queue too. */
    final Set<Arrival> unexpected = new LinkedHashSet<>();

    private final Deque<PostedReceive> receives = new ArrayDeque<>();
    private final Runnable closer = this::close;
    private long sequence;
    private boolean open = true;

    /** A context for endpoints of these registrations that have the inline threshold of these options. */
    public SharedReceiveContext(Registrations registrations, MessageOptions options) {
        registrations.requireOpen();
        this.registrations = registrations;
        inlineThreshold = options.inlineThreshold;
        registrations.dependents().add(closer);
    }

    /** Posts a receive for the next message of any of its endpoints. */
    public Transfer receive(BufferSlice into) {
        if (!open) {
            throw new IllegalStateException("the shared receive context is closed");
        }
        PostedReceive receive = new PostedReceive(registrations, into, inlineThreshold);
        if (unexpected.isEmpty()) {
            receive.sequence = nextSequence();
            receives.add(receive);
        } else {
            Inbox inbox = unexpected.iterator().next().inbox;
            inbox.matchOldest(receive, MessageMoved.Step.MATCHED_SHARED);
            inbox.endpoint.settle();
        }
        return receive.transfer;
    }

    /** The messages that wait for a receive. */
    public int unexpectedCount() {
        return unexpected.size();
    }

    /** Cancels the receives that are not matched. The endpoints go on with their own. */
    @Override
    public void close() {
        open = false;
        registrations.dependents().remove(closer);
        List<Registration> spent = new ArrayList<>();
        receives.forEach(receive -> receive.end(Transfer.Status.CANCELLED, spent));
        receives.clear();
        spent.forEach(Registration::close);
    }

    long nextSequence() {
        return sequence++;
    }

    @Nullable
    PostedReceive takeReceiveBefore(long limit) {
        return !receives.isEmpty() && receives.element().sequence < limit ? receives.remove() : null;
    }
}
