package org.hcaemu.system.ethernet;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.ethernet.FlowActions;
import org.hcaemu.host.ethernet.FlowCounter;
import org.hcaemu.host.ethernet.FlowMatch;
import org.hcaemu.host.ethernet.FrameBuilder;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.RawReceiveOptions;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.RawSendOptions;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.host.ethernet.TirOptions;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.FastRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.ModifyNicVportContextIn;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.ethernet.CreateRqIn;
import org.hcaemu.prm.ethernet.CreateRqOut;
import org.hcaemu.prm.ethernet.CreateSqIn;
import org.hcaemu.prm.ethernet.CreateSqOut;
import org.hcaemu.prm.ethernet.CreateTirIn;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.ethernet.MiniCqeFormat;
import org.hcaemu.prm.ethernet.ModifySqIn;
import org.hcaemu.prm.mkey.CreateUmemIn;
import org.hcaemu.prm.mkey.CreateUmemOut;
import org.hcaemu.prm.mkey.DestroyUmemIn;
import org.hcaemu.prm.steering.CreateFlowGroupIn;
import org.hcaemu.prm.steering.CreateFlowGroupOut;
import org.hcaemu.prm.steering.FlowAction;
import org.hcaemu.prm.steering.FlowDestination;
import org.hcaemu.prm.steering.FlowDestinationType;
import org.hcaemu.prm.steering.QueryFlowCounterIn;
import org.hcaemu.prm.steering.QueryFlowCounterOut;
import org.hcaemu.prm.steering.SetFteIn;
import org.hcaemu.prm.steering.TrafficCounter;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.MkeyMaskBit;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.prm.wqe.UmrControlSegment;
import org.hcaemu.prm.wqe.WorkQueue;
import org.hcaemu.prm.wqe.WqType;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.FrameDropped;
import org.junit.jupiter.api.Test;

/** What Linux, DPDK, OpenBSD and Snabb do to the Ethernet side, and the bundled driver does not. */
class EthernetHabitsTest {
    private final NicRig rig = new NicRig();
    private final RdmaDevice device = rig.host.device();
    private final CompletionQueue cq = device.createCq(4);
    private final HostBuffer page = device.allocate(4096);

    @Test
    void theRqAndTheTirForDroppingHaveNoPdAndNoDomain() {
        CreateRqIn in = PageLists.withPages(new CreateRqIn(), page).opcode(CreateRqIn.OPCODE);
        in.ctx().cqn(cq.number()).wq().wqType(WqType.CYCLIC).logWqStride(4);

        CreateTirIn tir = new CreateTirIn().allocate().opcode(CreateTirIn.OPCODE);
        tir.ctx().inlineRqn(rig.run(in, new CreateRqOut()).rqn());

        assertThat(rig.status(tir)).isEqualTo(CommandStatus.OK);
    }

    @Test
    void theRootIsDestroyedWithoutBeingDisconnected() {
        rig.nic.createReceiveTable(66).makeRoot().close();
        rig.arrive(NicRig.frameOf(60));

        assertThat(rig.dropped).containsExactly(FrameDropped.Reason.NO_ROOT_TABLE);
    }

    @Test
    void theDriverNamesItselfUnaskedAndSetsAVportMtuOfZero() {
        CommandIn version = CommandChannel.withTail(new CommandIn(), 72).opcode(CommandOpcode.SET_DRIVER_VERSION);
        ModifyNicVportContextIn modify =
                new ModifyNicVportContextIn().allocate().opcode(ModifyNicVportContextIn.OPCODE);
        modify.fieldSelect().mtu(true).promisc(true);

        assertThat(Stream.of(version, modify).map(rig::status)).containsOnly(CommandStatus.OK);
    }

    @Test
    void aFlowEntryEndsInTheMiddleOfItsDestination() {
        RawReceiveQueue rq = rig.nic.createReceiveQueue();
        int table = rig.nic.createReceiveTable(0).makeRoot().number();
        CreateFlowGroupIn group = new CreateFlowGroupIn()
                .allocate()
                .opcode(CreateFlowGroupIn.OPCODE)
                .tableId(table);
        SetFteIn entry = CommandChannel.withTail(new SetFteIn(), FlowDestination.SIZE)
                .opcode(SetFteIn.OPCODE)
                .tableId(table);
        entry.flowContext()
                .groupId(rig.run(group, new CreateFlowGroupOut()).groupId())
                .action(FlowAction.FWD_DEST)
                .destinationListSize(1)
                .destination(0)
                .destinationType(FlowDestinationType.TIR)
                .destinationId(rig.nic.createTir(rq).number());

        assertThat(IntStream.of(0x340, 0x344).map(length -> statusOfFirst(length, entry.buffer())))
                .containsExactly(CommandStatus.BAD_INP_LEN_ERR, CommandStatus.OK);
        rig.arrive(NicRig.frameOf(60));
        assertThat(rig.frames(rq)).containsExactly(NicRig.frameOf(60));
    }

