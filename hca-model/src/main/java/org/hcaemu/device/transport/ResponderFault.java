package org.hcaemu.device.transport;

import org.hcaemu.device.memory.Absence;
import org.hcaemu.device.memory.Obstacle;
import org.hcaemu.device.memory.Right;
import org.hcaemu.device.queue.PageFaults;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.wire.AethSyndrome;

/** A request that waits for a page, of its own range or of a receive WQE. Its peer gets RNR NAKs meanwhile. */
final class ResponderFault implements PageFaults.Waiter {
    /** What the page is needed for. */
    enum Need {
        RECEIVE_WQE,
        REQUEST,
        RESPONSE
    }

    private final ReliableResponder responder;
    private final Outbox outbox;
    private final Qp qp;
    private final Need need;
    private final boolean fetches;
    private final int token;

    ResponderFault(ReliableResponder responder, Outbox outbox, Need need, int packetBytes, Absence absence) {
        this.responder = responder;
        this.outbox = outbox;
        this.need = need;
        qp = responder.qp;
        fetches = absence.right() != Right.REMOTE_WRITE;
        token = need == Need.RECEIVE_WQE
                ? responder.delivery.raiseFault(packetBytes, absence, this)
                : qp.pageFaults().ofRequest(qp.number(), packetBytes, absence, this);
    }

    void drop() {
        qp.pageFaults().drop(token);
    }

    @Override
    public void retry() {
        responder.goOn();
    }

    @Override
    public boolean fail() {
        // A QP that has failed still sends the responses that it owes, and would fault on this one for ever.
        boolean works = qp.state != QpState.ERR;
        boolean refused = need == Need.RESPONSE ? outbox.refuseHeld() : works && refuseRequest();
        responder.goOn();
        return works && refused;
    }

    private boolean refuseRequest() {
        boolean receives = need == Need.RECEIVE_WQE;
        outbox.nak(receives ? AethSyndrome.NAK_REMOTE_OPERATION : AethSyndrome.NAK_REMOTE_ACCESS);
        if (receives && responder.delivery.flushOne(WqeError.ofReceive(Obstacle.ABSENT_PAGE))) {
            responder.delivery.failQp();
        } else {
            responder.onAccessError(fetches && !receives);
        }
        return true;
    }
}
