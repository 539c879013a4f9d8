package org.hcaemu.device.transport;

import java.util.Arrays;
import org.hcaemu.bus.RingMap;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.memory.Placement;
import org.hcaemu.device.queue.Queues;
import org.hcaemu.device.queue.ReceivePool;
import org.hcaemu.device.queue.SendWqe;
import org.hcaemu.device.queue.SharedReceiveQueues;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.CreateQpOut;
import org.hcaemu.prm.qp.DestroyQpIn;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QueryQpIn;
import org.hcaemu.prm.qp.QueryQpOut;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.qp.RequesterScatter;
import org.hcaemu.prm.qp.ResponderScatter;
import org.hcaemu.prm.qp.ServiceType;
import org.jspecify.annotations.Nullable;

/** The table of QPs, and the commands that create, query and destroy them. */
public final class QpCommands {
    private static final int FIRST_NUMBER = 0x100;
    private static final int SYNDROME_MISSING = 0x7ea02d;
    private static final int SYNDROME_SERVICE_TYPE = 0x48b5c0;
    private static final int LOG_UNIT = 4;
    private static final int LOG_BLOCK = 6;

    /** What a QP's state takes beside the share of any object. */
    private static final int STATE_BYTES = 512;

    private final Transport transport;
    private final Queues queues;
    private final Domains domains;
    private final ObjectTable<Qp> table;
    private final MulticastGroups groups;
    private final Inbound inbound;

    public QpCommands(Transport transport, Inventory inventory, CommandTable commands, Domains domains) {
        this.transport = transport;
        this.domains = domains;
        queues = transport.queues;
        table = inventory.tableForPeers("QP", FIRST_NUMBER, 1 << Limits.LOG_QPS);
        table.syndromes(SYNDROME_MISSING, 0);
        groups = new MulticastGroups(table, inventory, commands);
        inbound = new Inbound(transport, table, groups);
        transport.port.receiveRoceWith(inbound);
        new QpTransitions(transport, table).addTo(commands);
        commands.add(CreateQpIn.OPCODE, this::create);
        commands.add(DestroyQpIn.OPCODE, this::destroy);
        commands.add(QueryQpIn.OPCODE, this::query);
    }

    public ObjectTable<?> table() {
        return table;
    }

    private void create(Command command) {
        CreateQpIn in = command.input(new CreateQpIn());
        CreateQpOut out = command.output(new CreateQpOut());
        QpContext context = in.qpc();
        checkKind(context);
        checkFeatures(in, context);
        boolean sends = !context.noSq();
        boolean hasRing = context.rqType() == ReceiveQueueType.REGULAR;
        int logReceiveStride = context.logRqStride() + LOG_UNIT;
        if (hasRing) {
            SharedReceiveQueues.checkGeometry(context.logRqSize(), logReceiveStride);
        }
        long receiveBytes = hasRing ? Math.max(1L << (context.logRqSize() + logReceiveStride), SendWqe.BLOCK) : 0;
        long bytes = receiveBytes + (sends ? 1L << (context.logSqSize() + LOG_BLOCK) : 0);
        Placement buffer = place(command, in, bytes);
        Placement record = queues.placements()
                .doorbellRecord(command, context.dbrAddr(), context.dbrUmemValid() && bytes > 0, context.dbrUmemId());
        Qp.Parts parts = new Qp.Parts(
                sends ? new RingMap(buffer.pages().from(receiveBytes), context.logSqSize(), LOG_BLOCK) : null,
                hasRing && receives(context)
                        ? new RingMap(buffer.pages(), context.logRqSize(), logReceiveStride)
                        : null,
                record.address(),
                sends ? queues.cqs().resource(command, context.cqnSnd()) : null,
                receives(context) ? queues.cqs().resource(command, context.cqnRcv()) : null,
                poolOf(command, context));
        Qp qp = add(command, context, parts, buffer.listBytes());
        qp.hold(buffer.umem());
        qp.hold(record.umem());
        out.qpn(qp.number());
    }