    private int statusOfFirst(int length, DirectBuffer input) {
        UnsafeBuffer output = new UnsafeBuffer(new byte[16]);
        device.driver().commands().executeRaw(new UnsafeBuffer(input, 0, length), output);
        return new CommandOut().wrap(output, 0).status();
    }

    @Test
    void sixteenInlineBytesOfATaggedFrameDoForModeL2() {
        RawSendQueue sq = rig.nic.createSendQueue(new RawSendOptions().minInlineMode(InlineMode.L2));
        byte[] frame = NicRig.udp().vlan(2).bytes();

        sq.frame(frame).inlineHeader(16).post().await().check();
        sq.frame(frame).inlineHeader(15).post().await();

        assertThat(rig.sent).containsExactly(frame);
    }

    @Test
    void anSqNamesItsSendCounterInPlaceOfItsRecord() {
        HostBuffer record = device.allocate(QpDoorbellRecord.SIZE);
        CreateSqIn create = PageLists.withPages(new CreateSqIn(), page).opcode(CreateSqIn.OPCODE);
        WorkQueue wq = create.ctx().cqn(cq.number()).wq().wqType(WqType.CYCLIC).logWqStride(6);
        wq.pd(device.allocatePd().number())
                .uarPage(device.driver().uar().number())
                .dbrAddr(record.deviceAddress(4));
        int sqn = rig.run(create, new CreateSqOut()).sqn();
        ModifySqIn ready = new ModifySqIn().allocate().opcode(ModifySqIn.OPCODE).sqn(sqn);
        ready.ctx().state(EthernetQueueState.RDY);
        rig.status(ready);

        UnsafeBuffer wqe = new UnsafeBuffer(new byte[64]);
        control(wqe, 0, WqeOpcode.NOP, sqn).ds(1);
        page.put(0, wqe.byteArray());
        record.put(4, new byte[] {0, 0, 0, 1});
        device.driver().uar().ring(wqe.getLong(0, ByteOrder.LITTLE_ENDIAN));

        assertThat(cq.await().cqe().opcode()).isEqualTo(CqeOpcode.REQ);
    }

    @Test
    void flowCountersAreReadInRangesWithHoles() {
        FlowCounter counter = rig.nic.createFlowCounter();
        rig.nic
                .createReceiveTable(0)
                .makeRoot()
                .add(FlowMatch.any(), FlowActions.drop().count(counter));
        rig.arrive(NicRig.frameOf(60));
        QueryFlowCounterIn in = new QueryFlowCounterIn().allocate().opcode(QueryFlowCounterIn.OPCODE);
        in.flowCounterId(counter.number() & ~3).numOfCounters(4).clearField(true);

        QueryFlowCounterOut out =
                rig.run(in, CommandChannel.withTail(new QueryFlowCounterOut(), 4 * TrafficCounter.SIZE));

        assertThat(out.flowStatistics(counter.number() & 3).octets()).isEqualTo(64);
        assertThat(counter.query().packets()).isZero();
    }

