package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.refused;
import static org.hcaemu.kit.rig.Expect.same;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigEq;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSrq;
import org.hcaemu.kit.rig.RigUmem;
import org.hcaemu.kit.rules.AccessRules;
import org.hcaemu.kit.rules.Chapter;
import org.hcaemu.kit.rules.DatagramRules;
import org.hcaemu.kit.rules.Holds;
import org.hcaemu.kit.rules.SrqRules;
import org.hcaemu.kit.rules.UmrRules;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.CreateUctxIn;
import org.hcaemu.prm.command.CreateUctxOut;
import org.hcaemu.prm.command.DeallocPdIn;
import org.hcaemu.prm.command.DeallocUarIn;
import org.hcaemu.prm.cq.CqModifyField;
import org.hcaemu.prm.cq.CqResizeField;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.CreateCqIn;
import org.hcaemu.prm.cq.CreateCqOut;
import org.hcaemu.prm.cq.DestroyCqIn;
import org.hcaemu.prm.cq.ModifyCqIn;
import org.hcaemu.prm.cq.ModifyCqOpMod;
import org.hcaemu.prm.cq.ModifyCqOut;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreateUmemIn;
import org.hcaemu.prm.mkey.CreateUmemOut;
import org.hcaemu.prm.mkey.DestroyMkeyIn;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.mkey.UmemContext;
import org.hcaemu.prm.qp.AttachToMcgIn;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.CreateQpOut;
import org.hcaemu.prm.qp.DeallocQCounterIn;
import org.hcaemu.prm.qp.DeallocXrcdIn;
import org.hcaemu.prm.qp.DestroyQpIn;
import org.hcaemu.prm.qp.QueryQCounterIn;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.Grh;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.prm.wqe.MkeyMaskBit;
import org.hcaemu.prm.wqe.RmpContext;
import org.hcaemu.trace.CommandExecuted;
import org.hcaemu.trace.Topic;
import org.hcaemu.wire.Route;

@Chapter(id = "MRES", title = "References and context memory")
final class ModelResourceRules {
    private static final int CONTEXT_MEMORY = 16 << 10;

    private ModelResourceRules() {}

    @Holds(
            number = 1,
            once = true,
            says = "An object holds each UAR, EQ, domain and CQ that it names.",
            evidence = Chosen.EVIDENCE)
    static void holds(Rig rig, Choices any) {
        List<IntFunction<Runnable>> uarUsers = List.of(
                uar -> rig.cq(context -> context.uarPage(uar))::destroy,
                uar -> new RigEq(rig, 0, context -> context.uarPage(uar))::destroy,
                uar -> rig.qp(context -> context.uarPage(uar))::destroy);
        for (IntFunction<Runnable> user : uarUsers) {
            int uar = rig.newUar();
            isHeld(() -> rig.firmware.run(new DeallocUarIn().allocate().uar(uar)), user.apply(uar));
        }
        RigEq eq = new RigEq(rig, 0, context -> {});
        RigCq cq = rig.cq(context -> context.cEqnOrApuElement(eq.number));
        RigEq next = new RigEq(rig, 0, context -> {});
        cq.context.cEqnOrApuElement(next.number);
        isHeld(eq::destroy, () -> cq.modify(CqModifyField.C_EQN));
        isHeld(next::destroy, cq::destroy);
        for (boolean target : List.of(true, false)) {
            int xrcd = rig.newXrcd();
            isHeld(
                    () -> rig.firmware.run(new DeallocXrcdIn().allocate().xrcd(xrcd)),
                    target
                            ? rig.qp(SrqRules.target(xrcd))::destroy
                            : RigSrq.xrc(rig, xrcd, rig.cq(), context -> {})::destroy);
        }
        RigCq ofSrq = rig.cq();
        isHeld(ofSrq::destroy, RigSrq.xrc(rig, rig.newXrcd(), ofSrq, context -> {})::destroy);
        int pd = rig.newPd();
        int key = UmrRules.freeKey(rig, MkeyAccessMode.MTT);
        rig.qp(context -> context.st(ServiceType.REG_UMR))
                .toRts()
                .succeeds(RawWqe.umr(
                        key, MkeyMaskBit.PD, new MkeyContext().allocate().pd(pd), new byte[0], control -> {}));
        isHeld(
                () -> rig.firmware.run(new DeallocPdIn().allocate().pd(pd)),
                () -> rig.firmware.run(new DestroyMkeyIn().allocate().mkeyIndex(RigRegion.indexOf(key))));
        rig.firmware.uid = rig.firmware
                .run(new CreateUctxIn().allocate(), new CreateUctxOut())
                .uid();
        int uar = rig.newUar();
        rig.cq(context -> context.uarPage(uar));
        rig.firmware.run(new DeallocUarIn().allocate().uar(uar));
        refused("a UAR that its process has freed", () -> rig.cq(context -> context.uarPage(uar)));
    }

