package org.hcaemu.trace;

import java.util.List;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;

/**
 * A QP moved between two values of {@link QpState}.
 *
 * @param cause why the device moved it, or empty if a command did
 * @param context the QP's context afterwards
 */
public record QpStateChanged(int qpn, int from, int to, String cause, Bytes context) implements Event {
    @Override
    public Topic topic() {
        return Topic.STATE;
    }

    @Override
    public Severity severity() {
        return cause.isEmpty() || to == QpState.SQD ? Severity.NORMAL : Severity.ERROR;
    }

    @Override
    public String summary() {
        return QueueKind.SEND.label(qpn) + " " + QpState.nameOf(from) + " -> " + QpState.nameOf(to)
                + (cause.isEmpty() ? "" : ": " + cause);
    }

    @Override
    public List<Part> parts() {
        return List.of(new Part(QpContext.layout(), context));
    }
}
