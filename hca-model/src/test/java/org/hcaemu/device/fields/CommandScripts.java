package org.hcaemu.device.fields;

import static org.hcaemu.device.fields.CommandSamples.OUTPUT_BYTES;
import static org.hcaemu.device.fields.CommandSamples.cq;
import static org.hcaemu.device.fields.CommandSamples.quietly;
import static org.hcaemu.device.fields.CommandSamples.run;
import static org.hcaemu.device.fields.CommandSamples.start;

import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigDct;
import org.hcaemu.kit.rig.RigEq;
import org.hcaemu.kit.rig.RigEthernet;
import org.hcaemu.kit.rig.RigPaging;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSignatureKey;
import org.hcaemu.kit.rig.RigSrq;
import org.hcaemu.kit.rig.RigUmem;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.command.AllocTransportDomainIn;
import org.hcaemu.prm.command.AllocTransportDomainOut;
import org.hcaemu.prm.command.CreateUctxIn;
import org.hcaemu.prm.command.CreateUctxOut;
import org.hcaemu.prm.command.DeallocPdIn;
import org.hcaemu.prm.command.DeallocTransportDomainIn;
import org.hcaemu.prm.command.DeallocUarIn;
import org.hcaemu.prm.command.DestroyUctxIn;
import org.hcaemu.prm.command.DisableHcaIn;
import org.hcaemu.prm.command.EnableHcaIn;
import org.hcaemu.prm.command.ManagePagesIn;
import org.hcaemu.prm.command.ModifyNicVportContextIn;
import org.hcaemu.prm.command.ModifyVportStateIn;
import org.hcaemu.prm.command.NopIn;
import org.hcaemu.prm.command.PageTransfer;
import org.hcaemu.prm.command.QueryAdapterIn;
import org.hcaemu.prm.command.QueryHcaVportPkeyIn;
import org.hcaemu.prm.command.QueryIssiIn;
import org.hcaemu.prm.command.QueryNicVportContextIn;
import org.hcaemu.prm.command.QueryRoceAddressIn;
import org.hcaemu.prm.command.QueryVportStateIn;
import org.hcaemu.prm.command.RoceL3Type;
import org.hcaemu.prm.command.RoceVersion;
import org.hcaemu.prm.command.SetDriverVersionIn;
import org.hcaemu.prm.command.SetIssiIn;
import org.hcaemu.prm.command.SetRoceAddressIn;
import org.hcaemu.prm.command.TeardownHcaIn;
import org.hcaemu.prm.cq.CqModifyField;
import org.hcaemu.prm.cq.CqPeriodMode;
import org.hcaemu.prm.cq.CqResizeField;
import org.hcaemu.prm.cq.ModifyCqIn;
import org.hcaemu.prm.cq.ModifyCqOpMod;
import org.hcaemu.prm.eq.GenEqeIn;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.ethernet.RqMemoryType;
import org.hcaemu.prm.mkey.DestroyPsvIn;
import org.hcaemu.prm.mkey.PageFaultType;
import org.hcaemu.prm.mkey.QueryMkeyIn;
import org.hcaemu.prm.qp.AttachToMcgIn;
import org.hcaemu.prm.qp.DeallocQCounterIn;
import org.hcaemu.prm.qp.DeallocXrcdIn;
import org.hcaemu.prm.qp.DetachFromMcgIn;
import org.hcaemu.prm.qp.Init2initQpIn;
import org.hcaemu.prm.qp.Init2rtrQpIn;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpOptionalParameter;
import org.hcaemu.prm.qp.QueryQCounterIn;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.qp.Rst2initQpIn;
import org.hcaemu.prm.qp.Rtr2rtsQpIn;
import org.hcaemu.prm.qp.Rts2rtsQpIn;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.qp.Sqd2rtsQpIn;
import org.hcaemu.prm.qp.Sqerr2rtsQpIn;
import org.hcaemu.prm.register.AccessRegisterIn;
import org.hcaemu.prm.register.CounterGroup;
import org.hcaemu.prm.register.HostEndianness;
import org.hcaemu.prm.register.LinkMode;
import org.hcaemu.prm.register.LinkProtocol;
import org.hcaemu.prm.register.MadIfcIn;
import org.hcaemu.prm.register.Mlcr;
import org.hcaemu.prm.register.NodeDescription;
import org.hcaemu.prm.register.Paos;
import org.hcaemu.prm.register.Pddr;
import org.hcaemu.prm.register.Pfcc;
import org.hcaemu.prm.register.Pmtu;
import org.hcaemu.prm.register.PortStatus;
import org.hcaemu.prm.register.Ppcnt;
import org.hcaemu.prm.register.Pplm;
import org.hcaemu.prm.register.Pplr;
import org.hcaemu.prm.register.Ptys;
import org.hcaemu.prm.register.QueryVnicEnvIn;
import org.hcaemu.prm.register.QueryVportCounterIn;
import org.hcaemu.prm.register.RegisterAccess;
import org.hcaemu.prm.register.RegisterId;
import org.hcaemu.prm.wqe.WorkQueue;
import org.hcaemu.prm.wqe.WqType;
import org.hcaemu.prm.wqe.WqeOpcode;

