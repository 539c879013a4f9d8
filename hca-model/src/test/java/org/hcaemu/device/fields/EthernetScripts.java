package org.hcaemu.device.fields;

import static org.hcaemu.device.fields.CommandSamples.OUTPUT_BYTES;
import static org.hcaemu.device.fields.CommandSamples.cq;
import static org.hcaemu.device.fields.CommandSamples.quietly;
import static org.hcaemu.device.fields.CommandSamples.run;
import static org.hcaemu.device.fields.CommandSamples.start;

import java.util.function.Consumer;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigEthernet;
import org.hcaemu.prm.ethernet.CreateRqIn;
import org.hcaemu.prm.ethernet.CreateRqOut;
import org.hcaemu.prm.ethernet.CreateRqtIn;
import org.hcaemu.prm.ethernet.CreateRqtOut;
import org.hcaemu.prm.ethernet.DestroyRqIn;
import org.hcaemu.prm.ethernet.DestroyRqtIn;
import org.hcaemu.prm.ethernet.DestroySqIn;
import org.hcaemu.prm.ethernet.DestroyTirIn;
import org.hcaemu.prm.ethernet.DestroyTisIn;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.ethernet.ModifyRqIn;
import org.hcaemu.prm.ethernet.ModifyRqtIn;
import org.hcaemu.prm.ethernet.ModifyTirIn;
import org.hcaemu.prm.ethernet.ModifyTisIn;
import org.hcaemu.prm.ethernet.QueryRqIn;
import org.hcaemu.prm.ethernet.QueryRqtIn;
import org.hcaemu.prm.ethernet.QuerySqIn;
import org.hcaemu.prm.ethernet.QuerySqOut;
import org.hcaemu.prm.ethernet.QueryTirIn;
import org.hcaemu.prm.ethernet.QueryTisIn;
import org.hcaemu.prm.ethernet.RqChange;
import org.hcaemu.prm.ethernet.RqContext;
import org.hcaemu.prm.ethernet.RqNum;
import org.hcaemu.prm.ethernet.RxHashFunction;
import org.hcaemu.prm.ethernet.SelfLoopback;
import org.hcaemu.prm.ethernet.TirDispatch;
import org.hcaemu.prm.steering.AllocFlowCounterIn;
import org.hcaemu.prm.steering.AllocFlowCounterOut;
import org.hcaemu.prm.steering.CreateFlowTableIn;
import org.hcaemu.prm.steering.DeallocFlowCounterIn;
import org.hcaemu.prm.steering.DeleteFteIn;
import org.hcaemu.prm.steering.DestroyFlowGroupIn;
import org.hcaemu.prm.steering.DestroyFlowTableIn;
import org.hcaemu.prm.steering.FlowAction;
import org.hcaemu.prm.steering.FlowCounterList;
import org.hcaemu.prm.steering.FlowDestinationType;
import org.hcaemu.prm.steering.FlowEntryChange;
import org.hcaemu.prm.steering.FlowMissAction;
import org.hcaemu.prm.steering.FlowTableChange;
import org.hcaemu.prm.steering.ModifyFlowTableIn;
import org.hcaemu.prm.steering.QueryFlowCounterIn;
import org.hcaemu.prm.steering.QueryFlowGroupIn;
import org.hcaemu.prm.steering.QueryFlowTableIn;
import org.hcaemu.prm.steering.QueryFteIn;
import org.hcaemu.prm.steering.SetFteIn;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wqe.WqType;

/** The {@link CommandScripts} of the Ethernet side. */
final class EthernetScripts {
    private EthernetScripts() {}

    static int rq(Rig rig, Consumer<RqContext> change) {
        CreateRqIn in = new CreateRqIn().allocate();
        in.ctx()
                .cqn(cq(rig).number)
                .wq()
                .wqType(WqType.CYCLIC)
                .pd(rig.pd)
                .logWqSz(4)
                .logWqStride(6);
        change.accept(in.ctx());
        return rig.firmware
                .run(in, Flyweights.qwords(1L << 32), new CreateRqOut())
                .rqn();
    }

    static void queues(Rig rig) {
        start(rig);
        RigEthernet ethernet = new RigEthernet(rig);
        int sqn = ethernet.sq(cq(rig)).number;
        int tisn = rig.firmware
                .run(new QuerySqIn().allocate().sqn(sqn), new QuerySqOut())
                .sqContext()
                .tisNum0();
        ModifyTisIn tis = new ModifyTisIn().allocate().tisn(tisn);
        tis.bitmask().prio(true);
        tis.ctx().prio(2);
        run(
                rig,
                new DestroySqIn().allocate().sqn(sqn),
                tis,
                new QueryTisIn().allocate().tisn(tisn),
                new DestroyTisIn().allocate().tisn(tisn));

        int rqn = rq(rig, context -> context.wq().wqType(WqType.CYCLIC_STRIDING_RQ));
        ModifyRqIn ready = new ModifyRqIn()
                .allocate()
                .rqn(rqn)
                .modifyBitmask(RqChange.VSD | RqChange.SCATTER_FCS | RqChange.RQ_COUNTER_SET_ID);
        ready.ctx().state(EthernetQueueState.RDY).vsd(true).scatterFcs(true).counterSetId(rig.counters.number);
        run(
                rig,
                ready,
                new QueryRqIn().allocate().rqn(rqn),
                new DestroyRqIn().allocate().rqn(rqn));
        spreading(rig, ethernet);
        ethernet.inlet();
    }

