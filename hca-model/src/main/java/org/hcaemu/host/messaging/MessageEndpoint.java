package org.hcaemu.host.messaging;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.Checks;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.HostException;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.driver.InterruptLines;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.registration.Registrations;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.service.MessageHeader;
import org.hcaemu.prm.service.MessageKind;

/** One end of a reliable stream of messages, on which a send may come before its receive. */
public final class MessageEndpoint implements AutoCloseable {
    /** The most slices that one message is gathered from. */
    public static final int MAX_PIECES = 4;

    /** The longest message. */
    public static final int MAX_LENGTH = 1 << 30;

    private static final DirectBuffer NO_BYTES = new UnsafeBuffer(new byte[0]);

    private final Registrations registrations;
    private final int credit;
    private final int replyBuffers;
    private final int inlineThreshold;
    private final int backlog;
    private final BounceChannel channel;
    private final MessageHeader header;
    private final PendingSends outbox;
    private final Inbox inbox;
    private final Deque<Registration> spent = new ArrayDeque<>();
    private final WorkCompletion completion = new WorkCompletion();
    private final Runnable closer = this::close;
    private int nextSequence;
    private boolean connected;
    private boolean open = true;

    /** An endpoint in the PD of these registrations, which also serve its large messages. */
    public MessageEndpoint(Registrations registrations, MessageOptions options) {
        registrations.requireOpen();
        SharedReceiveContext shared = options.shared;
        if (shared != null
                && (shared.registrations != registrations || shared.inlineThreshold != options.inlineThreshold)) {
            throw new IllegalArgumentException(
                    "an endpoint and its shared context need the same registrations and threshold");
        }
        this.registrations = registrations;
        credit = options.credit();
        replyBuffers = options.replyBuffers();
        inlineThreshold = options.inlineThreshold;
        backlog = options.backlog;
        channel = Rollback.allOrNothing(rollback -> new BounceChannel(registrations.domain(), options, rollback));
        header = new MessageHeader().wrap(channel.scratch, 0);
        outbox = new PendingSends(channel, credit, replyBuffers, spent);
        inbox = new Inbox(this, channel, outbox, shared, spent);
        channel.cq.onEvent(this::handleEvent);
        registrations.dependents().add(closer);
    }

    public MessageAddress address(ConnectionOptions options) {
        return new MessageAddress(channel.qp.endpoint(options), credit, replyBuffers, inlineThreshold);
    }

    /** Connects both ends, with the default options. */
    public void connect(MessageEndpoint peer) {
        connect(peer, new ConnectionOptions());
    }

    /** Connects both ends. */
    public void connect(MessageEndpoint peer, ConnectionOptions options) {
        peer.requireUnconnected();
        MessageAddress own = address(options);
        connect(peer.address(options), options);
        if (peer != this) {
            peer.connect(own, options);
        }
    }

    /** Posts the bounce buffers, and connects this end. */
    public void connect(MessageAddress peer, ConnectionOptions options) {
        requireUnconnected();
        if (peer.credit() != credit
                || peer.replyBuffers() != replyBuffers
                || peer.inlineThreshold() != inlineThreshold) {
            throw new IllegalArgumentException(
                    "the ends differ in credit, reply buffers or inline threshold: %d, %d, %d and %d, %d, %d"
                            .formatted(
                                    credit,
                                    replyBuffers,
                                    inlineThreshold,
                                    peer.credit(),
                                    peer.replyBuffers(),
                                    peer.inlineThreshold()));
        }
        channel.connect(peer.qp(), options);
        connected = true;
        channel.report(EndpointChanged.State.CONNECTED, channel.posted());
    }

    /**
     * Sends one message, gathered from up to {@link #MAX_PIECES} slices. Without credit it waits in the backlog. A
     * small one is done once the peer's adapter has it, and a large one once the peer has read it.
     *
     * @throws ExhaustedException if it would have to wait, and the backlog is full
     */
    public Transfer send(BufferSlice... slices) {
        long length = checkedLength(slices);
        boolean large = length > inlineThreshold;
        if (!channel.isBroken() && outbox.wouldBlock(large) && outbox.waiting() >= backlog) {
            throw new ExhaustedException(
                    ExhaustedException.Resource.CREDIT,
                    credit,
                    "the credit of %d messages, or that of %d replies, is used up, and the backlog of %d is full"
                            .formatted(credit, replyBuffers, backlog));
        }
        Transfer transfer = new Transfer(registrations, true);
        transfer.describe(this, length);
        List<Registration> pieces = large ? register(slices) : List.of();
        outbox.add(new PendingSends.Outgoing(
                transfer, nextSequence++, large ? NO_BYTES : gather(slices, (int) length), pieces));
        settle();
        return transfer;
    }

    /** Posts a receive for the next message. */
    public Transfer receive(BufferSlice into) {
        requireOpen();
        PostedReceive receive = new PostedReceive(registrations, into, inlineThreshold);
        inbox.post(receive);
        settle();
        return receive.transfer;
    }

    /** The messages that may be sent before an acknowledgement is needed. */
    public int credit() {
        return outbox.credit();
    }

    /** The sends that wait in the backlog. */
    public int blockedCount() {
        return outbox.waiting();
    }

