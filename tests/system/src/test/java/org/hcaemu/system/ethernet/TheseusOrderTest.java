package org.hcaemu.system.ethernet;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.host.driver.InterruptLines;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.RawReceiveOptions;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.AllocPdIn;
import org.hcaemu.prm.command.AllocPdOut;
import org.hcaemu.prm.command.AllocTransportDomainIn;
import org.hcaemu.prm.command.AllocTransportDomainOut;
import org.hcaemu.prm.command.AllocUarIn;
import org.hcaemu.prm.command.AllocUarOut;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.EnableHcaIn;
import org.hcaemu.prm.command.EnableHcaOut;
import org.hcaemu.prm.command.InitHcaIn;
import org.hcaemu.prm.command.InitHcaOut;
import org.hcaemu.prm.command.ManagePagesIn;
import org.hcaemu.prm.command.ModifyNicVportContextIn;
import org.hcaemu.prm.command.PageStage;
import org.hcaemu.prm.command.PageTransfer;
import org.hcaemu.prm.command.QueryHcaCapIn;
import org.hcaemu.prm.command.QueryHcaCapOut;
import org.hcaemu.prm.command.QueryIssiIn;
import org.hcaemu.prm.command.QueryIssiOut;
import org.hcaemu.prm.command.QueryNicVportContextIn;
import org.hcaemu.prm.command.QueryNicVportContextOut;
import org.hcaemu.prm.command.QueryPagesIn;
import org.hcaemu.prm.command.QueryPagesOut;
import org.hcaemu.prm.command.QueryVportStateIn;
import org.hcaemu.prm.command.QueryVportStateOut;
import org.hcaemu.prm.command.SetIssiIn;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CreateCqIn;
import org.hcaemu.prm.cq.CreateCqOut;
import org.hcaemu.prm.eq.CreateEqIn;
import org.hcaemu.prm.eq.CreateEqOut;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.ethernet.CreateRqIn;
import org.hcaemu.prm.ethernet.CreateRqOut;
import org.hcaemu.prm.ethernet.CreateSqIn;
import org.hcaemu.prm.ethernet.CreateSqOut;
import org.hcaemu.prm.ethernet.CreateTirIn;
import org.hcaemu.prm.ethernet.CreateTirOut;
import org.hcaemu.prm.ethernet.CreateTisIn;
import org.hcaemu.prm.ethernet.CreateTisOut;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.ethernet.ModifyRqIn;
import org.hcaemu.prm.ethernet.ModifyRqOut;
import org.hcaemu.prm.ethernet.ModifySqIn;
import org.hcaemu.prm.ethernet.ModifySqOut;
import org.hcaemu.prm.mkey.QuerySpecialContextsIn;
import org.hcaemu.prm.mkey.QuerySpecialContextsOut;
import org.hcaemu.prm.register.AccessRegisterIn;
import org.hcaemu.prm.register.AccessRegisterOut;
import org.hcaemu.prm.register.Pmtu;
import org.hcaemu.prm.register.RegisterAccess;
import org.hcaemu.prm.register.RegisterId;
import org.hcaemu.prm.steering.CreateFlowGroupIn;
import org.hcaemu.prm.steering.CreateFlowGroupOut;
import org.hcaemu.prm.steering.CreateFlowTableIn;
import org.hcaemu.prm.steering.CreateFlowTableOut;
import org.hcaemu.prm.steering.FlowAction;
import org.hcaemu.prm.steering.FlowDestination;
import org.hcaemu.prm.steering.FlowDestinationType;
import org.hcaemu.prm.steering.SetFlowTableRootIn;
import org.hcaemu.prm.steering.SetFteIn;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.EthernetSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.prm.wqe.WorkQueue;
import org.hcaemu.prm.wqe.WqType;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.misuse.MisuseChecker;
import org.junit.jupiter.api.Test;

/**
 * Drives the adapter as the mlx5 driver of the Theseus OS does: in its order, with its short inputs and outputs, and
 * with no SET_HCA_CAP. Only the mailboxes and the page allocator are the bundled driver's.
 */
class TheseusOrderTest {
    private static final int DESCRIPTORS = 256;
    private static final int MTU = 9000;
    private static final int INLINE_HEADER = 16;

    private final Testbed testbed = new Testbed();
    private final MisuseChecker checker = testbed.checkMisuse();
    private final Host host = testbed.addHost("theseus");
    private final Nic peer = Nic.open(testbed.addHost("peer").device());
    private final AddressSpace space = new AddressSpace(host.bus().memory(), 48);
    private final CommandChannel commands = new CommandChannel(host.bus(), space, new InterruptLines(host.bus()));

