package org.hcaemu.device.transport;

import java.util.List;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;

/** A QP as it is seen, and broken, from outside the bus. */
public final class QpProbe {
    private final Qp qp;

    private QpProbe(Qp qp) {
        this.qp = qp;
    }

    /** One for each QP in a table, by number. */
    public static List<QpProbe> of(ObjectTable<?> qps) {
        return qps.all().stream()
                .filter(Qp.class::isInstance)
                .map(qp -> new QpProbe((Qp) qp))
                .toList();
    }

    public int number() {
        return qp.number();
    }

    /** What QUERY_QP would show. */
    public QpContext context() {
        return qp.describe(new QpContext().allocate());
    }

    /** The send WQEs that are started and not yet completed. */
    public int wqesInFlight() {
        Requester requester = qp.requester();
        return requester == null ? 0 : requester.window.size();
    }

    /** What must happen before its send queue can go on, or nothing if it has no work. */
    public String waitsFor() {
        Requester requester = qp.requester();
        QpContext context = context();
        if (qp.state == QpState.ERR || qp.state == QpState.SQER) {
            return "the driver to recover it";
        } else if (requester == null || context.hwSqWqebbCounter() == context.swSqWqebbCounter()) {
            return "";
        } else if (qp.state != QpState.RTS && qp.state != QpState.SQ_DRAINING) {
            return "the driver to move it to RTS";
        } else if (requester.completer.awaitsReceiver()) {
            return "the peer to post a receive";
        } else if (requester.window.awaitsAnswer()) {
            return "an answer to PSN " + requester.window.unacknowledgedPsn() + " ("
                    + (qp.ackTimeout == 0 ? "no timeout" : context.curRetryCount() + " retries left") + ")";
        }
        return "its turn to send";
    }

    /** Fails it as the adapter's own trouble would. It must be out of reset. */
    public void fail() {
        qp.raise(EventType.WQ_CATAS_ERROR);
        qp.fail(WqeError.FLUSHED, "a fault was injected");
    }
}
