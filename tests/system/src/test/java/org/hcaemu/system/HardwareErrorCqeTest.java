package org.hcaemu.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.FastRegion;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.UmrCheck;
import org.hcaemu.prm.wqe.UmrControlSegment;
import org.hcaemu.testbed.Machine;
import org.junit.jupiter.api.Test;

/** Provokes each error whose cause is known, and compares all 64 bytes of its CQE with what real adapters wrote. */
class HardwareErrorCqeTest {
    /** What depends on the run: the queue's numbers, the WQE's place, and so the owner bit and the signature. */
    private static final List<String> RUN_DEPENDENT = List.of("user_index", "qpn", "wqe_counter", "signature", "owner");

    private final Iommu iommu = new Iommu();
    private final Machine machine = iommu.machine();
    private final RdmaDevice device = RdmaDevice.open(machine);
    private final ProtectionDomain pd = device.allocatePd();
    private final CompletionQueue cq = device.createCq(16);
    private final CompletionQueue peerCq = device.createCq(16);
    private final QueuePair qp = pd.createQp(new QpOptions(QpType.RC, cq).scatterToCqe(false));
    private final QueuePair peer = pd.createQp(new QpOptions(QpType.RC, peerCq).scatterToCqe(false));
    private final MemoryRegion region = pd.allocateRegion(16384, Access.ALL);

    @Test
    void readRefusedByThePeer() {
        qp.connect(peer);
        qp.read(region.address(), region.rkey() + 1).into(region, 0, 64).post();
        assertSame(cq, "read-refused");
    }

    @Test
    void writeRefusedByThePeer() {
        qp.connect(peer);
        qp.write(pd.allocateRegion(64, Set.of(Access.LOCAL_WRITE)).remote(), 0)
                .from(region, 0, 64)
                .post();
        assertSame(cq, "write-refused-spdk", "write-refused-nvme", "write-refused-patch", "write-refused-nfs");
    }

    @Test
    void sendFromAFreeKey() {
        qp.connect(peer);
        qp.send().piece(region.address(), 64, pd.createFastRegion(4).lkey()).post();
        assertSame(cq, "free-lkey-spdk", "free-lkey-iser", "free-lkey-iser-2");
    }

    /** The reports do not state the cause; a range outside the key is our reading of them. */
    @Test
    void writeFromOutsideItsKey() {
        qp.connect(peer);
        qp.write(region.remote(), 0)
                .piece(region.address() + region.length() - 8, 64, region.lkey())
                .post();
        assertSame(cq, "outside-key");
    }

    @Test
    void pathMtusDiffer() {
        ConnectionOptions large = new ConnectionOptions().mtu(4096);
        ConnectionOptions small = new ConnectionOptions().mtu(1024);
        qp.connect(peer.endpoint(small), large);
        peer.connect(qp.endpoint(large), small);
        peer.receive().into(region, 0, 8192).post();
        qp.send().from(region, 8192, 8192).post();
        assertSame(cq, "path-mtus-differ");
    }

    @Test
    void noReceiveBuffer() {
        qp.connect(peer, new ConnectionOptions().rnrRetry(0));
        qp.send().from(region, 0, 64).post();
        assertSame(cq, "no-receive-buffer");
    }

    @Test
    void readResponseForAKeyThatWasInvalidatedWithTooWeakAFence() {
        qp.connect(peer);
        FastRegion fast = registered();
        qp.read(region.remote(), 0).into(fast, 0, 64).enqueue();
        qp.invalidate(fast).post();
        assertSame(cq, "weak-fence-commit", "weak-fence-mail");
    }

    @Test
    void receiveIntoAFreeKey() {
        qp.connect(peer);
        peer.receive()
                .piece(region.address(), 64, pd.createFastRegion(4).lkey())
                .post();
        qp.send().from(region, 0, 64).post();
        assertSame(peerCq, "receive-free-key");
    }

    @Test
    void iommuRefusesToReadTheReceiveWqe() {
        qp.connect(peer);
        peer.receive().into(region, 0, 64).post();
        iommu.unmap(peer.receiveRing().ring().address(0));
        qp.send().from(region, 0, 64).enqueue();
        qp.ringDoorbell();
        assertSame(peerCq, "iommu-read");
    }