    @Holds(
            number = 2,
            once = true,
            says = "A UMEM is held by each ring, record and key in it, which must be aligned and lie within it.",
            evidence = Chosen.EVIDENCE)
    static void umems(Rig rig, Choices any) {
        RigCq cq = rig.cq();
        for (String use : List.of(
                "cq_umem_valid=1 cq_umem_id=",
                "cq_context.dbr_addr=4088 cq_context.dbr_umem_valid=1 cq_context.dbr_umem_id=")) {
            RigUmem umem = umem(rig);
            int cqn = createCq(rig, cq, use + umem.number);
            isHeld(
                    umem::destroy,
                    () -> rig.firmware.run(new DestroyCqIn().allocate().cqn(cqn)));
        }
        for (String use :
                List.of("wq_umem_valid=1 wq_umem_id=", "qpc.dbr_addr=0 qpc.dbr_umem_valid=1 qpc.dbr_umem_id=")) {
            RigUmem umem = umem(rig);
            CreateQpIn in = new CreateQpIn().allocate();
            RigQp.defaults(rig, cq, in.qpc());
            int qpn = rig.firmware
                    .run(Chosen.apply(in, use + umem.number), new byte[16], new CreateQpOut())
                    .qpn();
            isHeld(
                    umem::destroy,
                    () -> rig.firmware.run(new DestroyQpIn().allocate().qpn(qpn)));
        }
        for (String use :
                List.of("wq.wq_umem_valid=1 wq.wq_umem_id=", "wq.dbr_addr=0 wq.dbr_umem_valid=1 wq.dbr_umem_id=")) {
            RigUmem umem = umem(rig);
            isHeld(umem::destroy, RigSrq.rmp(rig, context -> Chosen.apply(context, use + umem.number))::destroy);
        }
        RigUmem resized = umem(rig);
        RigCq moved = rig.cq();
        rig.firmware.run(new ModifyCqIn()
                .allocate()
                .opMod(ModifyCqOpMod.RESIZE_CQ)
                .cqn(moved.number)
                .cqUmemValid(true)
                .cqUmemId(resized.number));
        isHeld(resized::destroy, moved::destroy);
        RigUmem umem = umem(rig);
        for (String bad : List.of(
                "cq_umem_offset=32 cq_umem_valid=1 cq_umem_id=",
                "cq_umem_offset=4160 cq_umem_valid=1 cq_umem_id=",
                "cq_umem_offset=-64 cq_umem_valid=1 cq_umem_id=",
                "cq_context.dbr_addr=4092 cq_context.dbr_umem_valid=1 cq_context.dbr_umem_id=")) {
            refused(bad, () -> createCq(rig, cq, bad + umem.number));
        }
        int key = umem.key(0, umem.length(), 0);
        isHeld(
                umem::destroy,
                () -> rig.firmware.run(new DestroyMkeyIn().allocate().mkeyIndex(RigRegion.indexOf(key))));
        Consumer<Consumer<UmemContext>> create = change -> {
            CreateUmemIn in = new CreateUmemIn().allocate();
            change.accept(in.umem().numOfMtt(2));
            rig.firmware.run(in, new byte[16], new CreateUmemOut());
        };
        Chosen.refusesEach(create, "ats=1", "num_of_mtt=0", "page_offset=4096");
        create.accept(context -> context.pageOffset(4095));
        same(
                "the status",
                CommandStatus.BAD_INP_LEN_ERR,
                refused("a short list", () -> create.accept(context -> context.numOfMtt(3))));
        CreateMkeyIn physical =
                new CreateMkeyIn().allocate().mkeyUmemValid(true).mkeyUmemId(umem(rig).number);
        physical.memoryKeyMkeyEntry().pd(rig.pd);
        refused("a physical key on a UMEM", () -> rig.firmware.run(physical));
    }

