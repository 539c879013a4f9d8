package org.hcaemu.device.transport;

import org.agrona.collections.IntHashSet;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.DcConnect;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/**
 * Connects a DC initiator to the target of its WQEs for as long as any is in flight. The WQEs in flight have one target
 * and one stream, so the next that differs waits for them. The connect takes no PSN; it leaves again with each retry,
 * until anything comes back.
 */
final class Dialer {
    private final DciService service;
    private final Qp qp;
    private final SendWindow window;
    private final Requester requester;
    /** That of the open connection. */
    private final AddressVector target = new AddressVector().allocate();

    private final AddressVector wanted = new AddressVector();
    private final DcConnect greeting = new DcConnect().allocate();
    private final IntHashSet failedStreams = new IntHashSet();
    private int stream;
    private int firstPsn;
    private boolean open;
    private boolean owesConnect;
    private boolean answered;

    Dialer(DciService service, Qp qp, SendWindow window, Requester requester) {
        this.service = service;
        this.qp = qp;
        this.window = window;
        this.requester = requester;
    }

    /** Whether a WQE may join those in flight. */
    boolean admits(Request request) {
        return streamOf(request) == stream
                && (request.operation.kind == Operation.Kind.LOCAL || !open || isSameTarget(vectorOf(request)));
    }

    /** Notes the stream of a WQE that starts, even a bad one. Returns its flush, if that stream has failed. */
    @Nullable
    WqeError enterStream(Request request) {
        stream = streamOf(request);
        return failedStreams.contains(stream) ? WqeError.FLUSHED : null;
    }

    /** Opens the connection that a WQE needs, unless it is open. Returns why that can't be done, or null. */
    @Nullable
    String dial(Request request) {
        if (open) {
            return null;
        }
        AddressVector vector = vectorOf(request);
        Route route = new Route();
        String obstacle = service.routing.fill(route, vector, qp.number());
        if (obstacle != null) {
            return obstacle;
        }
        target.copy(vector);
        qp.path = new Path(
                route,
                false,
                vector.dqpDctNumber(),
                qp.path.logMtu(),
                qp.number(),
                service.nextConnection(),
                qp.path.pkeyIndex());
        greeting.accessKey(vector.dcKey()).ackTimeout(qp.ackTimeout).fullHandshake(qp.context.fullHandshake());
        firstPsn = window.nextPsn();
        open = true;
        owesConnect = true;
        answered = false;
        return null;
    }

    /** Sends the connect if it is due and the link has room. Returns whether requests may leave. */
    boolean connect() {
        if (owesConnect && !answered && service.outbound.admits(requester, qp.path, false)) {
            owesConnect = false;
            long leaves = send(false);
            if (greeting.fullHandshake()) {
                requester.completer.awaitHandshake(leaves);
            }
        }
        return answered || !(owesConnect || greeting.fullHandshake());
    }

    /** Ends the connection if nothing is in flight. False if the requester must wait for the link. */
    boolean hangUpIfIdle() {
        if (!open || !window.isEmpty()) {
            return true;
        }
        if (!service.outbound.admits(requester, qp.path, false)) {
            return false;
        }
        open = false;
        send(true);
        return true;
    }

    void onRetry() {
        owesConnect = !answered;
    }

    /** Takes the first look at an answer. Returns whether the completer should go on with it. */
    boolean passes(Packet packet) {
        if (!open) {
            return false;
        }
        if (answered) {
            return !isRefusal(packet);
        }
        if (!isRefusal(packet)) {
            answered = true;
            if (greeting.fullHandshake()) {
                requester.completer.sendFromOldest();
            }
            return true;
        }
        if (packet.syndrome == AethSyndrome.NAK_DC_REFUSED && !window.isEmpty()) {
            requester.completer.fail(WqeError.REMOTE_ACCESS);
        } else if (!greeting.fullHandshake()) {
            greeting.fullHandshake(true);
            owesConnect = true;
            requester.completer.sendFromOldest();
        }
        return false;
    }

    /** A WQE has failed. Returns whether only its stream fails with it, and not the QP. */
    boolean containsFailure() {
        failedStreams.add(stream);
        return failedStreams.size() < 1 << qp.context.logNumDciErroredStreams();
    }

    boolean hasFailed(int number) {
        return failedStreams.contains(number);
    }

    /** Lets a failed stream work again. */
    void resetStream(int number) {
        failedStreams.remove(number);
    }

    private static boolean isRefusal(Packet packet) {
        return Opcodes.operation(packet.opcode) == BthOperation.ACKNOWLEDGE
                && (packet.syndrome == AethSyndrome.NAK_DC_REFUSED || packet.syndrome == AethSyndrome.NAK_DC_HANDSHAKE);
    }

    private long send(boolean disconnects) {
        Packet packet = service.outbound.begin(qp.path, Opcodes.DC_CONNECT, firstPsn);
        packet.solicited = disconnects;
        packet.payload.wrap(greeting.buffer(), 0, disconnects ? 0 : DcConnect.SIZE);
        return service.outbound.send(qp.path);
    }

    private int streamOf(Request request) {
        return qp.context.logNumDciStreamChannels() == 0 ? 0 : request.wqe.control.dciStreamChannelId();
    }

    private AddressVector vectorOf(Request request) {
        return wanted.wrap(request.wqe.buffer, ControlSegment.SIZE);
    }

    private boolean isSameTarget(AddressVector vector) {
        for (int at = 0; at < AddressVector.SIZE; at += Long.BYTES) {
            if (vector.buffer().getLong(vector.offset() + at) != target.buffer().getLong(at)) {
                return false;
            }
        }
        return true;
    }
}