/**
 * Scripts that between them send each command, so a new command needs only a line here. One that changes an object
 * should select all that it can change, and give new values for it.
 */
final class CommandScripts {
    static final List<Consumer<Rig>> ALL = List.of(
            CommandScripts::function,
            CommandScripts::port,
            CommandScripts::cable,
            CommandScripts::rings,
            CommandScripts::keys,
            CommandScripts::umems,
            CommandScripts::paging,
            CommandScripts::sharedQueues,
            CommandScripts::qps,
            CommandScripts::datagrams,
            CommandScripts::dynamicConnections,
            EthernetScripts::queues,
            EthernetScripts::steering,
            ExtrasScripts::deviceMemory,
            ExtrasScripts::reservedNumbers,
            ExtrasScripts::transitions,
            ExtrasScripts::pacing,
            CommandScripts::counters);

    private CommandScripts() {}

    private static void function(Rig rig) {
        run(
                rig,
                new DisableHcaIn().allocate(),
                new EnableHcaIn().allocate(),
                new SetIssiIn().allocate().currentIssi(1));
        run(
                rig,
                new QueryIssiIn().allocate(),
                new QueryAdapterIn().allocate(),
                new NopIn().allocate(),
                new SetDriverVersionIn().allocate());
        rig.firmware.setCapabilities(CapabilityType.GENERAL, rig.general);
        rig.start();
        run(
                rig,
                new DeallocPdIn().allocate().pd(rig.newPd()),
                new DeallocUarIn().allocate().uar(rig.newUar()));
        run(rig, new DeallocXrcdIn().allocate().xrcd(rig.newXrcd()));
        int domain = rig.firmware
                .run(new AllocTransportDomainIn().allocate(), new AllocTransportDomainOut())
                .transportDomain();
        run(rig, new DeallocTransportDomainIn().allocate().transportDomain(domain));
        rig.firmware.uid = rig.firmware
                .run(new CreateUctxIn().allocate(), new CreateUctxOut())
                .uid();
        DestroyUctxIn end = new DestroyUctxIn().allocate().uid(rig.firmware.uid);
        rig.firmware.uid = 0;
        run(rig, end, new TeardownHcaIn().allocate());
        run(
                rig,
                new ManagePagesIn()
                        .allocate()
                        .opMod(PageTransfer.HCA_RETURN_PAGES)
                        .inputNumEntries(2));
    }

    private static void port(Rig rig) {
        start(rig);
        ModifyNicVportContextIn in = new ModifyNicVportContextIn().allocate();
        in.fieldSelect()
                .disableUcLocalLb(true)
                .disableMcLocalLb(true)
                .nodeGuid(true)
                .portGuid(true)
                .minInline(true)
                .mtu(true)
                .promisc(true)
                .permanentAddress(true)
                .addressesList(true)
                .roceEn(true);
        in.nicVportContext()
                .disableUcLocalLb(true)
                .disableMcLocalLb(true)
                .minWqeInlineMode(InlineMode.L2)
                .mtu(2000)
                .promiscAll(true)
                .permanentAddress(2)
                .allowedListSize(1);
        rig.firmware.run(in, Flyweights.qwords(4), OUTPUT_BYTES);
        run(
                rig,
                new QueryNicVportContextIn().allocate(),
                new QueryVportStateIn().allocate(),
                new ModifyVportStateIn().allocate().adminState(1),
                new QueryHcaVportPkeyIn().allocate(),
                new QueryVnicEnvIn().allocate(),
                new MadIfcIn().allocate());
        SetRoceAddressIn address = new SetRoceAddressIn().allocate();
        address.roceAddress()
                .sourceL3AddressQword(1, 1)
                .vlanValid(true)
                .roceVersion(RoceVersion.V2)
                .roceL3Type(RoceL3Type.IPV6);
        run(rig, address, new QueryRoceAddressIn().allocate());
        access(
                rig,
                RegisterAccess.WRITE,
                RegisterId.PMTU,
                new Pmtu().allocate().localPort(1).adminMtu(3000));
        access(
                rig,
                RegisterAccess.WRITE,
                RegisterId.PTYS,
                new Ptys()
                        .allocate()
                        .localPort(1)
                        .protoMask(LinkProtocol.ETHERNET)
                        .ethProtoAdmin(LinkMode.CR_25G));
        access(
                rig,
                RegisterAccess.WRITE,
                RegisterId.PFCC,
                new Pfcc().allocate().localPort(1).pptx(true).pprx(true));
        access(
                rig,
                RegisterAccess.WRITE,
                RegisterId.PAOS,
                new Paos().allocate().localPort(1).ase(true).adminStatus(PortStatus.DOWN));
        access(rig, RegisterAccess.WRITE, RegisterId.NODE_DESC, new NodeDescription().allocate());
        access(rig, RegisterAccess.WRITE, RegisterId.HOST_ENDIANNESS, new HostEndianness().allocate());
        access(
                rig,
                RegisterAccess.READ,
                RegisterId.PDDR,
                new Pddr().allocate().localPort(1).pageSelect(1));
    }

