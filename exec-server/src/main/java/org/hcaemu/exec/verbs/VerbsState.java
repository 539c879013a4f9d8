package org.hcaemu.exec.verbs;

import org.hcaemu.exec.os.Errno;
import org.hcaemu.prm.qp.QpState;

/** The states of a QP, with their numbers in {@code ibv_qp_state}. */
enum VerbsState {
    RESET(0),
    INIT(1),
    RTR(2),
    RTS(3),
    SQD(4),
    SQE(5),
    ERR(6);

    final int number;

    VerbsState(int number) {
        this.number = number;
    }

    static VerbsState numbered(int number) {
        return values()[Errno.within("qp_state", number, 0, ERR.number)];
    }

    /** The state that stands for one of the adapter's. */
    static VerbsState of(int qpState) {
        return switch (qpState) {
            case QpState.RST -> RESET;
            case QpState.INIT -> INIT;
            case QpState.RTR -> RTR;
            case QpState.RTS -> RTS;
            case QpState.SQD, QpState.SQ_DRAINING -> SQD;
            case QpState.SQER -> SQE;
            default -> ERR;
        };
    }
}
