package org.hcaemu.device.transport;

import org.hcaemu.device.memory.Umr;
import org.hcaemu.device.queue.Flaw;
import org.hcaemu.device.queue.SendRing;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.device.queue.TagList;
import org.hcaemu.device.queue.WqeError;
import org.jspecify.annotations.Nullable;

/** Carries out the WQEs that change a key or a list of tags. They take effect at once, and send nothing. */
final class LocalChanges {
    private final Umr umr;

    LocalChanges(Umr umr) {
        this.umr = umr;
    }

    /** Returns the WQE's error, or null. One of another operation has none, and no effect. */
    @Nullable
    WqeError apply(Qp qp, SendRing ring, Request request) {
        if (request.operation == Operation.UMR) {
            return changeKey(qp, ring, request.wqe);
        }
        return request.operation == Operation.TAG ? changeTags(qp, ring, request.wqe) : null;
    }

    private @Nullable WqeError changeKey(Qp qp, SendRing ring, SendWqe wqe) {
        Umr.Result result = umr.execute(wqe.buffer, wqe.size(), qp.keyUser(), qp.context.fre());
        if (result != Umr.Result.DONE) {
            ring.reject(wqe, result == Umr.Result.TOO_SHORT ? Flaw.SIZE : Flaw.OPERATION, result.cause());
        }
        return WqeError.ofUmr(result);
    }

    private static @Nullable WqeError changeTags(Qp qp, SendRing ring, SendWqe wqe) {
        TagList tags = qp.parts.pool() == null ? null : qp.parts.pool().tags();
        String flaw = tags == null ? "its QP has no XRQ, whose tags it could change" : tags.run(wqe, qp.number());
        return flaw == null ? null : ring.reject(wqe, Flaw.OPERATION, flaw);
    }
}