    private final HostBuffer sendCq = contiguous(Cqe.SIZE);
    private final HostBuffer receiveCq = contiguous(DESCRIPTORS * Cqe.SIZE);
    private final HostBuffer sendRing = contiguous(DESCRIPTORS * 64);
    private final HostBuffer receiveRing = contiguous(DESCRIPTORS * DataSegment.SIZE);
    private final HostBuffer record = contiguous(QpDoorbellRecord.SIZE);
    private final HostBuffer packets = contiguous(2 * MTU);
    private final QpDoorbellRecord counters = new QpDoorbellRecord().allocate();
    private long mac;
    private int uar;
    private int lkey;
    private int sqn;

    @Test
    void itSendsThroughACollapsedCqAndReceives() {
        startFunction();
        setUpPort();
        createQueues();
        peer.port().mtu(MTU);
        RawReceiveQueue far = peer.createReceiveQueue(new RawReceiveOptions().buffers(4, MTU));
        peer.receive(peer.createTir(far), Nic.Filter.NORMAL);

        for (int i = 0; i < 2 * DESCRIPTORS + 3; i++) {
            byte[] frame = NicRig.udp()
                    .fromMac(mac)
                    .toMac(peer.mac())
                    .payload(NicRig.pattern(i, 20 + 17 * i))
                    .bytes();
            send(i, frame);

            assertThat(far.receive()).isEqualTo(frame);
            assertThat(entry(sendCq, 0))
                    .extracting(Cqe::opcode, Cqe::wqeCounter)
                    .containsExactly(CqeOpcode.REQ, i);
        }

        byte[] answer = NicRig.udp().toMac(mac).payload(NicRig.pattern(0, 8000)).bytes();
        DataSegment buffer =
                new DataSegment().allocate().byteCount(MTU).lkey(lkey).addr(packets.deviceAddress(MTU));
        receiveRing.put(0, buffer.buffer().byteArray());
        record.put(0, counters.receiveCounter(1).buffer().byteArray());
        peer.createSendQueue().send(answer);

        assertThat(entry(receiveCq, 0))
                .extracting(Cqe::opcode, Cqe::owner, Cqe::byteCnt)
                .containsExactly(CqeOpcode.RESP_SEND, 0, (long) answer.length);
        assertThat(packets.get(MTU, answer.length)).isEqualTo(answer);
        checker.reportPending();
        assertThat(checker.findings()).isEmpty();
    }

    private void startFunction() {
        run(new EnableHcaIn().allocate().opcode(EnableHcaIn.OPCODE), 16, new EnableHcaOut(), 12);
        run(new QueryIssiIn().allocate().opcode(QueryIssiIn.OPCODE), 8, new QueryIssiOut(), 0x70);
        commands.execute(new SetIssiIn().allocate().opcode(SetIssiIn.OPCODE).currentIssi(1));
        givePages(PageStage.BOOT_PAGES);
        for (int opMod : new int[] {1, 0}) {
            run(
                    new QueryHcaCapIn().allocate().opcode(QueryHcaCapIn.OPCODE).opMod(opMod),
                    16,
                    new QueryHcaCapOut(),
                    0x110);
        }
        givePages(PageStage.INIT_PAGES);
        run(new InitHcaIn().allocate().opcode(InitHcaIn.OPCODE), 16, new InitHcaOut(), 16);
        givePages(PageStage.REGULAR_PAGES);
    }

    private void givePages(int stage) {
        QueryPagesIn query =
                new QueryPagesIn().allocate().opcode(QueryPagesIn.OPCODE).opMod(stage);
        int wanted = commands.execute(query, new QueryPagesOut()).numPages();
        if (wanted > 0) {
            commands.execute(PageLists.withPages(new ManagePagesIn(), space.allocate(wanted * 4096L))
                    .opcode(ManagePagesIn.OPCODE)
                    .opMod(PageTransfer.ALLOCATION_SUCCESS)
                    .inputNumEntries(wanted));
        }
    }

