package org.hcaemu.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.CommandException;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.host.verbs.FastRegion;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.SharedReceiveQueue;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.host.verbs.XrcDomain;
import org.hcaemu.prm.command.AllocUarIn;
import org.hcaemu.prm.command.AllocUarOut;
import org.hcaemu.prm.command.CreateUctxIn;
import org.hcaemu.prm.command.CreateUctxOut;
import org.hcaemu.prm.command.DeallocUarIn;
import org.hcaemu.prm.command.QueryHcaCapIn;
import org.hcaemu.prm.command.QueryHcaCapOut;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreateMkeyOut;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.mkey.RepeatBlock;
import org.hcaemu.prm.mkey.RepeatEntry;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.MkeyMaskBit;
import org.hcaemu.prm.wqe.UmrCheck;
import org.hcaemu.prm.wqe.UmrControlSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.testbed.Machine;
import org.junit.jupiter.api.Test;

/** What Linux does and the bundled driver does not, kept as tests that need no guest. */
class LinuxHabitsTest {
    private final Iommu iommu = new Iommu();
    private final Machine machine = iommu.machine();
    private final RdmaDevice device = RdmaDevice.open(machine);
    private final ProtectionDomain pd = device.allocatePd();
    private final CompletionQueue cq = device.createCq(16);

    /** This is {@code ibv_reg_mr}: a QP with no PD fills a cached key from a list under a third PD's key. */
    @Test
    void theUmrQpHasNoPdAndMovesAKeyToAnother() {
        QueuePair umrQp = pd.createQp(new QpOptions(QpType.RC, cq)
                .edit(context -> context.st(ServiceType.REG_UMR).pd(0)));
        umrQp.connect(umrQp);
        FastRegion cached = device.allocatePd().createFastRegion(8);
        HostBuffer page = device.allocate(4096).putString(0, "registered");
        MemoryRegion list = device.allocatePd().allocateRegion(64);
        long mtt = page.deviceAddress(0) | Mtt.rdEnWord(true) | Mtt.wrEnWord(true);
        list.buffer().putLong(0, Long.reverseBytes(mtt));

        UnsafeBuffer wqe = new UnsafeBuffer(new byte[144]);
        new ControlSegment()
                .wrap(wqe, 0)
                .opcode(WqeOpcode.UMR)
                .qpn(umrQp.number())
                .ds(9)
                .ce(CompletionMode.ALWAYS)
                .umrMkey(cached.lkey());
        new UmrControlSegment()
                .wrap(wqe, 16)
                .checkFree(UmrCheck.MUST_BE_FREE)
                .xltOctowords(4)
                .mkeyMask(MkeyMaskBit.FREE
                        | MkeyMaskBit.PD
                        | MkeyMaskBit.LEN
                        | MkeyMaskBit.START_ADDR
                        | MkeyMaskBit.PAGE_SIZE
                        | MkeyMaskBit.LR);
        new MkeyContext()
                .wrap(wqe, 64)
                .pd(pd.number())
                .startAddr(0x5000)
                .len(4096)
                .logPageSize(12)
                .lr(true);
        new DataSegment().wrap(wqe, 128).byteCount(64).lkey(list.lkey()).addr(list.address());
        umrQp.sendRing().write(wqe, 0, wqe.capacity(), 0);
        umrQp.ringDoorbell();
        cq.await().check();

        QueuePair qp = pd.createQp(cq);
        qp.connect(qp);
        MemoryRegion target = pd.allocateRegion(64, Access.ALL);
        qp.write(target.remote(), 0)
                .piece(0x5000, 10, cached.lkey())
                .signalled()
                .post();
        cq.await().check();
        assertThat(target.buffer().getString(0, 10)).isEqualTo("registered");
    }

    /** This is {@code ibv_close_device} with a CQ still open. The kernel's own pages are still refused. */
    @Test
    void aProcessFreesItsUarBeforeItsCq() {
        CommandChannel commands = device.driver().commands();
        int uid = commands.execute(
                        new CreateUctxIn().allocate().opcode(CreateUctxIn.OPCODE), new CreateUctxOut().allocate())
                .uid();
        int uar = commands.execute(
                        new AllocUarIn().allocate().opcode(AllocUarIn.OPCODE).uid(uid), new AllocUarOut().allocate())
                .uar();
        int before = machine.adapter().liveObjects().get("UAR");
        CompletionQueue open = device.createCq(new CqOptions(4).edit(context -> context.uarPage(uar)));
        DeallocUarIn free =
                new DeallocUarIn().allocate().opcode(DeallocUarIn.OPCODE).uar(uar);

        assertThatThrownBy(() -> commands.execute(free)).isInstanceOf(CommandException.class);
        commands.execute(free.uid(uid));
        open.close();
        assertThat(machine.adapter().liveObjects()).containsEntry("UAR", before - 1);
    }

