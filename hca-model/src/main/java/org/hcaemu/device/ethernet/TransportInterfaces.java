package org.hcaemu.device.ethernet;

import java.util.List;
import java.util.stream.IntStream;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.prm.ethernet.CreateRqtIn;
import org.hcaemu.prm.ethernet.CreateRqtOut;
import org.hcaemu.prm.ethernet.CreateTirIn;
import org.hcaemu.prm.ethernet.CreateTirOut;
import org.hcaemu.prm.ethernet.CreateTisIn;
import org.hcaemu.prm.ethernet.CreateTisOut;
import org.hcaemu.prm.ethernet.DestroyRqtIn;
import org.hcaemu.prm.ethernet.DestroyTirIn;
import org.hcaemu.prm.ethernet.DestroyTisIn;
import org.hcaemu.prm.ethernet.ModifyRqtIn;
import org.hcaemu.prm.ethernet.ModifyTirBitmask;
import org.hcaemu.prm.ethernet.ModifyTirIn;
import org.hcaemu.prm.ethernet.ModifyTisIn;
import org.hcaemu.prm.ethernet.QueryRqtIn;
import org.hcaemu.prm.ethernet.QueryRqtOut;
import org.hcaemu.prm.ethernet.QueryTirIn;
import org.hcaemu.prm.ethernet.QueryTirOut;
import org.hcaemu.prm.ethernet.QueryTisIn;
import org.hcaemu.prm.ethernet.QueryTisOut;
import org.hcaemu.prm.ethernet.RqNum;
import org.hcaemu.prm.ethernet.RqtContext;
import org.hcaemu.prm.ethernet.RxHashField;
import org.hcaemu.prm.ethernet.RxHashFunction;
import org.hcaemu.prm.ethernet.TirContext;
import org.hcaemu.prm.ethernet.TirDispatch;
import org.hcaemu.prm.ethernet.TisContext;

/** The commands for TISes, TIRs and RQTs. */
final class TransportInterfaces {
    static final int LOG_INTERFACES = 16;
    static final int LOG_RQTS = 20;
    static final int LOG_RQT_SIZE = 11;

    final ObjectTable<Tis> tises;
    final ObjectTable<ReceiveInterface> tirs;
    private final ObjectTable<Rqt> rqts;
    private final ObjectTable<Rq> rqs;
    private final ObjectTable<DeviceObject> domains;

    TransportInterfaces(Inventory inventory, CommandTable commands, Domains domains, ObjectTable<Rq> rqs) {
        this.rqs = rqs;
        this.domains = domains.transportDomains();
        tises = inventory.table("TIS", 1, 1 << LOG_INTERFACES);
        tirs = inventory.table("TIR", 1, 1 << LOG_INTERFACES);
        rqts = inventory.table("RQT", 1, 1 << LOG_RQTS);
        commands.add(CreateTisIn.OPCODE, this::createTis);
        commands.add(ModifyTisIn.OPCODE, this::modifyTis);
        commands.add(QueryTisIn.OPCODE, this::queryTis);
        commands.add(
                DestroyTisIn.OPCODE,
                c -> tises.remove(c, c.input(new DestroyTisIn()).tisn()));
        commands.add(CreateTirIn.OPCODE, this::createTir);
        commands.add(ModifyTirIn.OPCODE, this::modifyTir);
        commands.add(QueryTirIn.OPCODE, this::queryTir);
        commands.add(
                DestroyTirIn.OPCODE,
                c -> tirs.remove(c, c.input(new DestroyTirIn()).tirn()));
        commands.add(CreateRqtIn.OPCODE, this::createRqt);
        commands.add(ModifyRqtIn.OPCODE, this::modifyRqt);
        commands.add(QueryRqtIn.OPCODE, this::queryRqt);
        commands.add(
                DestroyRqtIn.OPCODE,
                c -> rqts.remove(c, c.input(new DestroyRqtIn()).rqtn()).queues(List.of()));
    }

    private void createTis(Command command) {
        TisContext given = command.input(new CreateTisIn()).ctx();
        CreateTisOut out = command.output(new CreateTisOut());
        CommandFailure.requireRange("lag_tx_port_affinity", given.lagTxPortAffinity(), 0, 1);
        DeviceObject domain = domains.resource(command, given.transportDomain());
        Tis tis = tises.add(command, new Tis());
        tis.context.copy(given);
        tis.hold(domain);
        out.tisn(tis.number());
    }

    private void modifyTis(Command command) {
        ModifyTisIn in = command.input(new ModifyTisIn());
        Tis tis = tises.target(command, in.tisn());
        if (in.bitmask().prio()) {
            tis.context.prio(in.ctx().prio());
        }
    }

    private void queryTis(Command command) {
        Tis tis = tises.target(command, command.input(new QueryTisIn()).tisn());
        command.output(new QueryTisOut()).tisContext().copy(tis.context);
    }

