package org.hcaemu.device.transport;

import java.util.Arrays;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.port.Routing;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.qp.AddressPath;
import org.hcaemu.prm.qp.ArmDctIn;
import org.hcaemu.prm.qp.CreateDctIn;
import org.hcaemu.prm.qp.CreateDctOut;
import org.hcaemu.prm.qp.DctContext;
import org.hcaemu.prm.qp.DctState;
import org.hcaemu.prm.qp.DestroyDctIn;
import org.hcaemu.prm.qp.DrainDctIn;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.QueryDctIn;
import org.hcaemu.prm.qp.QueryDctOut;
import org.hcaemu.prm.qp.ResponderScatter;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/** The targets of dynamic connections: their table, which shares the numbers of QPs, and their commands. */
final class DctService extends Service {
    final Outbound outbound;
    final Inventory inventory;
    final EventQueues eqs;
    final ObjectTable<Dct> table;

    private final RemoteAccess access;

    private final QpAssembler assembler;

    DctService(
            ObjectTable<Qp> qps,
            Inventory inventory,
            QpAssembler assembler,
            Routing routing,
            Outbound outbound,
            RemoteAccess access) {
        super(ServiceType.DCI, BthTransport.DC, true, routing);
        this.inventory = inventory;
        this.assembler = assembler;

        this.outbound = outbound;
        this.access = access;
        eqs = assembler.eqs;
        table = inventory.tableSharing("DCT", qps, 1 << Limits.LOG_QPS);
    }

    void addTo(CommandTable commands) {
        commands.add(CreateDctIn.OPCODE, this::create);
        commands.add(DestroyDctIn.OPCODE, this::destroy);
        commands.add(
                DrainDctIn.OPCODE,
                c -> table.target(c, c.input(new DrainDctIn()).dctn()).drain());
        commands.add(
                ArmDctIn.OPCODE, c -> table.target(c, c.input(new ArmDctIn()).dctNumber()).armed = true);
        commands.add(QueryDctIn.OPCODE, this::query);
    }

    /** A target has no send queue. */
    @Override
    boolean runs(Operation operation) {
        return false;
    }

    @Override
    boolean speaks(int transport) {
        return transport == BthTransport.DC || transport == BthTransport.VENDOR_DC;
    }

    @Override
    ReliableResponder newResponder(Qp qp, @Nullable Inlet inlet) {
        return new ReliableResponder(qp, inlet, outbound, access);
    }

    private void create(Command command) {
        DctContext given = command.input(new CreateDctIn()).dctContextEntry();
        CreateDctOut out = command.output(new CreateDctOut());
        CommandFailure.requireRange("mtu", given.mtu(), PathMtu.BYTES_256, PathMtu.BYTES_4096);
        CommandFailure.requireRange("port", given.port(), 0, 1);
        CommandFailure.requireRange("pkey_index", given.pkeyIndex(), 0, routing.partitionCount() - 1);
        CommandFailure.refuseIf(given.csRes() != 0 && given.csRes() != ResponderScatter.UP_TO_64B, "this cs_res");
        AddressPath path = new AddressPath()
                .allocate()
                .srcAddrIndex(given.myAddrIndex())
                .ethPrio(given.ethPrio())
                .tclass(given.tclass())
                // Linux gives only the traffic class, which is six bits of DSCP and two of ECN.
                .dscp(given.dscp() != 0 ? given.dscp() : given.tclass() / 4)
                .flowLabel(given.flowLabel())
                .hopLimit(given.hopLimit());
        Route source = routing.of(path, 0);

        DeviceObject pd = assembler.domains.pds().resource(command, given.pd());
        Qp template = assembler.assembleTarget(command, DcConnection.contextOf(given), this);
        template.path = new Path(source, false, 0, 0, 0, 0, given.pkeyIndex());
        Dct dct = table.add(command, new Dct(this, given, template, source));
        template.takeNumberOf(dct);
        Arrays.asList(pd, template.parts.receiveCq(), template.parts.pool()).forEach(dct::hold);
        out.dctn(dct.number());
    }

    private void query(Command command) {
        Dct dct = table.target(command, command.input(new QueryDctIn()).dctn());
        command.output(new QueryDctOut()).dctContextEntry().copy(dct.context);
    }

    private void destroy(Command command) {
        int number = command.input(new DestroyDctIn()).dctn();
        if (table.target(command, number).context.state() != DctState.DRAINED) {
            throw CommandFailure.of(CommandStatus.BAD_RES_STATE_ERR, "DCT 0x%x has not been drained", number);
        }
        table.remove(command, number);
    }
}