    /** An XRC target takes its WQEs and its CQ from the SRQ that each message names. */
    private static boolean receives(QpContext context) {
        return context.st() != ServiceType.XRC && context.rqType() != ReceiveQueueType.ZERO_SIZE;
    }

    private @Nullable ReceivePool poolOf(Command command, QpContext context) {
        return receives(context) && context.rqType() == ReceiveQueueType.SRQ
                ? queues.srqs().resource(command, context.srqnRmpnXrqn())
                : null;
    }

    private Placement place(Command command, CreateQpIn in, long bytes) {
        QpContext context = in.qpc();
        if (bytes == 0) {
            return queues.placements().inPages(command, CreateQpIn.PAS_OFFSET, 0, 0, 0);
        }
        return in.wqUmemValid()
                ? queues.placements().inUmem(command, in.wqUmemId(), in.wqUmemOffset(), bytes)
                : queues.placements()
                        .inPages(command, CreateQpIn.PAS_OFFSET, context.logPageSize(), context.pageOffset(), bytes);
    }

    private Qp add(Command command, QpContext context, Qp.Parts parts, long listBytes) {
        DeviceObject pd =
                context.st() == ServiceType.REG_UMR ? null : domains.pds().resource(command, context.pd());
        DeviceObject uar = context.noSq() ? null : queues.uars().resource(command, context.uarPage());
        boolean target = context.st() == ServiceType.XRC && context.noSq();
        DeviceObject xrcd = target ? domains.xrcds().resource(command, context.xrcd()) : null;
        Qp qp = new Qp(transport, context, parts, queues.counters().resource(command, context.counterSetId()));
        table.add(command, qp, STATE_BYTES + listBytes);
        for (DeviceObject held : Arrays.asList(pd, uar, xrcd, parts.sendCq(), parts.receiveCq(), parts.pool())) {
            qp.hold(held);
        }
        if (qp.service == ServiceType.QP1) {
            inbound.gsi = qp;
        }
        return qp;
    }

    private void checkKind(QpContext context) {
        switch (context.st()) {
            case ServiceType.RC, ServiceType.UC, ServiceType.UD, ServiceType.XRC, ServiceType.REG_UMR -> {}
            case ServiceType.QP1 -> {
                if (inbound.gsi != null) {
                    throw CommandFailure.of(CommandStatus.RES_BUSY, "the port already has its QP1");
                }
            }
            default ->
                throw CommandFailure.badParameter("service type %s is not supported", ServiceType.nameOf(context.st()))
                        .withSyndrome(SYNDROME_SERVICE_TYPE);
        }
        if (ReceiveQueueType.enumeration().find(context.rqType()) == null) {
            throw CommandFailure.badParameter("rq_type %d is not supported", context.rqType());
        }
        if (table.size() >= 1 << transport.capabilities.logMaxQps()) {
            throw CommandFailure.of(CommandStatus.LIM_ERR, "log_max_qp allows %d QPs", table.size());
        }
    }

    private static void checkFeatures(CreateQpIn in, QpContext context) {
        CommandFailure.refuseIf(in.inputQpn() != 0, "choosing a QP's number");
        CommandFailure.refuseIf(context.wqSignature(), "wq_signature");
        CommandFailure.refuseIf(
                context.cdMaster() || context.cdSlaveSend() || context.cdSlaveReceive(), "cross-channel");
        CommandFailure.refuseIf(context.offloadType() != 0, "offload_type");
        CommandFailure.requireRange("ts_format", context.tsFormat(), 0, 1);
        CommandFailure.refuseIf(RequesterScatter.enumeration().find(context.csReq()) == null, "this cs_req");
        CommandFailure.refuseIf(ResponderScatter.enumeration().find(context.csRes()) == null, "this cs_res");
    }

    private void destroy(Command command) {
        Qp qp = table.remove(command, command.input(new DestroyQpIn()).qpn());
        qp.stop();
        groups.leaveAll(qp);
        if (inbound.gsi == qp) {
            inbound.gsi = null;
        }
    }

    private void query(Command command) {
        table.target(command, command.input(new QueryQpIn()).qpn())
                .describe(command.output(new QueryQpOut()).qpc());
    }
}