    private void createTir(Command command) {
        TirContext given = command.input(new CreateTirIn()).ctx();
        CreateTirOut out = command.output(new CreateTirOut());
        CommandFailure.requireRange("disp_type", given.dispType(), TirDispatch.DIRECT, TirDispatch.INDIRECT);
        requireSoundHash(given);
        // DPDK's TIR for dropping frames names no domain. No TIS is in domain 0.
        DeviceObject domain = given.transportDomain() == 0 ? null : domains.resource(command, given.transportDomain());
        DeviceObject target = given.dispType() == TirDispatch.DIRECT
                ? rqs.resource(command, given.inlineRqn())
                : rqts.resource(command, given.indirectTable());
        ReceiveInterface tir = tirs.add(command, new ReceiveInterface(given, target));
        tir.hold(domain);
        tir.hold(target);
        out.tirn(tir.number());
    }

    private static void requireSoundHash(TirContext context) {
        CommandFailure.requireRange("rx_hash_fn", context.rxHashFn(), RxHashFunction.NONE, RxHashFunction.TOEPLITZ);
        int fields = context.rxHashFieldSelectorOuter().selectedFields();
        CommandFailure.requireRange("selected_fields", fields, 0, 2 * RxHashField.IPSEC_SPI - 1);
    }

    private void modifyTir(Command command) {
        ModifyTirIn in = command.input(new ModifyTirIn());
        ReceiveInterface tir = tirs.target(command, in.tirn());
        TirContext given = in.ctx();
        ModifyTirBitmask changes = in.bitmask();
        if (changes.hash()) {
            requireSoundHash(given);
        }
        if (changes.indirectTable()) {
            CommandFailure.refuseIf(!(tir.target instanceof Rqt), "an RQT for a direct TIR");
            Rqt table = rqts.resource(command, given.indirectTable());
            tir.holdInstead(tir.target, table);
            tir.target = table;
            tir.context.indirectTable(table.number());
        }
        if (changes.selfLbEn()) {
            tir.context.selfLbBlock(given.selfLbBlock());
        }
        if (changes.hash()) {
            tir.context.rxHashFn(given.rxHashFn()).rxHashSymmetric(given.rxHashSymmetric());
            tir.context.rxHashFieldSelectorOuter().copy(given.rxHashFieldSelectorOuter());
            for (int i = 0; i < TirContext.RX_HASH_TOEPLITZ_KEY_COUNT; i++) {
                tir.context.rxHashToeplitzKey(i, given.rxHashToeplitzKey(i));
            }
        }
    }

    private void queryTir(Command command) {
        ReceiveInterface tir =
                tirs.target(command, command.input(new QueryTirIn()).tirn());
        command.output(new QueryTirOut()).tirContext().copy(tir.context);
    }

    private void createRqt(Command command) {
        RqtContext given = command.input(new CreateRqtIn()).rqtContext();
        CreateRqtOut out = command.output(new CreateRqtOut());
        CommandFailure.requireRange("rqt_max_size", given.rqtMaxSize(), 1, 1 << LOG_RQT_SIZE);
        List<Rq> queues = queuesOf(command, given, given.rqtMaxSize());
        Rqt table = rqts.add(command, new Rqt(given.rqtMaxSize()), (long) given.rqtMaxSize() * RqNum.SIZE);
        table.queues(queues);
        out.rqtn(table.number());
    }

    private List<Rq> queuesOf(Command command, RqtContext given, int maxSize) {
        int size = given.rqtActualSize();
        CommandFailure.requireRange("rqt_actual_size", size, 1, maxSize);
        if (Integer.bitCount(size) != 1) {
            throw CommandFailure.badParameter("rqt_actual_size is %d, not a power of two", size);
        }
        command.requireInput(given.rqNum(size).offset());
        return IntStream.range(0, size)
                .mapToObj(i -> rqs.resource(command, given.rqNum(i).rqNum()))
                .toList();
    }

    private void modifyRqt(Command command) {
        ModifyRqtIn in = command.input(new ModifyRqtIn());
        Rqt table = rqts.target(command, in.rqtn());
        if (in.bitmask().rqnList()) {
            table.queues(queuesOf(command, in.ctx(), table.maxSize));
        }
    }

    private void queryRqt(Command command) {
        Rqt table = rqts.target(command, command.input(new QueryRqtIn()).rqtn());
        List<Rq> queues = table.queues();
        RqtContext context =
                command.output(new QueryRqtOut(), queues.size() * RqNum.SIZE).rqtContext();
        context.rqtMaxSize(table.maxSize).rqtActualSize(queues.size());
        for (int i = 0; i < queues.size(); i++) {
            context.rqNum(i).rqNum(queues.get(i).number());
        }
    }
}
