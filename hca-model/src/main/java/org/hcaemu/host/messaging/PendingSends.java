package org.hcaemu.host.messaging;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import org.agrona.DirectBuffer;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.prm.service.MessageHeader;
import org.hcaemu.prm.service.MessageKind;
import org.hcaemu.prm.service.MessagePiece;
import org.jspecify.annotations.Nullable;

/**
 * What an endpoint sends, under two limits that together keep the peer's bounce buffers from running out. Its messages
 * need credit, which an acknowledgement renews. Its acknowledgements and service messages need none, as each is a
 * reply, and the peer never has more messages waiting for a reply than it has buffers for replies.
 */
final class PendingSends {
    /** A user's message: its bytes, or else the registrations that the peer will read. */
    record Outgoing(Transfer transfer, int sequence, DirectBuffer bytes, List<Registration> pieces) {
        boolean isLarge() {
            return !pieces.isEmpty();
        }
    }

    private final BounceChannel channel;
    private final Collection<Registration> spent;
    private final int fullCredit;
    private final int replyBuffers;
    private final MessageHeader header;
    private final Deque<Outgoing> backlog = new ArrayDeque<>();
    /** The internal queue that service messages match. */
    private final Deque<Outgoing> beingRead = new ArrayDeque<>();

    private final Deque<Arrival> toConfirm = new ArrayDeque<>();
    private @Nullable Arrival toAcknowledge;
    private @Nullable Outgoing awaitingAck;
    private int credit;

    /** Registrations that are no longer needed are added to {@code spent}. */
    PendingSends(BounceChannel channel, int credit, int replyBuffers, Collection<Registration> spent) {
        this.channel = channel;
        this.spent = spent;
        this.fullCredit = credit;
        this.credit = credit;
        this.replyBuffers = replyBuffers;
        header = new MessageHeader().wrap(channel.scratch, 0);
    }

    int credit() {
        return credit;
    }

    int waiting() {
        return backlog.size();
    }

    /** Whether a new message would have to wait for the peer. */
    boolean wouldBlock(boolean large) {
        return !backlog.isEmpty() || !isAllowed(large);
    }

    void add(Outgoing message) {
        if (wouldBlock(message.isLarge())) {
            channel.report(
                    MessageMoved.Step.BLOCKED,
                    message.sequence(),
                    message.transfer().length());
        }
        backlog.add(message);
    }

    /** The peer's message has been matched, and if it is large, read. One reply says all that it asked to hear. */
    void reply(Arrival message) {
        if (message.isLarge()) {
            toConfirm.add(message);
        } else if (message.asksForAck()) {
            toAcknowledge = message;
        }
    }

    /** Returns false if nothing asked for an acknowledgement. */
    boolean acknowledged() {
        if (awaitingAck == null) {
            return false;
        }
        channel.report(
                MessageMoved.Step.ACK_RECEIVED,
                awaitingAck.sequence(),
                awaitingAck.transfer().length());
        awaitingAck = null;
        credit = fullCredit;
        return true;
    }

    /** Returns false if this is not the oldest message that the peer was to read. */
    boolean confirmed(int sequence) {
        if (beingRead.isEmpty() || beingRead.element().sequence() != sequence) {
            return false;
        }
        end(beingRead.remove(), Transfer.Status.DONE);
        return true;
    }

    /** Sends all that may be sent now. */
    void flush() {
        while (channel.canSend()) {
            if (!toConfirm.isEmpty()) {
                sendService(toConfirm.remove());
            } else if (!backlog.isEmpty() && isAllowed(backlog.element().isLarge())) {
                sendMessage(backlog.remove());
            } else if (toAcknowledge != null) {
                start(MessageKind.EMPTY);
                channel.send(MessageHeader.SIZE, succeeded -> {});
            } else {
                return;
            }
        }
    }

    void abandon(Transfer.Status status) {
        beingRead.forEach(message -> end(message, status));
        backlog.forEach(message -> end(message, status));
        beingRead.clear();
        backlog.clear();
        toConfirm.clear();
    }

    /** With credit left, no acknowledgement is due, so only large messages can be waiting for replies. */
    private boolean isAllowed(boolean large) {
        boolean needsReply = large || credit == 1;
        return credit > 0 && (!needsReply || beingRead.size() < replyBuffers);
    }

    private void sendService(Arrival message) {
        channel.report(MessageMoved.Step.SERVICE_SENT, message.sequence(), message.length());
        if (message.asksForAck()) {
            toAcknowledge = message;
        }
        start(MessageKind.SERVICE).sequence(message.sequence());
        channel.send(MessageHeader.SIZE, succeeded -> {});
    }

    private void sendMessage(Outgoing message) {
        boolean last = --credit == 0;
        if (last) {
            awaitingAck = message;
        }
        long length = message.transfer().length();
        channel.report(
                last ? MessageMoved.Step.SENT_ASKING_FOR_ACK : MessageMoved.Step.SENT, message.sequence(), length);
        start(message.isLarge() ? MessageKind.LARGE : MessageKind.INLINE)
                .ackRequest(last)
                .sequence(message.sequence())
                .length(length)
                .pieces(message.pieces().size());
        if (!message.isLarge()) {
            channel.scratch.putBytes(MessageHeader.SIZE, message.bytes(), 0, (int) length);
            Transfer transfer = message.transfer();
            channel.send(MessageHeader.SIZE + (int) length, succeeded -> transfer.end(outcome(succeeded)));
            return;
        }
        int size = MessageHeader.SIZE;
        for (Registration piece : message.pieces()) {
            RemoteRegion place = piece.remote();
            new MessagePiece()
                    .wrap(channel.scratch, size)
                    .address(place.address())
                    .rkey(place.rkey())
                    .length((int) place.length());
            size += MessagePiece.SIZE;
        }
        beingRead.add(message);
        channel.send(size, succeeded -> {});
    }

    /** Starts a header, on which any acknowledgement that is due rides. */
    private MessageHeader start(int kind) {
        header.clear().kind(kind).ack(toAcknowledge != null);
        if (toAcknowledge != null) {
            MessageMoved.Step step =
                    kind == MessageKind.EMPTY ? MessageMoved.Step.ACK_SENT_EMPTY : MessageMoved.Step.ACK_RIDES;
            channel.report(step, toAcknowledge.sequence(), toAcknowledge.length());
            toAcknowledge = null;
        }
        return header;
    }

    private Transfer.Status outcome(boolean succeeded) {
        return succeeded ? Transfer.Status.DONE : channel.failure();
    }

    private void end(Outgoing message, Transfer.Status status) {
        message.transfer().end(status);
        spent.addAll(message.pieces());
    }
}
