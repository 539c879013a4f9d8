package org.hcaemu.device.transport;

import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.prm.wire.AethSyndrome;

/** How a responder's work on a packet ends. */
enum Outcome {
    DONE,
    NOT_READY,
    /** A page of the request's own range is absent. */
    ABSENT,
    /** A page of the receive WQE is absent. */
    WQE_ABSENT,
    INVALID_REQUEST,
    /**
     * An invalid request by its length, its alignment or the READs before it, which its QP's owner hears of as an
     * access error.
     */
    VIOLATION,
    /** The request's key refuses it. */
    ACCESS_ERROR,
    /** The request's key allows it, but a key within that one is gone. */
    OPERATION_ERROR,
    /** The key that a SEND names can't be invalidated, and the receive WQE has its error CQE. */
    NOT_INVALIDATED,
    CQ_FAILED,
    /** The receive WQE has failed, and has its error CQE. */
    WQE_FAILED;

    /** Of a request whose transfer has stopped. */
    static Outcome ofRemoteKey(DmaTransfer stopped) {
        if (stopped.isAbsent()) {
            return ABSENT;
        }
        return stopped.lostInnerKey() ? OPERATION_ERROR : ACCESS_ERROR;
    }

    /** The NAK that tells of an outcome from {@link #ofRemoteKey}. */
    int keySyndrome() {
        return this == ACCESS_ERROR ? AethSyndrome.NAK_REMOTE_ACCESS : AethSyndrome.NAK_REMOTE_OPERATION;
    }
}
