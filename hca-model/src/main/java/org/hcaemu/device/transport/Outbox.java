package org.hcaemu.device.transport;

import java.util.Arrays;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.trace.KeyAccess;
import org.hcaemu.trace.KeyFault;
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
        /** Null for an atomic's. */
        @Nullable
        KeyUser reader;

        boolean duplicate;
        boolean started;
        int psn;
        int endPsn;
        int msn;
        int key;
        long address;
        long remaining;
        long original;
    }

    private static final Response[] NO_RESPONSES = {};
    private static final long[] NO_RESULTS = {};

    private final Qp qp;
    private final Transport transport;
    private final Responder responder;
    private Response[] responses = NO_RESPONSES;
    private int count;
    private int owed;
    private int syndrome = NOTHING;
    private int msn;

    // The PSN and result of the latest atomics, in pairs, so that a duplicate does not run again.
    private long[] results = NO_RESULTS;
    private long atomics;

    Outbox(Qp qp, Responder responder) {
        this.qp = qp;
        this.responder = responder;
        transport = qp.transport;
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
        if (!transport.engine.awkward().is(AwkwardMode.COALESCED_ACKS)) {
            transport.scheduler.wake(responder);
        } else if (!responder.hasAlarm()) {
            transport.scheduler.setAlarm(
                    responder, 1 + transport.engine.awkward().choose(MAX_COALESCING_NANOS));
        }
    }

    void nak(int nakSyndrome) {
        syndrome = nakSyndrome;
        transport.scheduler.wake(responder);
    }

    void answerRead(Packet request, KeyUser reader) {
        startRead(first(request.psn, qp.packets(request.dmaLength)), request, reader);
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
        Response response = again(request.psn, qp.packets(request.dmaLength));
        if (response != null) {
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

    private Response insert(int psn, int packets, boolean duplicate) {
        if (count == responses.length) {
            responses = Arrays.copyOf(responses, count + 1);
            responses[count] = new Response();
        }
        Response response = responses[count];
        int at = count++;
        for (; duplicate && at > 0 && Wrapping.precedes24(psn, responses[at - 1].psn); at--) {
            responses[at] = responses[at - 1];
        }
        responses[at] = response;
        response.reader = null;
        response.duplicate = duplicate;
        response.psn = psn;
        response.endPsn = Wrapping.to24(psn + packets);
        response.msn = msn;
        transport.scheduler.wake(responder);
        return response;
    }

    private static void startRead(Response response, Packet request, KeyUser reader) {
        response.reader = reader;
        response.started = false;
        response.key = request.rkey;
        response.address = request.virtualAddress;
        response.remaining = request.dmaLength;
    }

    void clear() {
        count = 0;
        owed = 0;
        syndrome = NOTHING;
    }

    /** Sends up to this many packets, and returns how many more it could have. */
    int send(int budget) {
        int left = budget;
        for (; count > 0 && left > 0; left--) {
            Response response = responses[0];
            KeyUser reader = response.reader;
            if (reader == null) {
                Packet packet = answer(BthOperation.ATOMIC_ACKNOWLEDGE, response.psn, AethSyndrome.ACK, response.msn);
                packet.original = response.original;
                removeFirst();
                transport.transmit(qp);
            } else {
                sendReadPacket(response, reader);
            }
        }
        if (left > 0) {
            sendAcknowledgement();
        }
        return left;
    }

    /** Sends the waiting acknowledgement or NAK, if no response must go first. */
    void sendAcknowledgement() {
        if (syndrome != NOTHING && count == 0) {
            int psn = responder.expectedPsn();
            answer(
                    BthOperation.ACKNOWLEDGE,
                    syndrome == AethSyndrome.ACK ? Wrapping.to24(psn - 1) : psn,
                    syndrome,
                    msn);
            syndrome = NOTHING;
            transport.transmit(qp);
        }
    }

    private void sendReadPacket(Response response, KeyUser reader) {
        int bytes = (int) Math.min(qp.mtu(), response.remaining);
        KeyedMemory memory = transport.queues.memory();
        // A duplicate may be a stray one, for a READ that is long done and whose key is gone: that is no error.
        if (response.duplicate
                && !memory.allows(reader, KeyAccess.REMOTE_READ, response.key, response.address, bytes)) {
            removeFirst();
            return;
        }
        boolean ends = bytes == response.remaining;
        int operation = response.started
                ? (ends ? BthOperation.READ_RESPONSE_LAST : BthOperation.READ_RESPONSE_MIDDLE)
                : (ends ? BthOperation.READ_RESPONSE_ONLY : BthOperation.READ_RESPONSE_FIRST);
        Packet packet = answer(operation, response.psn, AethSyndrome.ACK, response.msn);
        KeyFault fault = memory.view(
                reader,
                KeyAccess.REMOTE_READ,
                response.key,
                response.address,
                bytes,
                packet.payload,
                transport.payload);
        if (fault != KeyFault.NONE) {
            refuseRead(response);
            return;
        }
        response.started = true;
        response.psn = Wrapping.to24(response.psn + 1);
        response.address += bytes;
        response.remaining -= bytes;
        if (ends) {
            removeFirst();
        }
        transport.transmit(qp);
    }

    private void refuseRead(Response response) {
        answer(BthOperation.ACKNOWLEDGE, response.psn, AethSyndrome.NAK_REMOTE_ACCESS, response.msn);
        clear();
        transport.transmit(qp);
        responder.onAccessError();
    }

    private Packet answer(int operation, int psn, int aethSyndrome, int aethMsn) {
        Packet packet = transport.packetFor(qp, qp.wire | operation, psn);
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
