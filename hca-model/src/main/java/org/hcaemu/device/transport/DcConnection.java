package org.hcaemu.device.transport;

import org.hcaemu.device.command.Limits;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.qp.DctContext;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;

/**
 * One initiator's connection to a DCT. To its responder it is a QP, with the DCT's number, rights and SRQ. A failure
 * ends it alone. Its timer ends it when the initiator has been silent for longer than all its retries could take.
 */
final class DcConnection extends Qp {
    private static final long LEAST_PATIENCE = 10_000_000_000L;
    /** 4.096 microseconds, for eight tries that a card may wait four times as long for. */
    private static final long PATIENCE_UNIT = 4096 * 8 * 4;

    private static final int LONGEST_TIMEOUT = 31;

    /** The sending end. */
    record Initiator(long address, long gidHigh, long gidLow, int qpn) {}

    final Initiator initiator;
    final long patience;
    long lastHeard;

    private final Dct dct;
    private final ReliableResponder served;
    private final Task timer = new Task() {
        @Override
        protected void run() {
            long left = served.owesResponses()
                    ? patience
                    : lastHeard + patience - engine.clock().nanoTime();
            if (left > 0) {
                engine.scheduler().setAlarm(this, left);
            } else {
                dct.close(DcConnection.this, "its initiator has fallen silent");
            }
        }
    };

    DcConnection(Dct dct, Initiator initiator, Path path, int firstPsn, int ackTimeout) {
        super(dct.template);
        this.dct = dct;
        this.initiator = initiator;
        this.path = path;
        patience = Math.max(LEAST_PATIENCE, PATIENCE_UNIT << (ackTimeout == 0 ? LONGEST_TIMEOUT : ackTimeout));
        lastHeard = engine.clock().nanoTime();
        served = dct.newResponder(this);
        served.expectedPsn = firstPsn;
        serveWith(served);
        engine.scheduler().setAlarm(timer, patience);
    }

    /** What the responder of each connection to a target goes by. */
    static QpContext contextOf(DctContext target) {
        return new QpContext()
                .allocate()
                .pd(target.pd())
                .cqnRcv(target.cqn())
                .srqnRmpnXrqn(target.srqnXrqn())
                .counterSetId(target.counterSetId())
                .userIndex(target.userIndex())
                .rre(target.rre())
                .rwe(target.rwe())
                .rae(target.rae())
                .atomicMode(target.atomicMode())
                .csRes(target.csRes())
                .minRnrNak(target.minRnrNak())
                .logRraMax(Limits.LOG_READS_AND_ATOMICS);
    }

    /** Completes a full handshake. */
    void acknowledge() {
        if (state != QpState.ERR) {
            served.acknowledge();
        }
    }

    /** Ends it, with no further packet but an acknowledgement that is owed. */
    void end() {
        giveBack();
        served.stop();
        engine.scheduler().cancel(timer);
    }

    /** The NAK that tells the initiator still leaves. */
    @Override
    void fail(WqeError flush, String cause) {
        giveBack();
    }

    /** A receive WQE that is half filled returns to its SRQ's owner. */
    private void giveBack() {
        state = QpState.ERR;
        served.delivery.flushOne(WqeError.ABANDONED);
    }

    @Override
    void raise(int eventType) {
        dct.raise(eventType);
    }
}