    /** The SQ has no TIS, and its ring and doorbell record lie in a UMEM, as under DEVX. */
    @Test
    void aControlSqRunsNopsAndUmrsButSendsNothing() {
        ProtectionDomain pd = device.allocatePd();
        CreateUmemIn umem = PageLists.withPages(new CreateUmemIn(), page).opcode(CreateUmemIn.OPCODE);
        umem.umem().numOfMtt(1).mtt(0).rdEn(true).wrEn(true);
        int umemId = rig.run(umem, new CreateUmemOut()).umemId();
        CreateSqIn create = new CreateSqIn().allocate().opcode(CreateSqIn.OPCODE);
        WorkQueue wq = create.ctx()
                .regUmr(true)
                .cqn(cq.number())
                .wq()
                .wqType(WqType.CYCLIC)
                .pd(pd.number());
        wq.uarPage(device.driver().uar().number()).logWqStride(6).logWqSz(3);
        wq.wqUmemValid(true)
                .wqUmemId(umemId)
                .dbrUmemValid(true)
                .dbrUmemId(umemId)
                .dbrAddr(2048);
        int sqn = rig.run(create, new CreateSqOut()).sqn();
        ModifySqIn ready = new ModifySqIn().allocate().opcode(ModifySqIn.OPCODE).sqn(sqn);
        ready.ctx().state(EthernetQueueState.RDY);
        rig.status(ready);
        FastRegion key = pd.createFastRegion(8);

        UnsafeBuffer wqes = new UnsafeBuffer(new byte[5 * 64]);
        control(wqes, 0, WqeOpcode.NOP, sqn).ds(1);
        control(wqes, 1, WqeOpcode.UMR, sqn).ds(12).umrMkey(key.lkey());
        new UmrControlSegment()
                .wrap(wqes, 64 + 16)
                .inline(true)
                .translationOffsetEn(true)
                .xltOctowords(4)
                .mkeyMask(MkeyMaskBit.FREE);
        control(wqes, 4, WqeOpcode.SEND, sqn).ds(2);
        page.put(0, wqes.byteArray());
        page.put(2048, new QpDoorbellRecord().allocate().sendCounter(5).buffer().byteArray());
        device.driver().uar().ring(wqes.getLong(4 * 64, ByteOrder.LITTLE_ENDIAN));

        assertThat(Stream.generate(() -> cq.await().cqe().opcode()).limit(3))
                .containsExactly(CqeOpcode.REQ, CqeOpcode.REQ, CqeOpcode.REQ_ERR);
        assertThat(key.query().free()).isFalse();
        assertThat(rig.status(new DestroyUmemIn()
                        .allocate()
                        .opcode(DestroyUmemIn.OPCODE)
                        .umemId(umemId)))
                .isEqualTo(CommandStatus.BAD_RES_STATE_ERR);
    }

    private static ControlSegment control(UnsafeBuffer ring, int index, int opcode, int sqn) {
        return new ControlSegment()
                .wrap(ring, index * 64)
                .opcode(opcode)
                .wqeIndex(index)
                .qpn(sqn)
                .ce(CompletionMode.ALWAYS);
    }

    /** RFC 8200: extension headers are outside the pseudo-header, whose destination is the route's last. */
    @Test
    void checksumsSeePastIpv6ExtensionHeaders() {
        byte[] plain = NicRig.ipv6(NicRig.udp()).bytes();
        ByteBuffer routed = ByteBuffer.allocate(plain.length + 32).put(plain, 0, 54);
        routed.put(HexFormat.of().parseHex("2b00010400000000" + "1102040100000000"))
                .put(plain, 38, plain.length - 38);
        routed.putShort(18, (short) (plain.length + 32 - 54)).put(20, (byte) 0).put(53, (byte) 0x99);
        byte[] expected = routed.array().clone();
        RawReceiveQueue rq = rig.receiveAll(new RawReceiveOptions());

        rig.nic
                .createSendQueue()
                .frame(routed.putShort(92, (short) 0).array())
                .checksums(true, true)
                .post()
                .await();
        rig.arrive(expected);

        assertThat(rig.sent).containsExactly(expected);
        assertThat(rq.await().cqe()).extracting(Cqe::l4Ok, Cqe::ipExtOpts).containsExactly(true, true);
    }

    @Test
    void theDeviceAllocatesNothingForAFrame() {
        RawReceiveOptions options = new RawReceiveOptions()
                .striding(64)
                .buffers(8, 8192)
                .stripVlan(true)
                .compress(MiniCqeFormat.CSUM);
        RawReceiveQueue rq = rig.nic.createReceiveQueue(options);
        rig.nic.receive(rig.nic.createTir(TirOptions.rss(List.of(rq)).selfLoopback(true, false)), Nic.Filter.NORMAL);
        RawSendQueue sq = rig.nic.createSendQueue();
        FrameBuilder large = NicRig.tcp().toMac(rig.nic.mac()).vlan(1).payload(new byte[4000]);
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long allocated = 0;
        int steps = 0;
        for (int i = 0; i < 400; i++) {
            sq.frame(large.bytes()).segment(large.headerLength(), 400).post();
            long before = threads.getCurrentThreadAllocatedBytes();
            while (rig.host.adapter().doWork() > 0) {
                steps++;
            }
            allocated += i < 300 ? 0 : threads.getCurrentThreadAllocatedBytes() - before;
            sq.await().check();
            assertThat(rig.frames(rq)).hasSize(10);
        }
        assertThat(steps).isGreaterThanOrEqualTo(400);
        assertThat(allocated).as("bytes for 1000 frames").isLessThan(1000);
    }
}
