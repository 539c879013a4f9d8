package org.hcaemu.device.queue;

import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.qp.QueryQCounterOut;

/** A set of Q counters, each of 32 bits. A counter is named by its offset constant in {@link QueryQCounterOut}. */
public final class QCounterSet extends DeviceObject {
    final int[] counters = new int[QueryQCounterOut.SIZE / Integer.BYTES];

    public void count(int offset) {
        counters[offset / Integer.BYTES]++;
    }

    /** Counts an error CQE of a send WQE. */
    public void countRequesterError(WqeError error) {
        count(QueryQCounterOut.REQ_CQE_ERROR_OFFSET);
        count(
                switch (error.syndrome()) {
                    case CqeSyndrome.LOCAL_LENGTH_ERR -> QueryQCounterOut.REQ_LOCAL_LENGTH_ERROR_OFFSET;
                    case CqeSyndrome.LOCAL_PROT_ERR -> QueryQCounterOut.REQ_LOCAL_PROTECTION_OFFSET;
                    case CqeSyndrome.WR_FLUSH_ERR -> QueryQCounterOut.REQ_CQE_FLUSH_ERROR_OFFSET;
                    case CqeSyndrome.MW_BIND_ERR -> QueryQCounterOut.REQ_MW_BINDING_OFFSET;
                    case CqeSyndrome.BAD_RESP_ERR -> QueryQCounterOut.REQ_BAD_RESPONSE_OFFSET;
                    case CqeSyndrome.REMOTE_INVAL_REQ_ERR -> QueryQCounterOut.REQ_REMOTE_INVALID_REQUEST_OFFSET;
                    case CqeSyndrome.REMOTE_ACCESS_ERR -> QueryQCounterOut.REQ_REMOTE_ACCESS_ERRORS_OFFSET;
                    case CqeSyndrome.REMOTE_OP_ERR -> QueryQCounterOut.REQ_REMOTE_OPERATION_ERRORS_OFFSET;
                    case CqeSyndrome.TRANSPORT_RETRY_EXC_ERR -> QueryQCounterOut.REQ_TRANSPORT_RETRIES_EXCEEDED_OFFSET;
                    case CqeSyndrome.RNR_RETRY_EXC_ERR -> QueryQCounterOut.REQ_RNR_RETRIES_EXCEEDED_OFFSET;
                    default -> QueryQCounterOut.LOCAL_OPERATION_ERROR_OFFSET;
                });
    }

    /** Counts an error CQE of a receive WQE. */
    public void countResponderError(WqeError error) {
        count(QueryQCounterOut.RESP_CQE_ERROR_OFFSET);
        count(
                switch (error.syndrome()) {
                    case CqeSyndrome.LOCAL_LENGTH_ERR -> QueryQCounterOut.RESP_LOCAL_LENGTH_ERROR_OFFSET;
                    case CqeSyndrome.LOCAL_PROT_ERR -> QueryQCounterOut.RESP_LOCAL_PROTECTION_OFFSET;
                    case CqeSyndrome.WR_FLUSH_ERR -> QueryQCounterOut.RESP_CQE_FLUSH_ERROR_OFFSET;
                    default -> QueryQCounterOut.RESP_LOCAL_QP_ERROR_OFFSET;
                });
    }
}