    @Holds(
            number = 3,
            once = true,
            cold = true,
            says = "Each object takes 256 bytes of context memory and its lists, and past the limit a "
                    + "command or UMR fails.",
            evidence = Chosen.EVIDENCE)
    static void contextMemory(Rig cold, Choices any) {
        Rig rig = Observed.rig(any, AdapterConfig.defaults().withContextMemory(CONTEXT_MEMORY));
        Observed.listening(rig, Topic.COMMAND);
        RigCq cq = rig.cq();
        RigQp datagrams = DatagramRules.peer(rig, ServiceType.UD).qp;
        RigRegion region = new RigRegion(rig, 10_000, 0, 0);
        costs(rig, 256 + 32, () -> region.register(context -> {}));
        costs(rig, 256 + 2 * 16, () -> AccessRules.join(rig, List.of(region.at(0, 1)), 0, MkeyAccessMode.KLMS, 0));
        costs(rig, 256 + 16, () -> umem(rig));
        int[] cqn = {0};
        costs(rig, 256 + 16, () -> cqn[0] = createCq(rig, cq, "cq_context.log_cq_size=7"));
        ModifyCqIn resize = new ModifyCqIn()
                .allocate()
                .opMod(ModifyCqOpMod.RESIZE_CQ)
                .cqn(cqn[0])
                .modifyFieldSelectResizeFieldSelect(CqResizeField.LOG_CQ_SIZE);
        costs(
                rig,
                48,
                () -> rig.firmware.run(
                        Chosen.apply(resize, "cq_context.log_cq_size=9"), new byte[64], new ModifyCqOut()));
        refused(
                "too long a list",
                () -> rig.firmware.run(
                        Chosen.apply(resize, "cq_context.log_cq_size=17"),
                        new byte[CONTEXT_MEMORY],
                        new ModifyCqOut()));
        costs(
                rig,
                256 + 512 + 8,
                () -> new RigQp(rig, cq, context -> context.logSqSize(0).logRqSize(0)));
        costs(rig, 256 + RmpContext.SIZE + 8, () -> RigSrq.rmp(rig, context -> {}));
        costs(rig, 128, () -> DatagramRules.membership(rig, datagrams, DatagramRules.group(rig, 0), true));
        costs(rig, -128, () -> DatagramRules.membership(rig, datagrams, DatagramRules.group(rig, 0), false));
        RigQp qp = rig.looped(Chosen.PLAIN);
        int key = RigRegion.createKey(
                rig, UmrRules.freeContext(rig, MkeyAccessMode.MTT).translationsOctwordSize(1 << 20), new byte[0]);
        IntFunction<RawWqe> fillAt =
                offset -> RawWqe.umr(key, 0, region.context, new byte[64], control -> control.translationOffsetEn(true)
                        .xltOffset(offset));
        costs(rig, 128, () -> qp.succeeds(fillAt.apply(4)));
        costs(rig, 0, () -> qp.succeeds(fillAt.apply(0)));
        qp.fails(fillAt.apply(CONTEXT_MEMORY / 16), CqeSyndrome.MW_BIND_ERR);
        MkeyContext list =
                UmrRules.freeContext(rig, MkeyAccessMode.KLMS).free(false).translationsOctwordSize(1000);
        int fitting = (int) (room(rig) - 256) / 32;
        refused("too long a list", () -> RigRegion.createKey(rig, list, new byte[16 * (fitting + 1)]));
        RigRegion.createKey(rig, list, new byte[16 * fitting]);
        refused(
                "a member without room",
                () -> DatagramRules.membership(rig, datagrams, DatagramRules.group(rig, 0), true));
    }