    @Test
    void iommuRefusesToWriteTheReceiveBuffer() {
        qp.connect(peer);
        peer.receive().into(region, 8192, 64).post();
        iommu.unmap(region.buffer().deviceAddress(8192));
        qp.send().from(region, 0, 64).post();
        assertSame(peerCq, "iommu-write");
    }

    @Test
    void umrUpdatesAKeyThatIsFree() {
        qp.connect(peer);
        UnsafeBuffer wqe = umr(pd.createFastRegion(8).lkey());
        new UmrControlSegment()
                .wrap(wqe, ControlSegment.SIZE)
                .checkFree(UmrCheck.MUST_BE_IN_USE)
                .xltOctowords(4);
        post(wqe);
        assertSame(cq, "umr-refused-nfs", "umr-of-free-key");
    }

    @Test
    void umrWhoseTranslationsAreNotPadded() {
        qp.connect(peer);
        post(umr(pd.createFastRegion(8).lkey()));
        assertSame(cq, "unpadded-umr");
    }

    @Test
    void garbageInPlaceOfAControlSegmentAndTheFlushAfterIt() {
        qp.connect(peer);
        UnsafeBuffer garbage = new UnsafeBuffer(Reported.bytes("garbage-wqe").get(0));
        qp.nop().enqueue();
        qp.nop().enqueue();
        qp.sendRing().ring().write(0, garbage, 0, garbage.capacity());
        qp.sendRing().ring().write(1, garbage, 0, garbage.capacity());
        qp.ringDoorbell();
        assertSame(cq, "garbage");
        assertSame(cq, "garbage-flush");
    }

    @Test
    void theOwnershipByteIsWrittenLastInAWordOfItsOwn() {
        qp.connect(peer);
        iommu.writes.clear();
        qp.nop().signalled().post();
        cq.await().check();
        long entry = cq.completionRing().ring().address(0);
        assertThat(iommu.writes).containsExactly(new Iommu.Write(entry, 56), new Iommu.Write(entry + 56, 8));
    }

    private FastRegion registered() {
        FastRegion fast = pd.createFastRegion(4);
        qp.register(fast, device.allocate(4096), 0, 4096, Access.ALL)
                .signalled()
                .post();
        cq.await().check();
        return fast;
    }

    /** The real UMR WQE whose translation size is 2, for our QP and key. */
    private UnsafeBuffer umr(int key) {
        UnsafeBuffer wqe = new UnsafeBuffer(Reported.bytes("unpadded-umr-wqe").get(0));
        new ControlSegment()
                .wrap(wqe, 0)
                .qpn(qp.number())
                .wqeIndex(qp.sendRing().head())
                .umrMkey(key);
        return wqe;
    }

    private void post(UnsafeBuffer wqe) {
        qp.sendRing().write(wqe, 0, wqe.capacity(), 0);
        qp.ringDoorbell();
    }

    private static void assertSame(CompletionQueue from, String... dumps) {
        int counter = from.completionRing().consumerCounter();
        Cqe cqe = from.await().cqe();
        byte[] ours = new byte[Cqe.SIZE];
        cqe.buffer().getBytes(cqe.offset(), ours);
        int xor = counter;
        for (byte each : ours) {
            xor ^= each & 0xff;
        }
        assertThat(xor).as("the signature, by the rule that the dumps show").isEqualTo(0xff);
        for (String dump : dumps) {
            for (byte[] real : Reported.bytes(dump)) {
                assertThat(withoutRunDependent(ours))
                        .as(Reported.named(dump).report())
                        .isEqualTo(withoutRunDependent(real));
            }
        }
    }

    private static String withoutRunDependent(byte[] cqe) {
        byte[] masked = cqe.clone();
        RUN_DEPENDENT.forEach(name -> ErrorCqe.layout().field(name).set(new UnsafeBuffer(masked), 0, 0));
        return HexFormat.of().formatHex(masked);
    }
}
