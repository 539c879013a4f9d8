package org.hcaemu.device.transport;

import java.util.Arrays;
import org.hcaemu.bus.PageList;
import org.hcaemu.bus.RingMap;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.Placement;
import org.hcaemu.device.memory.Placements;
import org.hcaemu.device.queue.CompletionQueues;
import org.hcaemu.device.queue.CounterSets;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.device.queue.ReceivePool;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.device.queue.SharedReceiveQueues;
import org.hcaemu.device.queue.Uars;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.ReceiveQueueType;

/** Finds the memory and the objects that a CREATE_QP names, and makes a QP that holds them. */
public final class QpAssembler {
    private static final int LOG_UNIT = 4;
    private static final int LOG_BLOCK = 6;
    /** What a QP's state takes beside the share of any object. */
    private static final int STATE_BYTES = 512;

    final Engine engine;
    final SharedReceiveQueues srqs;
    final CounterSets counterSets;
    final Domains domains;
    final EventQueues eqs;

    private final Placements placements;
    private final Uars uars;

    private final CompletionQueues cqs;

    public QpAssembler(
            Engine engine,
            Domains domains,
            Placements placements,
            Uars uars,
            EventQueues eqs,
            CompletionQueues cqs,
            SharedReceiveQueues srqs,
            CounterSets counterSets) {
        this.engine = engine;
        this.domains = domains;
        this.placements = placements;
        this.uars = uars;
        this.eqs = eqs;
        this.cqs = cqs;
        this.srqs = srqs;
        this.counterSets = counterSets;
    }

    /** Adds the new QP to a table. */
    Qp assemble(Command command, CreateQpIn in, Service service, ObjectTable<Qp> table) {
        QpContext context = in.qpc();
        boolean hasRing = context.rqType() == ReceiveQueueType.REGULAR;
        if (hasRing) {
            SharedReceiveQueues.checkGeometry(context.logRqSize(), logReceiveStride(context));
        }
        long receiveBytes =
                hasRing ? Math.max(1L << (context.logRqSize() + logReceiveStride(context)), SendWqe.BLOCK) : 0;
        long bytes = receiveBytes + (context.noSq() ? 0 : 1L << (context.logSqSize() + LOG_BLOCK));
        Placement buffer = place(command, in, bytes);
        Placement record = placements.doorbellRecord(
                command, context.dbrAddr(), context.dbrUmemValid() && bytes > 0, context.dbrUmemId());
        Qp.Parts parts =
                findParts(command, context, service.receives(context), buffer.pages(), receiveBytes, record.address());
        boolean tags = parts.pool() != null && parts.pool().tags() != null;
        CommandFailure.refuseIf(tags && !service.matchesTags(), "an XRQ on this kind of QP");
        CommandFailure.requireRange("offload_type", context.offloadType(), 0, tags ? 1 : 0);
        DeviceObject pd = service.hasDomain() ? domains.pds().resource(command, context.pd()) : null;
        DeviceObject uar = context.noSq() ? null : uars.resource(command, context.uarPage());
        DeviceObject xrcd = service.hasXrcDomain(context) ? domains.xrcds().resource(command, context.xrcd()) : null;
        Qp qp = new Qp(engine, eqs, service, context, parts, counterSets.resource(command, context.counterSetId()));
        table.add(command, qp, STATE_BYTES + buffer.listBytes());
        Arrays.asList(pd, uar, xrcd, parts.sendCq(), parts.receiveCq(), parts.pool(), buffer.umem(), record.umem())
                .forEach(qp::hold);
        return qp;
    }

    /** A QP with no ring, and in no table, that receives into the SRQ of a context. */
    Qp assembleTarget(Command command, QpContext context, Service service) {
        ReceivePool pool = srqs.resource(command, context.srqnRmpnXrqn());
        CommandFailure.refuseIf(pool.tags() != null, "an XRQ on a DC target");
        Qp.Parts parts = new Qp.Parts(null, null, 0, null, cqs.resource(command, context.cqnRcv()), pool);
        return new Qp(engine, eqs, service, context, parts, counterSets.resource(command, context.counterSetId()));
    }

    private static int logReceiveStride(QpContext context) {
        return context.logRqStride() + LOG_UNIT;
    }

    private Placement place(Command command, CreateQpIn in, long bytes) {
        QpContext context = in.qpc();
        if (bytes == 0) {
            return placements.inPages(command, CreateQpIn.PAS_OFFSET, 0, 0, 0);
        }
        return in.wqUmemValid()
                ? placements.inUmem(command, in.wqUmemId(), in.wqUmemOffset(), bytes)
                : placements.inPages(
                        command, CreateQpIn.PAS_OFFSET, context.logPageSize(), context.pageOffset(), bytes);
    }

    /** The receive ring, of so many bytes, comes first in the buffer. */
    private Qp.Parts findParts(
            Command command, QpContext context, boolean receives, PageList buffer, long receiveBytes, long record) {
        boolean sends = !context.noSq();
        return new Qp.Parts(
                sends ? new RingMap(buffer.from(receiveBytes), context.logSqSize(), LOG_BLOCK) : null,
                receives && receiveBytes > 0
                        ? new RingMap(buffer, context.logRqSize(), logReceiveStride(context))
                        : null,
                record,
                sends ? cqs.resource(command, context.cqnSnd()) : null,
                receives ? cqs.resource(command, context.cqnRcv()) : null,
                receives && context.rqType() == ReceiveQueueType.SRQ
                        ? srqs.resource(command, context.srqnRmpnXrqn())
                        : null);
    }
}