    @Holds(
            number = 4,
            once = true,
            says = "A group takes each UD QP once and 240 at most, and hears its own members unless they "
                    + "block that.",
            evidence = Chosen.EVIDENCE)
    static void groups(Rig rig, Choices any) {
        Route group = DatagramRules.group(rig, 0);
        refused("an RC member", () -> DatagramRules.membership(rig, rig.qp(Chosen.PLAIN), group, true));
        RigQp hearing = rig.peer(context -> context.st(ServiceType.UD)).qp;
        RigQp blocking = rig.peer(context -> context.st(ServiceType.UD).blockLbMc(true)).qp;
        refused("a stranger that leaves", () -> DatagramRules.membership(rig, hearing, group, false));
        Extent buffer = rig.region().at(0, Grh.SIZE);
        for (RigQp qp : List.of(hearing, blocking, hearing, blocking)) {
            DatagramRules.membership(rig, qp, group, true);
            qp.rq.post(buffer);
        }
        AddressVector vector = rig.port
                .vector(true, 0xffffff, RigQp.QKEY)
                .rmac(group.destinationAddress)
                .rgidQword(0, group.destinationGidHigh)
                .rgidQword(1, group.destinationGidLow);
        blocking.succeeds(Chosen.empty().add(vector));
        blocking.cq.expectEmpty();
        hearing.receives(CqeOpcode.RESP_SEND, 0, Grh.SIZE);
        hearing.cq.expectEmpty();
        hearing.sq.run(Chosen.empty().add(vector).signalled(false));
        hearing.receives(CqeOpcode.RESP_SEND, 1, Grh.SIZE);
        blocking.receives(CqeOpcode.RESP_SEND, 0, Grh.SIZE);
        buffer.undefined();
        hearing.destroy();
        for (int members = 1; members <= 240; members++) {
            CreateQpIn in = new CreateQpIn().allocate();
            in.qpc().st(ServiceType.UD).pd(rig.pd).noSq(true).rqType(ReceiveQueueType.ZERO_SIZE);
            AttachToMcgIn attach = new AttachToMcgIn()
                    .allocate()
                    .qpn(rig.firmware.run(in, new CreateQpOut()).qpn())
                    .multicastGidQword(0, group.destinationGidHigh)
                    .multicastGidQword(1, group.destinationGidLow);
            if (members < 240) {
                rig.firmware.run(attach);
            } else {
                same("the status", CommandStatus.LIM_ERR, refused("member 241", () -> rig.firmware.run(attach)));
            }
        }
    }

    @Holds(
            number = 5,
            once = true,
            says = "Counter set 0 always exists, a query clears only if asked, and a freed set is gone.",
            evidence = Chosen.EVIDENCE)
    static void counterSets(Rig rig, Choices any) {
        RigRegion region = rig.region();
        RigQp qp = rig.looped(context -> context.counterSetId(0));
        qp.succeeds(RawWqe.write(region.at(0, 5000), region.at(0, 5000)));
        for (String step : List.of("0 1", "1 1", "0 0")) {
            Chosen.shows(
                    rig.firmware.run(
                            new QueryQCounterIn().allocate().clearField(step.startsWith("1")), new QueryQCounterOut()),
                    "rx_write_requests=" + step.charAt(2));
        }
        rig.firmware.run(new DeallocQCounterIn().allocate().counterSetId(rig.counters.number));
        refused("a freed set", rig.counters::take);
    }

    private static void isHeld(Runnable destroy, Runnable release) {
        refused("the end of an object in use", destroy);
        release.run();
        destroy.run();
    }

    private static RigUmem umem(Rig rig) {
        return new RigUmem(rig, rig.area(8192, 0, 0));
    }

    private static int createCq(Rig rig, RigCq like, String settings) {
        CreateCqIn in = new CreateCqIn().allocate();
        in.cqContext().copy(like.context).logPageSize(0).pageOffset(0);
        return rig.firmware
                .run(Chosen.apply(in, settings), new byte[16], new CreateCqOut())
                .cqn();
    }

    private static void costs(Rig rig, long bytes, Runnable action) {
        long before = room(rig);
        action.run();
        same("the context memory taken", bytes, before - room(rig));
    }

    /** The trace says how much is left when a command needs more. */
    private static long room(Rig rig) {
        CreateUmemIn in = new CreateUmemIn().allocate();
        in.umem().numOfMtt(CONTEXT_MEMORY / Mtt.SIZE);
        Observed.of(rig).take(CommandExecuted.class);
        refused(
                "more than all context memory",
                () -> rig.firmware.run(in, new byte[CONTEXT_MEMORY], new CreateUmemOut()));
        String cause = Observed.of(rig).takeOne(CommandExecuted.class).cause();
        return Long.parseLong(cause.replaceAll("it needs " + CONTEXT_MEMORY + " .* (\\d+) are left", "$1"));
    }
}