    private void setUpPort() {
        QueryNicVportContextIn query = new QueryNicVportContextIn().allocate().opcode(QueryNicVportContextIn.OPCODE);
        mac = commands.execute(query, new QueryNicVportContextOut())
                .nicVportContext()
                .permanentAddress();
        assertLinkIsUp();

        AccessRegisterIn access = CommandChannel.withTail(new AccessRegisterIn(), Pmtu.SIZE);
        access.opcode(AccessRegisterIn.OPCODE).registerId(RegisterId.PMTU);
        Pmtu pmtu = new Pmtu().wrap(access.buffer(), AccessRegisterIn.SIZE).localPort(1);
        AccessRegisterOut limits = run(access.opMod(RegisterAccess.READ), 20, new AccessRegisterOut(), 24);
        assertThat(new Pmtu().wrap(limits.buffer(), AccessRegisterOut.SIZE).maxMtu())
                .isGreaterThan(MTU);
        pmtu.adminMtu(MTU);
        run(access.opMod(RegisterAccess.WRITE), 32, new AccessRegisterOut(), 16);

        ModifyNicVportContextIn modify =
                new ModifyNicVportContextIn().allocate().opcode(ModifyNicVportContextIn.OPCODE);
        modify.fieldSelect().mtu(true);
        modify.nicVportContext().mtu(MTU);
        commands.execute(modify);
    }

    private void assertLinkIsUp() {
        QueryVportStateIn in = new QueryVportStateIn().allocate().opcode(QueryVportStateIn.OPCODE);
        assertThat(commands.execute(in, new QueryVportStateOut()).state()).isEqualTo(1);
    }

    private void createQueues() {
        uar = commands.execute(new AllocUarIn().allocate().opcode(AllocUarIn.OPCODE), new AllocUarOut())
                .uar();
        CreateEqIn eq = withPage(new CreateEqIn(), contiguous(64 * Eqe.SIZE)).opcode(CreateEqIn.OPCODE);
        eq.eqContextEntry().logEqSize(6).uarPage(uar);
        int eqn = commands.execute(eq, new CreateEqOut()).eqNumber();
        int pd = commands.execute(new AllocPdIn().allocate().opcode(AllocPdIn.OPCODE), new AllocPdOut())
                .pd();
        AllocTransportDomainIn allocate =
                new AllocTransportDomainIn().allocate().opcode(AllocTransportDomainIn.OPCODE);
        int domain = commands.execute(allocate, new AllocTransportDomainOut()).transportDomain();
        QuerySpecialContextsIn special = new QuerySpecialContextsIn().allocate().opcode(QuerySpecialContextsIn.OPCODE);
        lkey = run(special, 16, new QuerySpecialContextsOut(), 16).resdLkey();
        int sendCqn = createCq(sendCq, 0, eqn);
        int receiveCqn = createCq(receiveCq, 8, eqn);
        CreateTisIn tis = new CreateTisIn().allocate().opcode(CreateTisIn.OPCODE);
        tis.ctx().transportDomain(domain);
        int tisn = commands.execute(tis, new CreateTisOut()).tisn();

        CreateSqIn sq = withPage(new CreateSqIn(), sendRing).opcode(CreateSqIn.OPCODE);
        sq.ctx().rlky(true).fre(true).flushInErrorEn(true).minWqeInlineMode(InlineMode.L2);
        describe(sq.ctx().cqn(sendCqn).tisLstSz(1).tisNum0(tisn).wq(), pd)
                .uarPage(uar)
                .logWqStride(6)
                .logWqPgSz(2);
        sqn = commands.execute(sq, new CreateSqOut()).sqn();
        CreateRqIn rq = withPage(new CreateRqIn(), receiveRing).opcode(CreateRqIn.OPCODE);
        describe(rq.ctx().rlky(true).vsd(true).cqn(receiveCqn).wq(), pd).logWqStride(4);
        int rqn = commands.execute(rq, new CreateRqOut()).rqn();

        ModifySqIn sqReady =
                new ModifySqIn().allocate().opcode(ModifySqIn.OPCODE).sqn(sqn);
        sqReady.ctx().state(EthernetQueueState.RDY);
        run(sqReady, 0x118, new ModifySqOut(), 8);
        ModifyRqIn rqReady =
                new ModifyRqIn().allocate().opcode(ModifyRqIn.OPCODE).rqn(rqn);
        rqReady.ctx().state(EthernetQueueState.RDY);
        run(rqReady, 0x118, new ModifyRqOut(), 16);
        assertLinkIsUp();
        steerAllTo(rqn, domain);
    }

    /** The entries are marked as not completions only after the CQ exists. */
    private int createCq(HostBuffer ring, int logSize, int eqn) {
        CreateCqIn in = withPage(new CreateCqIn(), ring).opcode(CreateCqIn.OPCODE);
        in.cqContext().oi(true).cc(logSize == 0).logCqSize(logSize).logPageSize(Math.max(0, logSize - 6));
        in.cqContext().uarPage(uar).cEqnOrApuElement(eqn).dbrAddr(contiguous(8).deviceAddress(0));
        int cqn = commands.execute(in, new CreateCqOut()).cqn();
        byte[] invalid =
                new Cqe().allocate().opcode(CqeOpcode.INVALID).owner(1).buffer().byteArray();
        IntStream.range(0, 1 << logSize).forEach(i -> ring.put((long) i * Cqe.SIZE, invalid));
        return cqn;
    }

