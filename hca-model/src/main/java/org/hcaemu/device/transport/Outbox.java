package org.hcaemu.device.transport;

import java.util.Arrays;
import java.util.Objects;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.engine.Awkwardness;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Right;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * What a reliable responder owes its peer: responses to READs and atomics in the order of their PSNs, and after them
 * one acknowledgement or NAK, which stands for all requests so far.
 */
final class Outbox {
    private static final int NOTHING = -1;
    private static final int RESOURCES = 1 << Limits.LOG_READS_AND_ATOMICS;
    private static final int MAX_COALESCING_NANOS = 4_000;

    /** A response, or what is left of it. */
    private static final class Response {
        /** Over the range that a READ names. */
        final DmaTransfer transfer;

        boolean reads;
        boolean duplicate;
        int psn;
        int endPsn;
        int msn;
        /** An atomic's result. */
        long original;

        Response(DmaTransfer transfer) {
            this.transfer = transfer;
        }
    }

    private static final Response[] NO_RESPONSES = {};
    private static final long[] NO_RESULTS = {};

    private final ReliableResponder responder;
    private final Qp qp;
    private final Outbound outbound;
    private final KeyedMemory memory;
    private Response[] responses = NO_RESPONSES;
    private int count;
    private int owed;
    /** The response that waits for a page, and keeps all others back. */
    private @Nullable Response held;
    /** The peer has asked again for what is kept back. */
    private boolean peerIsImpatient;

    private int syndrome = NOTHING;
    private int msn;
    // The PSN and result of the latest atomics, in pairs, so that a duplicate does not run again.
    private long[] results = NO_RESULTS;
    private long atomics;

    Outbox(ReliableResponder responder, Outbound outbound, KeyedMemory memory) {
        this.responder = responder;
        this.outbound = outbound;
        this.memory = memory;
        qp = responder.qp;
    }

    int msn() {
        return msn;
    }

    /** The READs and atomics whose first response is not yet all sent. */
    int owed() {
        return owed;
    }

    /** A packet of a SEND or WRITE has been taken, which outdates a waiting RNR NAK. */
    void accepted(boolean endsMessage, boolean asked) {
        if (endsMessage) {
            msn = Wrapping.to24(msn + 1);
        }
        if (syndrome != NOTHING && syndrome != AethSyndrome.NAK_PSN_SEQUENCE) {
            syndrome = AethSyndrome.ACK;
        }
        if (asked) {
            acknowledge();
        }
    }

    /** A NAK that is waiting acknowledges as much. */
    void acknowledge() {
        if (syndrome == NOTHING) {
            syndrome = AethSyndrome.ACK;
        }
        Engine engine = qp.engine;
        if (!engine.awkward().is(Awkwardness.COALESCED_ACKS)) {
            engine.scheduler().wake(responder);
        } else if (!responder.hasAlarm()) {
            engine.scheduler().setAlarm(responder, 1 + engine.awkward().choose(MAX_COALESCING_NANOS));
        }
    }

    void nak(int nakSyndrome) {
        syndrome = nakSyndrome;
        qp.engine.scheduler().wake(responder);
    }

    /** Nothing is owed if the key refuses the READ. */
    Outcome answerRead(Packet request, KeyUser reader) {
        DmaTransfer transfer = startRead(spare(), request, reader);
        if (transfer.check() != DmaTransfer.End.DONE) {
            return Outcome.ofRemoteKey(transfer);
        }
        first(request.psn, qp.path.packets(request.dmaLength)).reads = true;
        return Outcome.DONE;
    }

    void answerAtomic(int psn, long original) {
        if (results.length == 0) {
            results = new long[2 * RESOURCES];
        }
        int slot = 2 * (int) (atomics++ % RESOURCES);
        results[slot] = psn;
        results[slot + 1] = original;
        first(psn, 1).original = original;
    }

    /** The requester may ask for a READ again from any of its packets on. */
    void repeatRead(Packet request, KeyUser reader) {
        if (held != null) {
            qp.refuse(request, PacketRefused.Reason.AWAITS_PAGE, 0, 0);
            peerIsImpatient = true;
            qp.engine.scheduler().wake(responder);
        }
        Response response = again(request.psn, qp.path.packets(request.dmaLength));
        if (response != null) {
            response.reads = true;
            startRead(response, request, reader);
        }
    }

    /** An atomic whose result is no longer saved gets no answer. */
    void repeatAtomic(int psn) {
        for (long i = atomics - 1; i >= Math.max(0, atomics - RESOURCES); i--) {
            int slot = 2 * (int) (i % RESOURCES);
            if (results[slot] == psn) {
                Response response = again(psn, 1);
                if (response != null) {
                    response.original = results[slot + 1];
                }
                return;
            }
        }
    }

    /** A response acknowledges all before it. */
    private Response first(int psn, int packets) {
        msn = Wrapping.to24(msn + 1);
        owed++;
        if (syndrome != AethSyndrome.NAK_PSN_SEQUENCE) {
            syndrome = NOTHING;
        }
        return insert(psn, packets, false);
    }

    /** Null if what is asked for will be sent anyway, or too much is waiting. */
    private @Nullable Response again(int psn, int packets) {
        int endPsn = Wrapping.to24(psn + packets);
        for (int i = 0; i < count; i++) {
            Response waiting = responses[i];
            if (waiting.endPsn == endPsn) {
                if (!Wrapping.precedes24(psn, waiting.psn)) {
                    return null;
                }
                waiting.psn = psn;
                return waiting;
            }
        }
        return count - owed < RESOURCES ? insert(psn, packets, true) : null;
    }

