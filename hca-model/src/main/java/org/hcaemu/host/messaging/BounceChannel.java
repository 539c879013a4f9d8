package org.hcaemu.host.messaging;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QpEndpoint;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;

/** An endpoint's QP and its bounce buffers: those that are posted to receive, and as many to send from. */
final class BounceChannel {
    final CompletionQueue cq;
    final QueuePair qp;

    /** What a send is put together in, and an arrival copied to: a header, then the message or its pieces. */
    final UnsafeBuffer scratch;

    private final Trace trace;
    private final int count;
    private final MemoryRegion receiveBuffers;
    private final MemoryRegion sendBuffers;
    /** What to do as each WQE of the send queue completes, which they do in order. */
    private final Deque<Consumer<Boolean>> outstanding = new ArrayDeque<>();

    private Transfer.Status failure = Transfer.Status.PENDING;
    private int posted;
    private int sending;
    private int nextSendBuffer;

    BounceChannel(ProtectionDomain domain, MessageOptions options, Rollback rollback) {
        count = options.bounceBuffers();
        int maxReads = options.replyBuffers() * MessageEndpoint.MAX_PIECES;
        trace = domain.device().driver().trace();
        scratch = new UnsafeBuffer(new byte[options.bounceBufferSize()]);
        receiveBuffers = rollback.add(domain.allocateRegion(offsetOf(count), Set.of(Access.LOCAL_WRITE)));
        sendBuffers = rollback.add(domain.allocateRegion(offsetOf(count), Set.of()));
        cq = rollback.add(domain.device().createCq(2 * count + maxReads));
        cq.arm();
        qp = domain.createQp(new QpOptions(QpType.RC, cq).receiveDepth(count).sendDepth(count + maxReads));
    }

    void connect(QpEndpoint peer, ConnectionOptions options) {
        // An attempt that was refused may have got this far.
        if (posted == 0) {
            qp.toInit(options);
        }
        while (posted < count) {
            post(posted);
        }
        qp.connect(peer, options);
    }

    /** Nothing more is posted. What the device gives back unfinished ends in this way. */
    void breakOff(Transfer.Status how) {
        failure = how;
    }

    boolean isBroken() {
        return failure != Transfer.Status.PENDING;
    }

    Transfer.Status failure() {
        return failure;
    }

    int posted() {
        return posted;
    }

    /** Whether the device has given every WQE back. */
    boolean isDrained() {
        return posted == 0 && outstanding.isEmpty();
    }

    boolean hasWorkOutstanding() {
        return !outstanding.isEmpty();
    }

    boolean canSend() {
        return sending < count;
    }

    /** Sends the start of {@link #scratch}, and later tells whether the peer's adapter took it. */
    void send(int length, Consumer<Boolean> whenComplete) {
        long offset = offsetOf(nextSendBuffer);
        nextSendBuffer = (nextSendBuffer + 1) % count;
        sending++;
        sendBuffers.buffer().put(offset, scratch, 0, length);
        qp.send().from(sendBuffers, offset, length).post();
        outstanding.add(succeeded -> {
            sending--;
            whenComplete.accept(succeeded);
        });
    }

    void read(RemoteRegion from, Registration into, long offset, Consumer<Boolean> whenComplete) {
        qp.read(from, 0)
                .into(into.region(), into.offset() + offset, (int) from.length())
                .post();
        outstanding.add(whenComplete);
    }

    void sendCompleted(boolean succeeded) {
        outstanding.remove().accept(succeeded);
    }

    /** Takes a receive's buffer back, and copies what it holds to {@link #scratch}. */
    void take(WorkCompletion receive) {
        posted--;
        if (receive.succeeded()) {
            receiveBuffers.buffer().get(offsetOf((int) receive.id()), scratch, 0, (int) receive.length());
        }
    }

    void post(int buffer) {
        qp.receive()
                .into(receiveBuffers, offsetOf(buffer), scratch.capacity())
                .id(buffer)
                .post();
        posted++;
    }

    void report(MessageMoved.Step step, int sequence, long length) {
        if (trace.wants(Topic.SERVICE)) {
            trace.emit(new MessageMoved(step, qp.number(), sequence, length));
        }
    }

    void report(EndpointChanged.State state, int buffers) {
        if (trace.wants(Topic.SERVICE)) {
            trace.emit(new EndpointChanged(state, qp.number(), buffers));
        }
    }

    void close() {
        qp.close();
        cq.close();
        sendBuffers.close();
        receiveBuffers.close();
    }

    private long offsetOf(int buffer) {
        return (long) buffer * scratch.capacity();
    }
}