    private WorkQueue describe(WorkQueue wq, int pd) {
        return wq.wqType(WqType.CYCLIC).pd(pd).dbrAddr(record.deviceAddress(0)).logWqSz(8);
    }

    private void steerAllTo(int rqn, int domain) {
        CreateFlowTableIn create = new CreateFlowTableIn().allocate().opcode(CreateFlowTableIn.OPCODE);
        int table = commands.execute(create, new CreateFlowTableOut()).tableId();
        CreateFlowGroupIn wildcard = new CreateFlowGroupIn()
                .allocate()
                .opcode(CreateFlowGroupIn.OPCODE)
                .tableId(table);
        int group = commands.execute(wildcard, new CreateFlowGroupOut()).groupId();
        CreateTirIn tir = new CreateTirIn().allocate().opcode(CreateTirIn.OPCODE);
        tir.ctx().inlineRqn(rqn).transportDomain(domain);
        int tirn = commands.execute(tir, new CreateTirOut()).tirn();
        SetFteIn entry = CommandChannel.withTail(new SetFteIn(), FlowDestination.SIZE)
                .opcode(SetFteIn.OPCODE)
                .tableId(table);
        entry.flowContext()
                .groupId(group)
                .action(FlowAction.FWD_DEST)
                .destinationListSize(1)
                .destination(0)
                .destinationType(FlowDestinationType.TIR)
                .destinationId(tirn);
        commands.execute(entry);
        commands.execute(new SetFlowTableRootIn()
                .allocate()
                .opcode(SetFlowTableRootIn.OPCODE)
                .tableId(table));
    }

    /** The doorbell is a whole BlueFlame buffer, even and odd in turn, of which only eight bytes are the WQE's. */
    private void send(int counter, byte[] frame) {
        UnsafeBuffer wqe = new UnsafeBuffer(new byte[64]);
        new ControlSegment()
                .wrap(wqe, 0)
                .opcode(WqeOpcode.SEND)
                .wqeIndex(counter)
                .qpn(sqn)
                .ds(4)
                .ce(CompletionMode.ALWAYS);
        new EthernetSegment()
                .wrap(wqe, 16)
                .inlineHeaderSize(INLINE_HEADER)
                .inlineHeader(Arrays.copyOf(frame, INLINE_HEADER));
        new DataSegment()
                .wrap(wqe, 48)
                .byteCount(frame.length - INLINE_HEADER)
                .lkey(lkey)
                .addr(packets.deviceAddress(INLINE_HEADER));
        packets.put(0, frame);
        sendRing.put(counter % DESCRIPTORS * 64L, wqe.byteArray());
        record.put(0, counters.sendCounter(counter + 1).buffer().byteArray());
        UnsafeBuffer doorbell = new UnsafeBuffer(new byte[256]);
        doorbell.putBytes(0, wqe, 0, 8);
        host.bus().bar().write(uar * 4096L + 0x800 + counter % 2 * 0x100, doorbell, 0, 256);
    }

    private HostBuffer contiguous(int length) {
        return space.allocateHuge(length);
    }

    private static <T extends Flyweight<T>> T withPage(T in, HostBuffer ring) {
        CommandChannel.withTail(in, Long.BYTES)
                .mutableBuffer()
                .putLong(in.size(), ring.deviceAddress(0), ByteOrder.BIG_ENDIAN);
        return in;
    }

    private static Cqe entry(HostBuffer ring, int index) {
        return new Cqe().wrap(new UnsafeBuffer(ring.get((long) index * Cqe.SIZE, Cqe.SIZE)), 0);
    }

    /** Runs a command with the lengths that Theseus gives it, which are not always the structures'. */
    private <T extends Flyweight<T>> T run(Flyweight<?> in, int inLength, T out, int outLength) {
        UnsafeBuffer output = new UnsafeBuffer(new byte[outLength]);
        commands.executeRaw(new UnsafeBuffer(Arrays.copyOf(in.buffer().byteArray(), inLength)), output);
        assertThat(new CommandOut().wrap(output, 0).status()).as("%s", in).isZero();
        return out.wrap(output, 0);
    }
}