    /** The response that is inserted next. */
    private Response spare() {
        if (count == responses.length) {
            responses = Arrays.copyOf(responses, count + 1);
            responses[count] = new Response(memory.newTransfer().pageable().forResponder(qp));
        }
        return responses[count];
    }

    private Response insert(int psn, int packets, boolean duplicate) {
        Response response = spare();
        int at = count++;
        for (; duplicate && at > 0 && Wrapping.precedes24(psn, responses[at - 1].psn); at--) {
            responses[at] = responses[at - 1];
        }
        responses[at] = response;
        response.reads = false;
        response.duplicate = duplicate;
        response.psn = psn;
        response.endPsn = Wrapping.to24(psn + packets);
        response.msn = msn;
        qp.engine.scheduler().wake(responder);
        return response;
    }

    private static DmaTransfer startRead(Response response, Packet request, KeyUser reader) {
        return response.transfer.begin(
                reader, Right.REMOTE_READ, request.rkey, request.virtualAddress, request.dmaLength);
    }

    /** The responder's page fault has ended. */
    void release() {
        held = null;
        peerIsImpatient = false;
        qp.engine.scheduler().wake(responder);
    }

    /** The held response gets no page. Returns false for a duplicate, which may be a stray one, and just goes. */
    boolean refuseHeld() {
        Response response = Objects.requireNonNull(held);
        if (response.duplicate) {
            int at = Arrays.asList(responses).indexOf(response);
            System.arraycopy(responses, 0, responses, 1, at);
            responses[0] = response;
            removeFirst();
            return false;
        }
        refuseRead(response, AethSyndrome.NAK_REMOTE_ACCESS);
        return true;
    }

    /** An RNR NAK keeps a peer that has timed out from using up its retries. */
    private void askForPatience() {
        if (peerIsImpatient) {
            peerIsImpatient = false;
            answer(
                    BthOperation.ACKNOWLEDGE,
                    responses[0].psn,
                    AethSyndrome.RNR_NAK | qp.context.minRnrNak(),
                    responses[0].msn);
            outbound.send(qp.path);
        }
    }

    void clear() {
        held = null;
        count = 0;
        owed = 0;
        syndrome = NOTHING;
    }

    /** Sends up to this many packets, as far as the link has room, and returns how much of that budget is left. */
    int send(int budget) {
        int left = budget;
        for (; count > 0 && left > 0; left--) {
            if (!outbound.admits(responder, qp.path, false)) {
                return left;
            }
            if (held != null) {
                askForPatience();
                return left;
            }
            Response response = responses[0];
            if (response.reads) {
                left -= sendReadPackets(response, left);
            } else {
                answer(BthOperation.ATOMIC_ACKNOWLEDGE, response.psn, AethSyndrome.ACK, response.msn).original =
                        response.original;
                removeFirst();
                outbound.send(qp.path);
            }
        }
        if (left > 0 && syndrome != NOTHING && outbound.admits(responder, qp.path, true)) {
            sendAcknowledgement();
        }
        return left;
    }

    /** Sends the waiting acknowledgement or NAK, if no response must go first. */
    void sendAcknowledgement() {
        if (syndrome != NOTHING && count == 0) {
            int psn = responder.expectedPsn;
            answer(
                    BthOperation.ACKNOWLEDGE,
                    syndrome == AethSyndrome.ACK ? Wrapping.to24(psn - 1) : psn,
                    syndrome,
                    msn);
            syndrome = NOTHING;
            outbound.send(qp.path);
        }
    }

    /** Sends one packet, or a train of up to so many. Returns how many followed the first. */
    private int sendReadPackets(Response response, int most) {
        DmaTransfer transfer = response.transfer;
        int bytes = (int) Math.min(qp.path.mtu(), transfer.remaining());
        // A duplicate may be a stray one, for a READ that is long done and whose key is gone: that is no error.
        if (response.duplicate && !transfer.allows(bytes)) {
            removeFirst();
            return 0;
        }
        boolean ends = bytes == transfer.remaining();
        int operation = transfer.offset() > 0
                ? (ends ? BthOperation.READ_RESPONSE_LAST : BthOperation.READ_RESPONSE_MIDDLE)
                : (ends ? BthOperation.READ_RESPONSE_ONLY : BthOperation.READ_RESPONSE_FIRST);
        answer(operation, response.psn, AethSyndrome.ACK, response.msn);
        long start = transfer.offset();
        if (!outbound.carry(transfer, bytes)) {
            if (transfer.isAbsent()) {
                transfer.seek(start);
                held = response;
                responder.awaitPage(ResponderFault.Need.RESPONSE, bytes);
            } else {
                refuseRead(response, Outcome.ofRemoteKey(transfer).keySyndrome());
            }
            return 0;
        }
        int followers = operation == BthOperation.READ_RESPONSE_MIDDLE
                ? outbound.lengthen(transfer, qp.path, Math.min(most, qp.path.packets(transfer.remaining())), false)
                : 0;
        response.psn = Wrapping.to24(response.psn + 1 + followers);
        if (ends) {
            removeFirst();
        }
        outbound.send(qp.path);
        return followers;
    }

    private void refuseRead(Response response, int nakSyndrome) {
        answer(BthOperation.ACKNOWLEDGE, response.psn, nakSyndrome, response.msn);
        clear();
        outbound.send(qp.path);
        responder.onAccessError(true);
    }

    private Packet answer(int operation, int psn, int aethSyndrome, int aethMsn) {
        Packet packet = outbound.begin(qp.path, qp.service.wire | operation, psn);
        packet.syndrome = aethSyndrome;
        packet.msn = aethMsn;
        return packet;
    }

    private void removeFirst() {
        Response done = responses[0];
        owed -= done.duplicate ? 0 : 1;
        System.arraycopy(responses, 1, responses, 0, --count);
        responses[count] = done;
    }
}
