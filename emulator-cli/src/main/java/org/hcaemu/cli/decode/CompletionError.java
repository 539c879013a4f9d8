package org.hcaemu.cli.decode;

import java.util.List;
import org.hcaemu.prm.cq.CqeSyndrome;

/** What a failed completion's syndromes mean. */
final class CompletionError {
    /** A syndrome that the report does not give. */
    static final int NOT_GIVEN = -1;

    /** The verbs' status that Linux and rdma-core report for a syndrome. */
    record Status(int syndrome, int number, String name, String words) {}

    static final List<Status> STATUSES = List.of(
            new Status(CqeSyndrome.LOCAL_LENGTH_ERR, 1, "LOC_LEN_ERR", "local length error"),
            new Status(CqeSyndrome.LOCAL_QP_OP_ERR, 2, "LOC_QP_OP_ERR", "local QP operation error"),
            new Status(CqeSyndrome.LOCAL_PROT_ERR, 4, "LOC_PROT_ERR", "local protection error"),
            new Status(CqeSyndrome.WR_FLUSH_ERR, 5, "WR_FLUSH_ERR", "work request flushed error"),
            new Status(CqeSyndrome.MW_BIND_ERR, 6, "MW_BIND_ERR", "memory bind operation error"),
            new Status(CqeSyndrome.BAD_RESP_ERR, 7, "BAD_RESP_ERR", "bad response error"),
            new Status(CqeSyndrome.LOCAL_ACCESS_ERR, 8, "LOC_ACCESS_ERR", "local access error"),
            new Status(CqeSyndrome.REMOTE_INVAL_REQ_ERR, 9, "REM_INV_REQ_ERR", "remote invalid request error"),
            new Status(CqeSyndrome.REMOTE_ACCESS_ERR, 10, "REM_ACCESS_ERR", "remote access error"),
            new Status(CqeSyndrome.REMOTE_OP_ERR, 11, "REM_OP_ERR", "remote operation error"),
            new Status(CqeSyndrome.TRANSPORT_RETRY_EXC_ERR, 12, "RETRY_EXC_ERR", "transport retry counter exceeded"),
            new Status(CqeSyndrome.RNR_RETRY_EXC_ERR, 13, "RNR_RETRY_EXC_ERR", "RNR retry counter exceeded"),
            new Status(CqeSyndrome.REMOTE_ABORTED_ERR, 16, "REM_ABORT_ERR", "remote aborted error"));

    private CompletionError() {}

    /** Says what happened to the subject, a WQE, and adds causes and checks from the most specific to the least. */
    static void explain(String subject, int syndrome, int vendor, int hardware, Decoded decoded) {
        String outcome = " failed with the unknown syndrome " + Decoded.hex(syndrome) + ".";
        String meaning = "The verbs report this as a general error.";
        for (Status status : STATUSES) {
            if (status.syndrome() == syndrome) {
                outcome = " failed: " + status.words() + ".";
                meaning = Decoded.meaning(CqeSyndrome.enumeration(), syndrome) + " The verbs report this as status "
                        + status.number() + ", IBV_WC_" + status.name() + ".";
            }
        }
        decoded.say(subject + outcome).say(meaning);
        String general = "syndrome " + Decoded.hex(syndrome);
        String specific = general + " vendor " + Decoded.hex(vendor);
        decoded.advise(specific + " hardware " + Decoded.hex(hardware))
                .advise(specific)
                .advise(general);
    }
}
