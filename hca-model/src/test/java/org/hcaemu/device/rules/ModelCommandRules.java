package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.refused;
import static org.hcaemu.kit.rig.Expect.same;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCommand;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigEq;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSrq;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.kit.rules.AtomicRules;
import org.hcaemu.kit.rules.Chapter;
import org.hcaemu.kit.rules.CqRules;
import org.hcaemu.kit.rules.Holds;
import org.hcaemu.kit.rules.SrqRules;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.DeliveryStatus;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CqModifyField;
import org.hcaemu.prm.cq.CqResizeField;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.CreateCqIn;
import org.hcaemu.prm.cq.CreateCqOut;
import org.hcaemu.prm.cq.ModifyCqIn;
import org.hcaemu.prm.cq.ModifyCqOpMod;
import org.hcaemu.prm.cq.ModifyCqOut;
import org.hcaemu.prm.cq.QueryCqIn;
import org.hcaemu.prm.cq.QueryCqOut;
import org.hcaemu.prm.eq.CreateEqIn;
import org.hcaemu.prm.eq.CreateEqOut;
import org.hcaemu.prm.eq.EqContext;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.eq.QueryEqIn;
import org.hcaemu.prm.eq.QueryEqOut;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreateMkeyOut;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.PageFaultResumeIn;
import org.hcaemu.prm.mkey.QueryMkeyIn;
import org.hcaemu.prm.mkey.QueryMkeyOut;
import org.hcaemu.prm.qp.AllocQCounterIn;
import org.hcaemu.prm.qp.AllocQCounterOut;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.CreateQpOut;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpOptionalParameter;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.Rts2rtsQpIn;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wqe.DestroyRmpIn;
import org.hcaemu.prm.wqe.DestroyXrcSrqIn;
import org.hcaemu.prm.wqe.ModifyRmpIn;
import org.hcaemu.prm.wqe.NextSegment;
import org.hcaemu.prm.wqe.RmpContext;
import org.hcaemu.prm.wqe.WqType;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.prm.wqe.XrcSrqContext;

@Chapter(id = "MCMD", title = "Commands")
final class ModelCommandRules {
    private ModelCommandRules() {}

    @Holds(
            number = 1,
            once = true,
            says = "What is not built, or past a limit, is refused when a queue is created.",
            evidence = Chosen.EVIDENCE)
    static void creation(Rig rig, Choices any) {
        RigCq cq = rig.cq();
        Chosen.<CqContext>refusesEach(
                change -> {
                    CreateCqIn in = new CreateCqIn().allocate();
                    change.accept(in.cqContext().copy(cq.context));
                    rig.firmware.run(in, cq.area.pageList(), new CreateCqOut());
                },
                "apu_cq=1",
                "cqe_sz=3",
                "cq_period_mode=2",
                "cqe_compression_layout=1",
                "cqe_comp_en=1 cc=1",
                "log_cq_size=23",
                "log_page_size=20",
                "dbr_addr=2");
        rig.cq(context -> context.cqeCompEn(true));
        Chosen.<EqContext>refusesEach(
                change -> {
                    CreateEqIn in = new CreateEqIn().allocate();
                    change.accept(in.eqContextEntry().uarPage(rig.uar));
                    rig.firmware.run(in, new byte[8], new CreateEqOut());
                },
                "log_eq_size=23",
                "intr=64");
        new RigEq(rig, 0, context -> context.intr(63));
        Chosen.<CreateQpIn>refusesEach(
                change -> {
                    CreateQpIn in = new CreateQpIn().allocate();
                    RigQp.defaults(rig, cq, in.qpc());
                    change.accept(in);
                    rig.firmware.run(in, new byte[64], new CreateQpOut());
                },
                "input_qpn=9",
                "qpc.wq_signature=1",
                "qpc.cd_master=1",
                "qpc.cd_slave_send=1",
                "qpc.cd_slave_receive=1",
                "qpc.offload_type=1",
                "qpc.ts_format=2",
                "qpc.cs_req=1",
                "qpc.cs_res=3",
                "qpc.rq_type=2",
                "qpc.log_rq_stride=6");
    }

