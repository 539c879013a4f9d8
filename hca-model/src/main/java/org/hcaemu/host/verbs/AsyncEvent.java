package org.hcaemu.host.verbs;

import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventQueueType;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.eq.PortChange;
import org.jspecify.annotations.Nullable;

/**
 * Something that no completion reports. {@code number} is that of the QP, DC target, CQ, SRQ or port that the kind
 * names.
 */
public record AsyncEvent(Kind kind, int number) {
    /** Releases add kinds. */
    public enum Kind {
        /** The first packet reached a QP that is ready to receive. */
        COMMUNICATION_ESTABLISHED,
        SQ_DRAINED,
        /** A QP failed for a reason of its own, such as the failure of its CQ. */
        QP_FATAL,
        QP_INVALID_REQUEST,
        QP_ACCESS_ERROR,
        /** A QP in error takes no more WQEs from its SRQ. */
        QP_LAST_WQE_REACHED,
        CQ_ERROR,
        SRQ_LIMIT_REACHED,
        SRQ_ERROR,
        PORT_ACTIVE,
        PORT_DOWN,
        DCT_DRAINED,
        /** An initiator gave an armed DC target another key than its own. */
        DCT_KEY_VIOLATION,
        /** The subnet manager has changed an InfiniBand port's LID, GIDs or partitions. */
        PORT_CHANGED
    }

    /** The event of an EQE, or null if it is about an Ethernet queue or of an unknown type. */
    static @Nullable AsyncEvent of(Eqe eqe) {
        return switch (eqe.eventType()) {
            case EventType.CQ_ERROR ->
                new AsyncEvent(Kind.CQ_ERROR, eqe.cqError().cqn());
            case EventType.PORT_CHANGE -> ofPort(eqe.eventSubType(), eqe.port().portNum());
            case EventType.COMM_EST -> ofQueue(Kind.COMMUNICATION_ESTABLISHED, eqe);
            case EventType.SQ_DRAINED -> ofQueue(Kind.SQ_DRAINED, eqe);
            case EventType.WQ_CATAS_ERROR -> ofQueue(Kind.QP_FATAL, eqe);
            case EventType.WQ_INVAL_REQ_ERROR -> ofQueue(Kind.QP_INVALID_REQUEST, eqe);
            case EventType.WQ_ACCESS_ERROR -> ofQueue(Kind.QP_ACCESS_ERROR, eqe);
            case EventType.SRQ_LAST_WQE -> ofQueue(Kind.QP_LAST_WQE_REACHED, eqe);
            case EventType.SRQ_RQ_LIMIT -> ofQueue(Kind.SRQ_LIMIT_REACHED, eqe);
            case EventType.SRQ_CATAS_ERROR -> ofQueue(Kind.SRQ_ERROR, eqe);
            case EventType.DCT_DRAINED ->
                new AsyncEvent(Kind.DCT_DRAINED, eqe.dct().dctNumber());
            case EventType.DCT_KEY_VIOLATION ->
                new AsyncEvent(Kind.DCT_KEY_VIOLATION, eqe.dct().dctNumber());
            default -> null;
        };
    }

    /** An InfiniBand link that has come back is no news until it is active. */
    private static @Nullable AsyncEvent ofPort(int change, int port) {
        return switch (change) {
            case PortChange.DOWN -> new AsyncEvent(Kind.PORT_DOWN, port);
            case PortChange.ACTIVE -> new AsyncEvent(Kind.PORT_ACTIVE, port);
            case PortChange.INITIALIZED -> null;
            default -> new AsyncEvent(Kind.PORT_CHANGED, port);
        };
    }

    private static @Nullable AsyncEvent ofQueue(Kind kind, Eqe eqe) {
        return eqe.queue().type() == EventQueueType.QP || eqe.queue().type() == EventQueueType.DCT
                ? new AsyncEvent(kind, eqe.queue().qpnRqnSqn())
                : null;
    }
}