    /** rdma-core's tests ask for the capabilities of device memory on any card. This is the page of TLS. */
    @Test
    void thePageOfAnAbsentFeatureIsAllZeros() {
        QueryHcaCapIn in =
                new QueryHcaCapIn().allocate().opcode(QueryHcaCapIn.OPCODE).opMod(0x23);
        QueryHcaCapOut out = device.driver().commands().execute(in, new QueryHcaCapOut().allocate());
        assertThat(out.getCapability(new byte[4096])).containsOnly(0);
    }

    /** This is {@code mlx5dv_wr_mr_interleaved}: three rounds of two bytes from one place and one from another. */
    @Test
    void aRepeatedBlockInterleavesItsRanges() {
        MemoryRegion memory = pd.allocateRegion(128, Access.ALL);
        memory.buffer().putString(0, "ab..cd..ef..").putString(32, "123");
        CreateMkeyIn in = CommandChannel.withTail(new CreateMkeyIn(), 48)
                .opcode(CreateMkeyIn.OPCODE)
                .translationsOctwordActualSize(3);
        in.memoryKeyMkeyEntry()
                .accessMode1_0(MkeyAccessMode.KLMS)
                .pd(pd.number())
                .qpn(0xffffff)
                .lr(true)
                .len(9)
                .translationsOctwordSize(4);
        new RepeatBlock()
                .wrap(in.buffer(), 0x110)
                .byteCount(3)
                .repeatedMkey(0x400)
                .repeatCount(3)
                .numEnt(2);
        new RepeatEntry()
                .wrap(in.buffer(), 0x120)
                .stride(4)
                .byteCount(2)
                .memkey(memory.lkey())
                .va(memory.address());
        new RepeatEntry()
                .wrap(in.buffer(), 0x130)
                .stride(1)
                .byteCount(1)
                .memkey(memory.lkey())
                .va(memory.address() + 32);
        int key = device.driver()
                        .commands()
                        .execute(in, new CreateMkeyOut().allocate())
                        .mkeyIndex()
                << 8;

        QueuePair qp = pd.createQp(cq);
        qp.connect(qp);
        qp.write(memory.remote(), 64).piece(1, 8, key).signalled().post();
        cq.await().check();
        assertThat(memory.buffer().getString(64, 8)).isEqualTo("b1cd2ef3");
    }

    /** Linux frees a QP's memory once it is in error, so none may be read after that. */
    @Test
    void aQpThatIsPutInErrorStopsAnsweringARead() {
        QueuePair reader = pd.createQp(cq);
        QueuePair target = pd.createQp(device.createCq(4));
        reader.connect(target);
        MemoryRegion memory = pd.allocateRegion(8 << 20, Access.ALL);
        reader.read(memory.remote(), 0)
                .into(memory, 4 << 20, 4 << 20)
                .signalled()
                .post();
        machine.adapter().doWork();
        target.toError();
        iommu.writes.clear();
        assertThat(cq.await().status()).isEqualTo(CompletionStatus.TRANSPORT_RETRY_EXC_ERR);
        assertThat(iommu.writes).as("the error CQE alone").hasSize(2);
    }

    /** An XRC target has no CQ of its own, and must not go on acknowledging what it can't complete. */
    @Test
    void anOverrunOfAnXrcSrqsCqFailsTheTarget() {
        XrcDomain domain = device.allocateXrcDomain();
        CompletionQueue small = device.createCq(1);
        SharedReceiveQueue srq = pd.createXrcSrq(domain, small, 16, 1);
        QueuePair sender = pd.createQp(new QpOptions(QpType.XRC_SEND, cq));
        QueuePair target = pd.createQp(new QpOptions(QpType.XRC_RECEIVE, small).xrcDomain(domain));
        sender.connect(target);
        for (int i = 0; i < small.size() + 2; i++) {
            srq.receive().post();
            sender.send().toSrq(srq.number()).signalled().post();
        }
        for (int i = 0; i < small.size() + 1; i++) {
            cq.await().check();
        }
        assertThat(cq.await().status()).isEqualTo(CompletionStatus.TRANSPORT_RETRY_EXC_ERR);
        assertThat(target.state()).isEqualTo(QpState.ERR);
    }

    /** This is {@code ib_drain_rq}, which rings no doorbell. */
    @Test
    void aReceivePostedAfterTheErrorIsFlushed() {
        QueuePair qp = pd.createQp(cq);
        qp.connect(qp);
        qp.toError();
        qp.receive().id(7).post();
        WorkCompletion flushed = cq.await();
        assertThat(flushed.id()).isEqualTo(7);
        assertThat(flushed.cqe().buffer().getByte(55)).isEqualTo((byte) 0x05);
    }
}
