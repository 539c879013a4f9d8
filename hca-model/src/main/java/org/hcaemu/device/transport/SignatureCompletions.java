package org.hcaemu.device.transport;

import java.util.Objects;
import org.hcaemu.device.memory.BadBlock;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.SignatureErrorCqe;
import org.hcaemu.prm.qp.QpState;

/** Writes the CQE of a block whose field is wrong, ahead of any of its message, and stops a QP that asks for that. */
final class SignatureCompletions {
    private SignatureCompletions() {}

    static void report(Qp qp, BadBlock block, boolean sends) {
        Inlet inlet = sends ? null : qp.responder().delivery.inlet();
        CompletionRing cq = inlet != null ? inlet.cq() : qp.parts.sendCq();
        if (cq != null) {
            Cqe cqe = cq.begin(CqeOpcode.SIG_ERR, qp.number(), 0, 0).timestamp(0);
            new SignatureErrorCqe()
                    .wrap(cqe.buffer(), cqe.offset())
                    .expectedTransSig((int) (block.found() >>> Integer.SIZE))
                    .expectedReftag((int) block.found())
                    .actualTransSig((int) (block.due() >>> Integer.SIZE))
                    .actualReftag((int) block.due())
                    .syndrome(block.syndrome())
                    .domain(block.domain())
                    .mkey(block.key())
                    .errOffset(block.offset());
            cq.complete(false);
        }
        if (sends && qp.context.drainSigerr() && qp.state == QpState.RTS) {
            Objects.requireNonNull(qp.requester()).drainToFence();
        }
    }
}
