package org.hcaemu.device.transport;

import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * What a responder knows of one peer: the PSN that comes next, and the message that is under way. The checks run in the
 * specification's order: PSN, opcode sequence, whether the operation is enabled, resources, length, keys.
 */
abstract class ConnectedResponder extends Responder {
    final IncomingMessage message;
    /** The peer has been told of the expected PSN, or can't be: later packets are dropped in silence. */
    boolean awaitsGap;

    private boolean established;

    ConnectedResponder(Qp qp, @Nullable Inlet inlet, RemoteAccess access) {
        super(qp, inlet, access.memory);
        message = new IncomingMessage(qp, delivery, access);
    }

    /** Handles a packet that does not have the expected PSN. Returns whether to serve it all the same. */
    abstract boolean resynchronise(Packet packet);

    /** Serves a packet that comes in turn. */
    abstract Outcome serve(Packet packet);

    abstract void onRefused(Packet packet, Outcome outcome);

    @Override
    final void receive(Packet packet) {
        if (!established && qp.state == QpState.RTR) {
            established = true;
            qp.raise(EventType.COMM_EST);
        }
        if (packet.psn != expectedPsn && !resynchronise(packet)) {
            return;
        }
        Outcome outcome =
                message.continuesWith(packet) ? serve(packet) : qp.invalid(packet, Reason.OPCODE_SEQUENCE, 0, 0);
        if (outcome == Outcome.DONE) {
            awaitsGap = false;
        } else {
            onRefused(packet, outcome);
        }
    }

    /** Serves a packet of a SEND or a WRITE. */
    final Outcome serveData(Packet packet, KeyUser user) {
        Outcome outcome = message.take(packet, user, qp.path.mtu());
        if (outcome == Outcome.DONE) {
            expectedPsn = Wrapping.to24(packet.psn + 1);
        }
        return outcome;
    }

    /** Counts a packet that is ahead of the expected one. Returns whether it is the first to show this gap. */
    final boolean noteGap(Packet packet) {
        if (awaitsGap) {
            return false;
        }
        qp.refuse(packet, Reason.OUT_OF_SEQUENCE, packet.psn, expectedPsn);
        qp.counters.count(QueryQCounterOut.OUT_OF_SEQUENCE_OFFSET);
        awaitsGap = true;
        return true;
    }
}