    private static void cable(Rig rig) {
        start(rig);
        access(rig, RegisterAccess.WRITE, RegisterId.PPLR, new Pplr().allocate().localPort(1));
        access(rig, RegisterAccess.WRITE, RegisterId.PPLM, new Pplm().allocate().localPort(1));
        access(rig, RegisterAccess.WRITE, RegisterId.MLCR, new Mlcr().allocate().localPort(1));
    }

    private static void access(Rig rig, int way, int id, Flyweight<?> register) {
        rig.firmware.run(
                new AccessRegisterIn().allocate().opMod(way).registerId(id), Flyweights.bytes(register), OUTPUT_BYTES);
    }

    private static void rings(Rig rig) {
        start(rig);
        RigEq eq = new RigEq(rig, 0, context -> {});
        eq.query();
        run(rig, new GenEqeIn().allocate().eqNumber(eq.number));
        rig.cq(context -> context.cqeCompEn(true));
        RigCq cq = rig.cq();
        cq.context
                .cqPeriod(8)
                .cqMaxCount(8)
                .oi(true)
                .cEqnOrApuElement(eq.number)
                .cqPeriodMode(CqPeriodMode.START_FROM_CQE);
        cq.modify(2 * CqModifyField.CQ_PERIOD_MODE - 1);
        cq.query();
        ModifyCqIn resize = new ModifyCqIn()
                .allocate()
                .opMod(ModifyCqOpMod.RESIZE_CQ)
                .cqn(cq.number)
                .modifyFieldSelectResizeFieldSelect(2 * CqResizeField.LOG_PAGE_SIZE - 1);
        resize.cqContext().logCqSize(4).pageOffset(7).logPageSize(3);
        rig.firmware.run(resize, Flyweights.qwords(1L << 32), OUTPUT_BYTES);
        cq.destroy();
        eq.destroy();
    }

    private static void keys(Rig rig) {
        start(rig);
        RigRegion region = rig.region();
        run(rig, new QueryMkeyIn().allocate().mkeyIndex(RigRegion.indexOf(region.key)));
        region.destroy();
        rig.specialKeys();
        run(rig, new DestroyPsvIn().allocate().psvn(new RigSignatureKey(rig).wirePsv));
    }

    private static void paging(Rig rig) {
        start(rig);
        RigPaging paging = quietly(rig, () -> new RigPaging(rig));
        RigRegion absent = paging.region();
        quietly(rig, rig::pair).sq.run(RawWqe.send(absent.at(0, 8)));
        run(rig, RigPaging.resumeOf(paging.expectFault(PageFaultType.SEND_OR_WRITE)));
    }

    private static void umems(Rig rig) {
        start(rig);
        new RigUmem(rig).destroy();
        RigUmem umem = new RigUmem(rig);
        umem.key(0, 0, 64);
        ModifyCqIn resize = new ModifyCqIn()
                .allocate()
                .opMod(ModifyCqOpMod.RESIZE_CQ)
                .cqn(umem.looped().cq.number)
                .cqUmemValid(true)
                .cqUmemId(umem.number);
        run(rig, resize);
        Consumer<WorkQueue> inside = wq -> wq.wqUmemValid(true)
                .wqUmemId(umem.number)
                .dbrUmemValid(true)
                .dbrUmemId(umem.number)
                .dbrAddr(0);
        RigSrq.rmp(rig, context -> inside.accept(context.wq()));
        new RigEthernet(rig).sq(cq(rig), context -> inside.accept(context.wq()));
        EthernetScripts.rq(rig, context -> inside.accept(context.wq()));
    }

