package org.hcaemu.device.transport;

import java.util.List;
import org.hcaemu.device.command.Capabilities;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Umr;
import org.hcaemu.device.port.Routing;
import org.hcaemu.device.port.Vport;
import org.hcaemu.device.queue.ReceiveRings;
import org.hcaemu.device.queue.SendRings;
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

/** The table of QPs, and the commands that create, query and destroy them. */
public final class QpCommands {
    private static final int FIRST_NUMBER = 0x100;
    private static final int SYNDROME_MISSING = 0x7ea02d;
    private static final int SYNDROME_EXHAUSTED = 0x65b500;

    private final Capabilities capabilities;
    private final ObjectTable<Qp> table;
    private final DctService dcts;
    private final QpAssembler assembler;

    private final Services services;
    private final MulticastGroups groups;

    /** Adds the commands, and takes the vport's packets. */
    public QpCommands(
            Inventory inventory,
            CommandTable commands,
            Capabilities capabilities,
            QpAssembler assembler,
            Vport vport,
            KeyedMemory memory,
            Umr umr,
            SendRings sendRings,
            ReceiveRings receiveRings) {
        this.capabilities = capabilities;
        this.assembler = assembler;
        // As on a card, the numbers go on past the count of QPs that may exist.
        table = inventory.tableForPeers("QP", FIRST_NUMBER, Limits.numbers(FIRST_NUMBER, Limits.LOG_NUMBERS));
        table.syndromes(SYNDROME_MISSING, 0);
        memory.findSendersWith(table::find);
        Routing routing = vport.routing();
        Outbound outbound = new Outbound(vport, assembler.engine.awkward());
        RemoteAccess access = new RemoteAccess(memory, umr);
        services = new Services(
                vport,
                outbound,
                access,
                assembler.srqs,
                assembler.engine.clock().nanoTime());
        dcts = new DctService(table, inventory, assembler, routing, outbound, access);
        dcts.addTo(commands);
        groups = new MulticastGroups(table, inventory, commands);
        vport.receivePacketsWith(new Inbound(assembler.engine.trace(), table, dcts.table, groups, services));
        Requesters requesters = new Requesters(sendRings, outbound, memory, umr, capabilities);
        new QpTransitions(table, routing, assembler.counterSets, requesters, receiveRings).addTo(commands);
        commands.add(CreateQpIn.OPCODE, this::create);
        commands.add(DestroyQpIn.OPCODE, this::destroy);
        commands.add(QueryQpIn.OPCODE, this::query);
    }

    public ObjectTable<?> table() {
        return table;
    }

    public List<DctProbe> dcts() {
        return DctProbe.of(dcts.table);
    }

    private void create(Command command) {
        CreateQpIn in = command.input(new CreateQpIn());
        CreateQpOut out = command.output(new CreateQpOut());
        QpContext context = in.qpc();
        Service service = services.of(context.st());
        service.checkCreation();
        if (ReceiveQueueType.enumeration().find(context.rqType()) == null) {
            throw CommandFailure.badParameter("rq_type %d is not supported", context.rqType());
        }
        if (table.size() >= 1 << capabilities.logMaxQps()) {
            throw CommandFailure.of(CommandStatus.BAD_RES_ERR, "QPs have run out: log_max_qp allows %d", table.size())
                    .withSyndrome(SYNDROME_EXHAUSTED);
        }
        checkFeatures(context, service);
        Qp qp = assembler.assemble(command, in, service, table);
        service.onCreated(qp);
        out.qpn(qp.number());
    }

    private static void checkFeatures(QpContext context, Service service) {
        int logStreams = service.hasStreams() ? Limits.LOG_DCI_STREAMS : 0;
        CommandFailure.requireRange("log_num_dci_stream_channels", context.logNumDciStreamChannels(), 0, logStreams);
        CommandFailure.requireRange("log_num_dci_errored_streams", context.logNumDciErroredStreams(), 0, logStreams);
        CommandFailure.refuseIf(context.fullHandshake() && !service.hasStreams(), "full_handshake on this QP");
        CommandFailure.requireRange("ts_format", context.tsFormat(), 0, 1);
        CommandFailure.refuseIf(RequesterScatter.enumeration().find(context.csReq()) == null, "this cs_req");
        CommandFailure.refuseIf(ResponderScatter.enumeration().find(context.csRes()) == null, "this cs_res");
    }

    private void destroy(Command command) {
        Qp qp = table.remove(command, command.input(new DestroyQpIn()).qpn());
        qp.stop();
        groups.leaveAll(qp);
        qp.service.onDestroyed(qp);
    }

    private void query(Command command) {
        table.target(command, command.input(new QueryQpIn()).qpn())
                .describe(command.output(new QueryQpOut()).qpc());
    }
}