    @Holds(number = 7, once = true, says = "The same goes for SRQs, keys and a second QP1.", evidence = Chosen.EVIDENCE)
    static void moreCreation(Rig rig, Choices any) {
        RigCq cq = rig.cq();
        Chosen.<RmpContext>refusesEach(
                change -> RigSrq.rmp(rig, change),
                "state=3",
                "wq.wq_type=2",
                "wq.wq_signature=1",
                "wq.log_wq_sz=16",
                "wq.log_wq_stride=3");
        int xrcd = rig.newXrcd();
        Chosen.<XrcSrqContext>refusesEach(
                change -> RigSrq.xrc(rig, xrcd, cq, change),
                "wq_signature=1",
                "cont_srq=1",
                "dbr_umem_valid=1",
                "log_rq_stride=6");
        Chosen.<MkeyContext>refusesEach(
                change -> new RigRegion(rig, 8).register(change),
                "access_mode_4_2=1",
                "bsf_en=1",
                "log_page_size=11",
                "log_page_size=63",
                "translations_octword_size=0",
                "access_mode_1_0=2 translations_octword_size=65537",
                "access_mode_1_0=3 log_page_size=63");
        for (String fine : List.of(
                "log_page_size=62",
                "access_mode_1_0=3 log_page_size=0",
                "access_mode_1_0=2 log_page_size=63",
                "translations_octword_size=65537")) {
            new RigRegion(rig, 8).register(context -> Chosen.apply(context, fine));
        }
        refused(
                "a resume with no fault",
                () -> rig.firmware.run(new PageFaultResumeIn().allocate().faultToken(1)));
        rig.qp(context -> context.st(ServiceType.QP1));
        same(
                "the status",
                CommandStatus.RES_BUSY,
                refused("a second QP1", () -> rig.qp(context -> context.st(ServiceType.QP1))));
    }

    @Holds(
            number = 2,
            once = true,
            says = "A list of pages must be all there, and QUERY gives back as much of it as there is room for.",
            evidence = Chosen.EVIDENCE)
    static void pageLists(Rig rig, Choices any) {
        CreateCqIn in = new CreateCqIn().allocate();
        in.cqContext().copy(rig.cq().context).logCqSize(7).logPageSize(0).pageOffset(1);
        same(
                "the status",
                CommandStatus.BAD_INP_LEN_ERR,
                refused("a short list", () -> rig.firmware.run(in, new byte[16], new CreateCqOut())));
        long[] pages = {0x5000, 0x9000, 0x7000};
        int cqn = rig.firmware
                .run(in, Flyweights.qwords(pages), new CreateCqOut())
                .cqn();
        for (int room = 0; room <= 4; room++) {
            byte[] out = rig.firmware.run(new QueryCqIn().allocate().cqn(cqn), new byte[0], QueryCqOut.SIZE + 8 * room);
            same(
                    "the list",
                    Flyweights.qwords(Arrays.copyOf(pages, room)),
                    Arrays.copyOfRange(out, QueryCqOut.SIZE, out.length));
        }
        RigEq eq = new RigEq(rig, 0x44, context -> context.logEqSize(9));
        byte[] out = rig.firmware.run(
                new QueryEqIn().allocate().eqNumber(eq.number),
                new byte[0],
                QueryEqOut.SIZE + 8 * eq.area.pages.length);
        same("the list", eq.area.pageList(), Arrays.copyOfRange(out, QueryEqOut.SIZE, out.length));
        same("the mask", 0x44, eq.query().eventBitmask());

        CreateMkeyIn key = new CreateMkeyIn().allocate().pgAccess(true).translationsOctwordActualSize(3);
        key.memoryKeyMkeyEntry()
                .pd(rig.pd)
                .accessMode1_0(MkeyAccessMode.MTT)
                .logPageSize(12)
                .translationsOctwordSize(3);
        byte[] mtts = any.bytes(40);
        refused("a short list", () -> rig.firmware.run(key, new byte[32], new CreateMkeyOut()));
        int index = rig.firmware.run(key, mtts, new CreateMkeyOut()).mkeyIndex();
        QueryMkeyOut seen = rig.firmware.run(new QueryMkeyIn().allocate().mkeyIndex(index), new QueryMkeyOut());
        same(
                "the first MTTs",
                Arrays.copyOf(mtts, 32),
                Flyweights.bytes(seen.buffer(), QueryMkeyOut.BSF0_KLM0_PAS_MTT0_1_OFFSET, 32));
        key.memoryKeyMkeyEntry().accessMode1_0(MkeyAccessMode.KLMS);
        refused("half a KLM", () -> rig.firmware.run(key, mtts, new CreateMkeyOut()));
    }

