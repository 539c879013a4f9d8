package org.hcaemu.device.transport;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;

/**
 * What only CREATE_QP sets. Linux repeats some of it in each transition and UCX leaves it 0, so either passes. Any
 * other value asks for a change that would not happen.
 */
final class FixedFields {
    private static final List<Field> FIXED = Stream.of(("st end_padding_mode block_lb_mc latency_sensitive log_rq_size "
                            + "log_rq_stride no_sq log_sq_size ts_format uar_page user_index log_page_size fre cqn_snd "
                            + "page_offset xrcd cqn_rcv dbr_addr rq_type srqn_rmpn_xrqn cs_req cs_res dbr_umem_valid "
                            + "dbr_umem_id full_handshake log_num_dci_stream_channels log_num_dci_errored_streams "
                            + "offload_type")
                    .split(" "))
            .map(name -> Objects.requireNonNull(QpContext.layout().field(name)))
            .toList();

    private FixedFields() {}

    /** Linux makes its QP for UMRs with no PD and then names one, and sets {@code rlky} when a QP leaves reset. */
    static void require(Qp qp, QpContext wanted, int from) {
        for (Field field : FIXED) {
            long given = field.get(wanted.buffer(), wanted.offset());
            if (given != 0) {
                requireSame(field.name(), given, field.get(qp.context.buffer(), qp.context.offset()));
            }
        }
        if (wanted.pd() != 0 && qp.service.hasDomain()) {
            requireSame("pd", wanted.pd(), qp.context.pd());
        }
        if (wanted.rlky() && from != QpState.RST) {
            requireSame("rlky", 1, qp.context.rlky() ? 1 : 0);
        }
    }

    private static void requireSame(String field, long given, long held) {
        if (given != held) {
            throw CommandFailure.badParameter(field + " is 0x%x, and no transition changes it from 0x%x", given, held);
        }
    }
}