    /** The messages that wait for a receive. There are never more than the peer's credit. */
    public int unexpectedCount() {
        return inbox.unexpectedCount();
    }

    /** The bounce buffers that are posted. */
    @Internal
    public int postedBuffers() {
        return channel.posted();
    }

    /** Whether the connection has failed. That shows once something is sent to, or read from, a peer that is gone. */
    public boolean hasFailed() {
        return open && channel.isBroken();
    }

    /** The number of its QP, by which trace events name it. */
    public int qpNumber() {
        return channel.qp.number();
    }

    /**
     * Flushes the QP, waits until the device has given every buffer back, and frees them. What is pending is cancelled.
     */
    @Override
    public void close() {
        if (!open) {
            return;
        }
        open = false;
        registrations.dependents().remove(closer);
        int buffers = channel.posted();
        channel.breakOff(Transfer.Status.CANCELLED);
        inbox.abandon(false);
        if (connected) {
            channel.qp.toError();
            InterruptLines interrupts = registrations.domain().device().driver().interrupts();
            interrupts.awaitShielded(
                    this::pollUntilDrained, RdmaDevice.DEFAULT_TIMEOUT.toNanos(), () -> "flush of " + channel.qp);
        }
        settle();
        channel.report(EndpointChanged.State.CLOSED, buffers);
        channel.close();
    }

    /** Says why one of its transfers does not end. */
    String explainStall(boolean send) {
        if (!send) {
            return "its message has been announced, and not yet read: " + channel.cq.explainStall();
        }
        if (outbox.waiting() > 0) {
            return "sends wait for credit, which the peer gives back as it posts receives";
        }
        return channel.hasWorkOutstanding()
                ? channel.cq.explainStall()
                : "a large message ends when the peer has read it, and the peer has posted no receive for it";
    }

    /** Sends what is due, and then, as that may send commands and so run handlers, releases what is spent. */
    void settle() {
        if (channel.isBroken()) {
            outbox.abandon(channel.failure());
        } else {
            outbox.flush();
        }
        while (!spent.isEmpty()) {
            spent.remove().close();
        }
    }

    private void handleEvent() {
        if (open) {
            poll();
            channel.cq.arm();
            settle();
        }
    }

    private boolean pollUntilDrained() {
        poll();
        return channel.isDrained();
    }

    private void poll() {
        while (channel.cq.poll(completion)) {
            boolean succeeded = completion.succeeded();
            if (!succeeded) {
                fail();
            }
            if (!completion.isReceive()) {
                channel.sendCompleted(succeeded);
                continue;
            }
            channel.take(completion);
            if (!channel.isBroken()) {
                channel.post((int) completion.id());
                if (!accept(completion.length())) {
                    fail();
                }
            }
        }
    }

    /** Handles the arrival in the channel's scratch buffer. Returns false if it is not what an endpoint sends. */
    private boolean accept(long size) {
        if (size < MessageHeader.SIZE || (header.ack() && !outbox.acknowledged())) {
            return false;
        }
        if (header.kind() == MessageKind.SERVICE) {
            return outbox.confirmed(header.sequence());
        }
        if (header.kind() != MessageKind.INLINE && header.kind() != MessageKind.LARGE) {
            return header.kind() == MessageKind.EMPTY;
        }
        Arrival message = Arrival.parse(inbox, header, size);
        if (message == null || inbox.unexpectedCount() == credit) {
            return false;
        }
        inbox.arrive(message);
        return true;
    }

    private void fail() {
        if (!channel.isBroken()) {
            channel.breakOff(Transfer.Status.FAILED);
            channel.report(EndpointChanged.State.FAILED, channel.posted());
            inbox.abandon(true);
        }
    }

    private long checkedLength(BufferSlice... slices) {
        requireOpen();
        if (!connected) {
            throw new IllegalStateException("the endpoint is not connected");
        }
        Checks.within("the slices of a message", slices.length, 0, MAX_PIECES);
        long length = 0;
        for (BufferSlice slice : slices) {
            slice.buffer().requireIn(registrations.domain().device().driver().space());
            slice.buffer().requireRange(slice.offset(), slice.length());
            length += slice.length();
        }
        if (length > MAX_LENGTH) {
            throw new IllegalArgumentException("a message has at most " + MAX_LENGTH + " bytes, not " + length);
        }
        return length;
    }

    private List<Registration> register(BufferSlice... slices) {
        List<Registration> pieces = new ArrayList<>();
        try {
            for (BufferSlice slice : slices) {
                if (slice.length() > 0) {
                    pieces.add(registrations.registerReadOnly(slice));
                }
            }
        } catch (HostException e) {
            pieces.forEach(Registration::close);
            throw e;
        }
        return pieces;
    }

    private static DirectBuffer gather(BufferSlice[] slices, int length) {
        UnsafeBuffer bytes = new UnsafeBuffer(new byte[length]);
        int done = 0;
        for (BufferSlice slice : slices) {
            slice.buffer().get(slice.offset(), bytes, done, (int) slice.length());
            done += (int) slice.length();
        }
        return bytes;
    }

    private void requireUnconnected() {
        requireOpen();
        if (connected) {
            throw new IllegalStateException("the endpoint is connected already");
        }
    }

    private void requireOpen() {
        if (!open) {
            throw new IllegalStateException("the endpoint is closed");
        }
    }
}
