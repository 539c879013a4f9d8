package org.hcaemu.host.verbs;

import org.hcaemu.prm.cq.CqeSyndrome;

/** How a work request ended. But for the first and the last, these are the syndromes of {@link CqeSyndrome}. */
public enum CompletionStatus {
    SUCCESS,
    LOCAL_LENGTH_ERR,
    LOCAL_QP_OP_ERR,
    LOCAL_PROT_ERR,
    WR_FLUSH_ERR,
    MW_BIND_ERR,
    BAD_RESP_ERR,
    LOCAL_ACCESS_ERR,
    REMOTE_INVAL_REQ_ERR,
    REMOTE_ACCESS_ERR,
    REMOTE_OP_ERR,
    TRANSPORT_RETRY_EXC_ERR,
    RNR_RETRY_EXC_ERR,
    REMOTE_ABORTED_ERR,
    /** A syndrome that has no name here. */
    GENERAL_ERR;

    static CompletionStatus of(int syndrome) {
        return switch (syndrome) {
            case CqeSyndrome.LOCAL_LENGTH_ERR -> LOCAL_LENGTH_ERR;
            case CqeSyndrome.LOCAL_QP_OP_ERR -> LOCAL_QP_OP_ERR;
            case CqeSyndrome.LOCAL_PROT_ERR -> LOCAL_PROT_ERR;
            case CqeSyndrome.WR_FLUSH_ERR -> WR_FLUSH_ERR;
            case CqeSyndrome.MW_BIND_ERR -> MW_BIND_ERR;
            case CqeSyndrome.BAD_RESP_ERR -> BAD_RESP_ERR;
            case CqeSyndrome.LOCAL_ACCESS_ERR -> LOCAL_ACCESS_ERR;
            case CqeSyndrome.REMOTE_INVAL_REQ_ERR -> REMOTE_INVAL_REQ_ERR;
            case CqeSyndrome.REMOTE_ACCESS_ERR -> REMOTE_ACCESS_ERR;
            case CqeSyndrome.REMOTE_OP_ERR -> REMOTE_OP_ERR;
            case CqeSyndrome.TRANSPORT_RETRY_EXC_ERR -> TRANSPORT_RETRY_EXC_ERR;
            case CqeSyndrome.RNR_RETRY_EXC_ERR -> RNR_RETRY_EXC_ERR;
            case CqeSyndrome.REMOTE_ABORTED_ERR -> REMOTE_ABORTED_ERR;
            default -> GENERAL_ERR;
        };
    }
}
