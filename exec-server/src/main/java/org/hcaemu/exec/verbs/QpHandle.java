package org.hcaemu.exec.verbs;

import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;

/** What a program holds as a {@code struct ibv_qp}: a QP or a DC target. */
abstract class QpHandle extends UserObject {
    final EventFile.Source events;

    QpHandle(Request request, EventFile.Source events) {
        super(request);
        this.events = events;
    }

    /** Takes the rest of a {@code struct ib_uverbs_modify_qp}, from its mask on. */
    abstract void change(Request request, StructReader in, StructReader destination);

    /** A {@code struct ib_uverbs_query_qp_resp}. */
    abstract StructWriter query();
}