    @Holds(
            number = 3,
            once = true,
            says = "MODIFY_CQ changes the selected fields alone, and a resize needs room for what is unread.",
            evidence = Chosen.EVIDENCE)
    static void modifyCq(Rig rig, Choices any) {
        Map<String, Integer> fields = Map.of(
                "cq_period",
                CqModifyField.CQ_PERIOD,
                "cq_max_count",
                CqModifyField.CQ_MAX_COUNT,
                "oi",
                CqModifyField.OI,
                "cq_period_mode",
                CqModifyField.CQ_PERIOD_MODE);
        fields.forEach((name, bit) -> {
            RigCq cq = rig.cq();
            Chosen.apply(cq.context, "cq_period=1 cq_max_count=1 oi=1 cq_period_mode=1");
            cq.modify(bit);
            fields.keySet().forEach(other -> Chosen.shows(cq.query(), other + (other.equals(name) ? "=1" : "=0")));
        });
        RigQp qp = rig.looped(rig.cq(context -> context.logCqSize(3)), Chosen.PLAIN);
        refused("an unknown field", () -> qp.cq.modify(0x100));
        refused(
                "op_mod 2",
                () -> rig.firmware.run(
                        new ModifyCqIn().allocate().cqn(qp.cq.number).opMod(2)));
        qp.cq.context.cqPeriodMode(2);
        refused("mode 2", () -> qp.cq.modify(CqModifyField.CQ_PERIOD_MODE));
        CqRules.nops(qp, 4);
        same("the status", CommandStatus.BAD_SIZE_OUTS_CQES_ERR, refused("too small a ring", () -> qp.cq.resize(2)));
        CqRules.nops(qp, 5);
        same("the status", CommandStatus.BAD_RES_STATE_ERR, refused("a failed CQ", () -> qp.cq.resize(8)));
        refused("a collapsed CQ", () -> rig.cq(context -> context.cc(true)).resize(3));
        RigQp careless = rig.looped(rig.cq(context -> context.oi(true)), Chosen.PLAIN);
        CqRules.nops(careless, 4);
        careless.cq.resize(1);
        for (String name : List.of("log_cq_size", "page_offset", "log_page_size")) {
            RigCq cq = rig.cq();
            ModifyCqIn in = new ModifyCqIn()
                    .allocate()
                    .opMod(ModifyCqOpMod.RESIZE_CQ)
                    .cqn(cq.number)
                    .modifyFieldSelectResizeFieldSelect(
                            (int) CqResizeField.enumeration().find(name).number());
            Chosen.apply(in.cqContext(), "log_cq_size=5 page_offset=5 log_page_size=5");
            rig.firmware.run(in, new byte[64], new ModifyCqOut());
            same(Chosen.apply(cq.context, name + "=5"), cq.query(), "log_cq_size", "page_offset", "log_page_size");
        }
    }

    @Holds(
            number = 4,
            once = true,
            says = "A transition refuses values past the limits, and takes each optional field alone.",
            evidence = Chosen.EVIDENCE)
    static void transitions(Rig rig, Choices any) {
        Chosen.<QpContext>refusesEach(
                change -> {
                    RigQp qp = new WirePeer(rig, rig.qp(Chosen.PLAIN)).qp;
                    change.accept(qp.context);
                    qp.toRts();
                },
                "primary_address_path.vhca_port_num=2",
                "primary_address_path.pkey_index=1",
                "log_rra_max=5",
                "log_sra_max=5",
                "mtu=0",
                "mtu=6",
                "log_msg_max=31",
                "primary_address_path.src_addr_index=99");
        Chosen.shows(
                rig.peer(context -> context.st(ServiceType.UD).mtu(0).logMsgMax(0))
                        .qp
                        .query(),
                "mtu=5 log_msg_max=30");
        RigQp qp = rig.peer().qp;
        refused("an alternate path", () -> qp.modify(new Rts2rtsQpIn(), QpOptionalParameter.ALT_ADDR_PATH));
        int set = rig.firmware
                .run(new AllocQCounterIn().allocate(), new AllocQCounterOut())
                .counterSetId();
        QpContext model = qp.query();
        List<String> settings = List.of(
                "q_key=5",
                "log_rra_max=1",
                "log_sra_max=2",
                "retry_count=3 cur_retry_count=3",
                "rnr_retry=4 cur_rnr_retry=4",
                "primary_address_path.ack_timeout=20",
                "primary_address_path.hop_limit=9",
                "counter_set_id=" + set);
        int[] bits = {
            QpOptionalParameter.Q_KEY,
            QpOptionalParameter.RRA_MAX,
            QpOptionalParameter.SRA_MAX,
            QpOptionalParameter.RETRY_COUNT,
            QpOptionalParameter.RNR_RETRY,
            QpOptionalParameter.ACK_TIMEOUT,
            QpOptionalParameter.PRIMARY_ADDR_PATH,
            QpOptionalParameter.COUNTER_SET_ID
        };
        Chosen.apply(qp.context, String.join(" ", settings));
        for (int i = 0; i < bits.length; i++) {
            same(
                    "the context",
                    Flyweights.bytes(Chosen.apply(model, settings.get(i))),
                    Flyweights.bytes(qp.modify(new Rts2rtsQpIn(), bits[i]).query()));
        }
        Chosen.apply(
                qp.context,
                "log_rra_max=7 log_sra_max=7 mtu=7 primary_address_path.pkey_index=3 "
                        + "primary_address_path.vhca_port_num=9");
        qp.modify(new Rts2rtsQpIn(), 0);
    }