    private static void spreading(Rig rig, RigEthernet ethernet) {
        byte[] first = Flyweights.bytes(
                new RqNum().allocate().rqNum(quietly(rig, ethernet::inlet).number()));
        byte[] second = Flyweights.bytes(
                new RqNum().allocate().rqNum(quietly(rig, ethernet::inlet).number()));
        CreateRqtIn create = new CreateRqtIn().allocate();
        create.rqtContext().rqtMaxSize(2).rqtActualSize(1);
        int table = rig.firmware.run(create, first, new CreateRqtOut()).rqtn();
        int other = rig.firmware.run(create, first, new CreateRqtOut()).rqtn();
        ModifyRqtIn change = new ModifyRqtIn().allocate().rqtn(table);
        change.bitmask().rqnList(true);
        change.ctx().rqtActualSize(1);
        rig.firmware.run(change, second, OUTPUT_BYTES);

        int tirn =
                ethernet.tir(context -> context.dispType(TirDispatch.INDIRECT).indirectTable(table));
        ModifyTirIn tir = new ModifyTirIn().allocate().tirn(tirn);
        tir.bitmask().hash(true).selfLbEn(true).indirectTable(true);
        tir.ctx().indirectTable(other).selfLbBlock(SelfLoopback.UNICAST).rxHashFn(RxHashFunction.TOEPLITZ);
        run(
                rig,
                tir,
                new QueryTirIn().allocate().tirn(tirn),
                new DestroyTirIn().allocate().tirn(tirn));
        run(
                rig,
                new QueryRqtIn().allocate().rqtn(table),
                new DestroyRqtIn().allocate().rqtn(table));
    }

    static void steering(Rig rig) {
        start(rig);
        RigEthernet ethernet = new RigEthernet(rig);
        int later = ethernet.table(2);
        int table = ethernet.table(0);
        CreateFlowTableIn missing = new CreateFlowTableIn().allocate();
        missing.flowTableContext().tableMissAction(FlowMissAction.FWD).tableMissId(later);
        ModifyFlowTableIn miss =
                new ModifyFlowTableIn().allocate().tableId(table).modifyFieldSelect(FlowTableChange.MISS_TABLE_ID);
        miss.flowTableContext().copy(missing.flowTableContext());
        run(rig, missing, miss, new QueryFlowTableIn().allocate().tableId(table));

        int group = ethernet.group(table, 0, 3, mask -> mask.ethertype(0xffff));
        ethernet.entry(table, group, 0, null, context -> {});
        int counter = rig.firmware
                .run(new AllocFlowCounterIn().allocate(), new AllocFlowCounterOut())
                .flowCounterId();
        SetFteIn change = new SetFteIn()
                .allocate()
                .opMod(1)
                .tableId(table)
                .modifyEnableMask((2 << FlowEntryChange.FLOW_COUNTERS) - 1);
        change.flowContext()
                .action(FlowAction.FWD_DEST | FlowAction.COUNT)
                .flowTag(2)
                .destinationListSize(1)
                .flowCounterListSize(1);
        byte[] list = Flyweights.join(
                Flyweights.bytes(RigEthernet.destination(FlowDestinationType.FLOW_TABLE, later)),
                Flyweights.bytes(new FlowCounterList().allocate().flowCounterId(counter)));
        rig.firmware.run(change, list, OUTPUT_BYTES);
        byte[] frame = new byte[60];
        Flyweights.over(frame, new EthernetHeader()).dmac(rig.port.mac);
        rig.device.frameIn(frame);
        run(
                rig,
                new QueryFlowCounterIn().allocate().flowCounterId(counter).numOfCounters(1),
                new QueryFteIn().allocate().tableId(table),
                new DeleteFteIn().allocate().tableId(table));
        run(
                rig,
                new QueryFlowGroupIn().allocate().tableId(table).groupId(group),
                new DestroyFlowGroupIn().allocate().tableId(table).groupId(group));
        run(
                rig,
                new DestroyFlowTableIn().allocate().tableId(table),
                new DeallocFlowCounterIn().allocate().flowCounterId(counter));
    }
}
