package org.hcaemu.host.messaging;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.verbs.RemoteRegion;
import org.jspecify.annotations.Nullable;

/** Matches an endpoint's arrivals with receives, fetches the large ones, and delivers all in the order of arrival. */
final class Inbox {
    private static final class Match {
        final Arrival message;
        final PostedReceive receive;
        Transfer.Status outcome = Transfer.Status.DONE;
        int readsLeft;

        Match(Arrival message, PostedReceive receive) {
            this.message = message;
            this.receive = receive;
        }
    }

    final MessageEndpoint endpoint;
    private final BounceChannel channel;
    private final PendingSends outbox;
    private final @Nullable SharedReceiveContext shared;
    private final Collection<Registration> spent;
    private final Deque<Arrival> unexpected = new ArrayDeque<>();
    private final Deque<PostedReceive> receives = new ArrayDeque<>();
    private final Deque<Match> matched = new ArrayDeque<>();

    /** A message was lost with the connection, so no later one may be delivered. */
    private boolean gap;

    Inbox(
            MessageEndpoint endpoint,
            BounceChannel channel,
            PendingSends outbox,
            @Nullable SharedReceiveContext shared,
            Collection<Registration> spent) {
        this.endpoint = endpoint;
        this.channel = channel;
        this.outbox = outbox;
        this.shared = shared;
        this.spent = spent;
    }

    int unexpectedCount() {
        return unexpected.size();
    }

    void post(PostedReceive receive) {
        if (!unexpected.isEmpty()) {
            matchOldest(receive, MessageMoved.Step.MATCHED);
        } else if (channel.isBroken()) {
            receive.end(channel.failure(), spent);
        } else {
            receive.sequence = shared == null ? 0 : shared.nextSequence();
            receives.add(receive);
        }
    }

    /** Gives a message to whichever receive was posted first, or else puts it on both unexpected queues. */
    void arrive(Arrival message) {
        PostedReceive own = receives.peek();
        PostedReceive common =
                shared == null ? null : shared.takeReceiveBefore(own == null ? Long.MAX_VALUE : own.sequence);
        if (common != null) {
            match(message, common, MessageMoved.Step.MATCHED_SHARED);
        } else if (own != null) {
            match(message, receives.remove(), MessageMoved.Step.MATCHED);
        } else {
            unexpected.add(message);
            if (shared != null) {
                shared.unexpected.add(message);
            }
            channel.report(MessageMoved.Step.UNEXPECTED, message.sequence(), message.length());
        }
    }

    void matchOldest(PostedReceive receive, MessageMoved.Step how) {
        Arrival message = unexpected.remove();
        if (shared != null) {
            shared.unexpected.remove(message);
        }
        match(message, receive, how);
    }

    /** No more will arrive. What has arrived whole can still be received; what follows a large message can't. */
    void abandon(boolean keepArrivals) {
        receives.forEach(receive -> receive.end(channel.failure(), spent));
        receives.clear();
        boolean keep = keepArrivals && !gap && matched.isEmpty();
        for (Iterator<Arrival> each = unexpected.iterator(); each.hasNext(); ) {
            Arrival message = each.next();
            keep &= !message.isLarge();
            if (!keep) {
                each.remove();
                if (shared != null) {
                    shared.unexpected.remove(message);
                }
            }
        }
    }

    private void match(Arrival message, PostedReceive receive, MessageMoved.Step how) {
        channel.report(how, message.sequence(), message.length());
        receive.transfer.describe(endpoint, message.length());
        Match match = new Match(message, receive);
        matched.add(match);
        if (message.length() > receive.memory.length()) {
            match.outcome = Transfer.Status.TRUNCATED;
        } else if (message.isLarge()) {
            fetch(match, Objects.requireNonNull(receive.registration));
        } else {
            receive.memory
                    .buffer()
                    .writePinned(receive.memory.offset(), new UnsafeBuffer(message.bytes), 0, message.bytes.length);
        }
        if (!message.isLarge()) {
            outbox.reply(message);
        }
        deliver();
    }

    private void fetch(Match match, Registration into) {
        long offset = 0;
        for (RemoteRegion piece : match.message.pieces) {
            match.readsLeft++;
            channel.read(piece, into, offset, succeeded -> {
                match.readsLeft--;
                match.outcome = succeeded ? match.outcome : channel.failure();
                deliver();
            });
            offset += piece.length();
        }
    }

    private void deliver() {
        while (!matched.isEmpty() && matched.element().readsLeft == 0) {
            Match match = matched.remove();
            gap |= match.outcome != Transfer.Status.DONE && match.outcome != Transfer.Status.TRUNCATED;
            match.receive.end(gap ? channel.failure() : match.outcome, spent);
            if (!gap) {
                channel.report(MessageMoved.Step.DELIVERED, match.message.sequence(), match.message.length());
                if (match.message.isLarge()) {
                    outbox.reply(match.message);
                }
            }
        }
    }
}