    @Holds(
            number = 8,
            once = true,
            says = "Error follows reset but SQD does not, and only a path that forces loopback "
                    + "works without RoCE.",
            evidence = Chosen.EVIDENCE)
    static void oddTransitions(Rig rig, Choices any) {
        refused("SQD from reset", rig.qp(Chosen.PLAIN)::toSqd);
        RigQp fresh = rig.qp(Chosen.PLAIN);
        fresh.toError();
        fresh.fails(RawWqe.nop(), CqeSyndrome.WR_FLUSH_ERR);
        RigQp target = rig.peer(SrqRules.target(rig.newXrcd())).qp;
        target.toSqd();
        target.expectState(QpState.SQD);
        rig.port.enableRoce(false);
        refused("a path without RoCE", rig::peer);
        RigRegion region = rig.region();
        rig.looped(context -> context.primaryAddressPath().fl(true))
                .succeeds(RawWqe.write(region.at(0, 8), region.at(0, 8)));
    }

    @Holds(
            number = 5,
            once = true,
            says = "RMPs and XRC SRQs answer only their own commands, and show their counters.",
            evidence = Chosen.EVIDENCE)
    static void srqs(Rig rig, Choices any) {
        int xrcd = rig.newXrcd();
        RigCq cq = rig.cq();
        RigSrq rmp = RigSrq.rmp(rig, context -> context.wq().lwm(1));
        RigSrq xrc = RigSrq.xrc(rig, xrcd, cq, context -> context.lwm(1).userIndexEqualXrcSrqn(true));
        refused(
                "an XRC SRQ as an RMP",
                () -> rig.firmware.run(new DestroyRmpIn().allocate().rmpn(xrc.number)));
        refused(
                "an RMP as an XRC SRQ",
                () -> rig.firmware.run(new DestroyXrcSrqIn().allocate().xrcSrqn(rmp.number)));
        Consumer<Consumer<ModifyRmpIn>> modify = change -> {
            ModifyRmpIn in =
                    Chosen.apply(new ModifyRmpIn().allocate().rmpn(rmp.number), "rmp_state=1 ctx.state=1 ctx.wq.lwm=7");
            change.accept(in);
            rig.firmware.run(in);
        };
        Chosen.refusesEach(modify, "rmp_state=3", "ctx.state=3");
        modify.accept(in -> {});
        Stream.of(rmp, rmp, rmp, xrc, xrc).forEach(srq -> srq.rq.post(List.of()));
        SrqRules.sender(rig, rmp).succeeds(Chosen.empty());
        SrqRules.initiator(rig, xrcd).succeeds(SrqRules.to(xrc.number, WqeOpcode.SEND));
        same("user_index", xrc.number, cq.next(CqeOpcode.RESP_SEND).userIndex());
        rmp.rq.post(List.of());
        Chosen.shows(rmp.queryRmp(), "wq.lwm=1 wq.hw_counter=1 wq.sw_counter=4 wq.log_wq_sz=4");
        Chosen.shows(xrc.queryXrc(), "lwm=1 wqe_cnt=1 xrcd=" + xrcd);
        RigRegion region = rig.region();
        for (boolean basic : List.of(true, false)) {
            RigSrq cyclic = RigSrq.rmp(
                    rig, context -> context.basicCyclicRcvWqe(basic).wq().wqType(WqType.CYCLIC));
            RigQp qp = SrqRules.sender(rig, cyclic);
            for (int i = 0; i < 2; i++) {
                Extent to = region.at(100 * i, 4);
                cyclic.rq.postCyclic(
                        Flyweights.join(new byte[basic ? 0 : NextSegment.SIZE], Flyweights.bytes(to.segment())));
                to.receives(any.bytes(4));
                qp.succeeds(Chosen.empty().inline(to.bytes()));
                qp.partner.receives(CqeOpcode.RESP_SEND, i, 4);
            }
        }
    }