    private static void sharedQueues(Rig rig) {
        start(rig);
        RigSrq pool = RigSrq.rmp(rig, context -> context.wq().wqType(WqType.CYCLIC));
        new RigQp(rig, cq(rig), pool::serve);
        EthernetScripts.rq(rig, context -> context.memRqType(RqMemoryType.RMP).rmpn(pool.number));
        int xrcd = rig.newXrcd();
        new RigQp(rig, cq(rig), context -> context.st(ServiceType.XRC)
                .rqType(ReceiveQueueType.SRQ)
                .noSq(true)
                .xrcd(xrcd));
        for (RigSrq srq : List.of(RigSrq.rmp(rig, context -> {}), RigSrq.xrc(rig, xrcd, cq(rig), context -> {}))) {
            srq.arm(2);
            srq.limit();
            srq.destroy();
        }
    }

    private static void qps(Rig rig) {
        start(rig);
        rig.port.setAddress(rig.port.index, 5);
        RigQp qp = new RigQp(rig, cq(rig), context -> {});
        transitions(rig, qp.aimAt(qp));
        qp.toSqd();
        changeAll(rig, qp, new Sqd2rtsQpIn());
        qp.query();
        qp.toError();
        qp.toReset().destroy();

        RigQp unreliable = quietly(rig, () -> rig.pair(context -> context.st(ServiceType.UC)));
        unreliable.sq.run(new RawWqe(WqeOpcode.RDMA_READ));
        changeAll(rig, unreliable, new Sqerr2rtsQpIn());
    }

    private static void transitions(Rig rig, RigQp qp) {
        for (Flyweight<?> transition : List.of(
                new Rst2initQpIn(), new Init2initQpIn(), new Init2rtrQpIn(), new Rtr2rtsQpIn(), new Rts2rtsQpIn())) {
            changeAll(rig, qp, transition);
        }
    }

    /** Selects every optional field that works, each with a value that the QP does not have. */
    private static void changeAll(Rig rig, RigQp qp, Flyweight<?> transition) {
        QpContext now = quietly(rig, qp::query);
        qp.context
                .rre(!now.rre())
                .drainSigerr(!now.drainSigerr())
                .rwe(!now.rwe())
                .rae(!now.rae())
                .qKey(now.qKey() + 1)
                .minRnrNak(now.minRnrNak() ^ 1)
                .logSraMax(now.logSraMax() == 2 ? 0 : 2)
                .logRraMax(now.logRraMax() == 2 ? 0 : 2)
                .retryCount(now.retryCount() ^ 1)
                .rnrRetry(now.rnrRetry() ^ 1)
                .counterSetId(now.counterSetId() ^ 1);
        qp.context
                .primaryAddressPath()
                .ackTimeout(now.primaryAddressPath().ackTimeout() ^ 1)
                .hopLimit(now.primaryAddressPath().hopLimit() + 1);
        int refused = QpOptionalParameter.ALT_ADDR_PATH | QpOptionalParameter.SRQN | QpOptionalParameter.CQN_RCV;
        qp.modify(
                transition,
                (int) QpOptionalParameter.enumeration().values().stream()
                                .mapToLong(Enumeration.Value::number)
                                .sum()
                        & ~refused);
    }

    private static void datagrams(Rig rig) {
        start(rig);
        int qpn = quietly(rig, () -> rig.qp(context -> context.st(ServiceType.UD))).number;
        run(
                rig,
                new AttachToMcgIn().allocate().qpn(qpn),
                new DetachFromMcgIn().allocate().qpn(qpn));
    }

    private static void dynamicConnections(Rig rig) {
        start(rig);
        rig.port.setAddress(rig.port.index, 5);
        RigDct target = new RigDct(rig, quietly(rig, () -> RigSrq.rmp(rig, context -> {})), cq(rig), context -> {});
        new RigQp(rig, cq(rig), context -> context.st(ServiceType.DCI)
                .rqType(ReceiveQueueType.ZERO_SIZE)
                .logNumDciStreamChannels(2));
        target.arm();
        target.query();
        target.drain();
        target.destroy();
    }

    private static void counters(Rig rig) {
        start(rig);
        quietly(rig, rig::peer).qp.sq.run(new RawWqe(WqeOpcode.SEND));
        quietly(rig, rig::pair).sq.run(new RawWqe(WqeOpcode.SEND));
        run(
                rig,
                new QueryVportCounterIn().allocate(),
                new QueryQCounterIn().allocate().counterSetId(rig.counters.number));
        access(
                rig,
                RegisterAccess.READ,
                RegisterId.PPCNT,
                new Ppcnt().allocate().localPort(1).grp(CounterGroup.PER_PRIORITY_COUNTERS_GROUP));
        run(rig, new DeallocQCounterIn().allocate().counterSetId(rig.counters.number));
    }
}
