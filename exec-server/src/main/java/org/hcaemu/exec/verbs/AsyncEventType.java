package org.hcaemu.exec.verbs;

import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;
import org.jspecify.annotations.Nullable;

/** The asynchronous events that the adapter can cause, with their numbers in {@code ibv_event_type}. */
enum AsyncEventType {
    CQ_ERR(0, EventType.CQ_ERROR),
    QP_FATAL(1, EventType.WQ_CATAS_ERROR),
    QP_REQ_ERR(2, EventType.WQ_INVAL_REQ_ERROR),
    QP_ACCESS_ERR(3, EventType.WQ_ACCESS_ERROR),
    COMM_EST(4, EventType.COMM_EST),
    SQ_DRAINED(5, EventType.SQ_DRAINED),
    PORT_ACTIVE(9, EventType.PORT_CHANGE),
    PORT_ERR(10, EventType.PORT_CHANGE),
    SRQ_ERR(14, EventType.SRQ_CATAS_ERROR),
    SRQ_LIMIT_REACHED(15, EventType.SRQ_RQ_LIMIT),
    QP_LAST_WQE_REACHED(16, EventType.SRQ_LAST_WQE);

    final int number;

    private final int eqeType;

    AsyncEventType(int number, int eqeType) {
        this.number = number;
        this.eqeType = eqeType;
    }

    /** The event of a queue that an EQE stands for. */
    static @Nullable AsyncEventType of(Eqe eqe) {
        for (AsyncEventType type : values()) {
            if (type.eqeType == eqe.eventType()) {
                return type;
            }
        }
        return null;
    }
}