    @Holds(
            number = 6,
            once = true,
            cold = true,
            says = "SET_HCA_CAP bounds the QPs, and until it is asked otherwise an atomic's result is " + "big-endian.",
            evidence = Chosen.EVIDENCE)
    static void capabilities(Rig rig, Choices any) {
        rig.firmware.setCapabilities(CapabilityType.GENERAL, rig.general.logMaxQp(1));
        rig.start();
        RigQp qp = rig.pair();
        same("the status", CommandStatus.BAD_RES_ERR, refused("a third QP", () -> rig.qp(Chosen.PLAIN)));
        RigRegion region = rig.region();
        qp.succeeds(RawWqe.fetchAdd(region.at(0, 8), 0, region.at(8, 8)));
        region.at(8, 8)
                .receives(Flyweights.qwords(AtomicRules.value(region.at(0, 8).bytes())));
        Chosen.shows(
                rig.specialKeys(),
                "dump_fill_mkey=0x700 resd_lkey=0x200 null_mkey=0x300 terminate_scatter_list_mkey=0x100");
    }

    @Holds(
            number = 9,
            once = true,
            says = "QUERY_CQ lists the pages that its output has room for, a QP with no ring needs no UMEM for "
                    + "its record, and CREATE_EQ has no event on the EQ that it creates.",
            evidence = Chosen.EVIDENCE)
    static void oddRequests(Rig rig, Choices any) {
        RigCq cq = rig.cq(context -> context.logCqSize(10));
        byte[] out =
                rig.firmware.run(new QueryCqIn().allocate().cqn(cq.number), new byte[0], QueryCqOut.SIZE + Long.BYTES);
        same(
                "the first page",
                cq.area.pages[0],
                Flyweights.over(out, new QueryCqOut()).pas(0));

        rig.qp(SrqRules.target(rig.newXrcd())
                        .andThen(context -> context.dbrUmemValid(true).dbrUmemId(77)))
                .destroy();

        RigEq commands = new RigEq(rig, 1L << EventType.CMD, context -> {});
        same("the count of events", 0, commands.read().size());
    }

    @Holds(
            number = 10,
            once = true,
            says = "A transition keeps the Q_Key and the route unless its mask names them.",
            evidence = Chosen.EVIDENCE)
    static void unnamedFields(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        peer.qp.context.qKey(1).primaryAddressPath().hopLimit(9);
        for (int mask : new int[] {0, QpOptionalParameter.PRIMARY_ADDR_PATH}) {
            peer.qp.modify(new Rts2rtsQpIn(), mask).sq.run(Chosen.empty());
            same("the hop limit", mask == 0 ? 64 : 9, peer.takeNew(1).get(0).route.hopLimit);
        }
        same("q_key", RigQp.QKEY, peer.qp.query().qKey());
        RigCq cq = rig.cq();
        cq.context.cEqnOrApuElement(rig.events.number);
        cq.modify(CqModifyField.CQ_PERIOD);
        same("the EQ", rig.completions.number, cq.query().cEqnOrApuElement());
    }

    @Holds(
            number = 11,
            once = true,
            says = "A chain of input mailboxes may end before input_length does, unless the command needs the rest.",
            evidence = "OpenBSD's CREATE_SQ counts its page list twice")
    static void shortChain(Rig rig, Choices any) {
        same("with 32 pages, the delivery status", DeliveryStatus.OK, createFromOneMailbox(rig, 11));
        same("with 64 pages, the delivery status", DeliveryStatus.BAD_INPUT_POINTER, createFromOneMailbox(rig, 12));
    }

    private static int createFromOneMailbox(Rig rig, int logSize) {
        CreateCqIn in = new CreateCqIn().allocate();
        in.cqContext()
                .copy(rig.cq().context)
                .logCqSize(logSize)
                .logPageSize(0)
                .pageOffset(0)
                .cqeSz(0);
        byte[] input = Arrays.copyOf(rig.firmware.input(in), CreateCqIn.SIZE + 64 * Long.BYTES);
        RigCommand command = rig.firmware.prepare(0, input, CreateCqOut.SIZE);
        command.inputs.get(0).nextPointer(0);
        command.write();
        rig.firmware.ring(1);
        int status = command.await().status();
        if (status == DeliveryStatus.OK) {
            command.output();
        }
        return status;
    }
}
