package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.DcTarget;
import org.hcaemu.host.verbs.DcTargetOptions;
import org.hcaemu.host.verbs.DeviceBuffer;
import org.hcaemu.host.verbs.IndirectRegion;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QpEndpoint;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.Region;
import org.hcaemu.host.verbs.ReservedQpRange;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.mkey.DeallocMemicIn;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.HostOptions;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.misuse.Finding;
import org.hcaemu.trace.misuse.MisuseChecker;
import org.hcaemu.trace.misuse.Rule;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Device memory, copies, reserved numbers and pacing, through the Java API. */
class ExtrasTest {
    private final Testbed testbed = new Testbed();
    private final MisuseChecker checker = testbed.checkMisuse();
    private final Host host = testbed.addHost("a");
    private final RdmaDevice device = host.device();
    private final ProtectionDomain pd = device.allocatePd();
    private final CompletionQueue cq = device.createCq(16);

    @AfterEach
    void close() {
        testbed.close();
    }

    private QueuePair looped(QpOptions options) {
        QueuePair qp = pd.createQp(options);
        qp.connect(qp);
        return qp;
    }

    private static byte[] random(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    @Test
    void aDrainWaitsForACopyThatHasBegun() {
        QueuePair qp = looped(new QpOptions(QpType.RC, cq).memcpy(true));
        byte[] bytes = random(1 << 20);
        MemoryRegion from = pd.allocateRegion(bytes.length);
        MemoryRegion to = pd.allocateRegion(bytes.length);
        from.buffer().put(0, bytes);
        qp.memcpy(from, 0, to, 0, bytes.length).post();
        qp.drain();
        device.awaitAsyncEvent();
        assertThat(cq.poll().succeeded()).isTrue();
        assertThat(to.buffer().get(0, bytes.length)).isEqualTo(bytes);
    }

    @Test
    void aCopyThatAFaultFailsCopiesNothing() {
        QueuePair qp = looped(new QpOptions(QpType.RC, cq).memcpy(true));
        MemoryRegion region = pd.allocateRegion(64);
        region.buffer().putLong(0, 42);
        host.adapter().faults().failWqe(qp.number(), 1, CqeSyndrome.LOCAL_PROT_ERR);
        qp.memcpy(region, 0, region, 8, 8).post();
        assertThat(cq.await().status()).isEqualTo(CompletionStatus.LOCAL_PROT_ERR);
        assertThat(region.buffer().getLong(8)).isZero();
    }

    @Test
    void aCopyInAFailedStreamCopiesNothing() {
        DcTarget target = pd.createDcTarget(new DcTargetOptions(pd.createSrq(4, 1), cq, 1));
        QueuePair qp = pd.createQp(new QpOptions(QpType.DCI, cq).streams(4, 4).memcpy(true));
        qp.activate();
        MemoryRegion region = pd.allocateRegion(64);
        region.buffer().putLong(0, 42);
        qp.write(0, 0x999).to(device.createAddressHandle(target.endpoint())).from(region, 0, 8).stream(1)
                .post();
        assertThat(cq.await().status()).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERR);
        qp.memcpy(region, 0, region, 8, 8).stream(1).post();
        assertThat(cq.await().status()).isEqualTo(CompletionStatus.WR_FLUSH_ERR);
        assertThat(region.buffer().getLong(8)).isZero();
    }

    @Test
    void deviceMemoryTakesAnyRangeAndLeavesItsNeighbours() {
        DeviceBuffer buffer = device.allocateDeviceMemory(13);
        byte[] model = buffer.get(0, 13);
        for (int offset = 0; offset <= 13; offset++) {
            for (int count = 0; offset + count <= 13; count++) {
                byte[] bytes = Arrays.copyOfRange(random(20 + offset), count, 2 * count);
                buffer.put(offset, bytes);
                System.arraycopy(bytes, 0, model, offset, count);
                assertThat(buffer.get(0, 13)).isEqualTo(model);
                assertThat(buffer.get(offset, count)).isEqualTo(bytes);
            }
        }
    }

    @Test
    void newDeviceMemoryShowsNeitherZerosNorItsLastOwnersBytes() {
        long place;
        try (DeviceBuffer first = device.allocateDeviceMemory(64)) {
            first.put(0, new byte[] {1, 2, 3, 4});
            first.increment(0, 1);
            place = first.barOffset();
        }
        DeviceBuffer second = device.allocateDeviceMemory(64);
        assertThat(second.barOffset()).isEqualTo(place);
        assertThat(second.get(0, 64)).containsOnly(0xa5);
    }

    @Test
    void theAdapterKeepsDeviceMemoryThatAKeyUses() {
        DeviceBuffer buffer = device.allocateDeviceMemory(64);
        pd.register(buffer, Access.ALL);
        DeallocMemicIn in = new DeallocMemicIn()
                .allocate()
                .opcode(DeallocMemicIn.OPCODE)
                .memicStartAddr(buffer.barOffset())
                .memicSize(64);
        assertThatThrownBy(() -> device.driver().commands().execute(in)).hasMessageContaining("BAD_RES_STATE_ERR");
    }

    @Test
    void aMessageInACqeReachesDeviceMemoryBehindAnIndirectKey() {
        DeviceBuffer buffer = device.allocateDeviceMemory(128);
        Region inner = pd.register(buffer, 64, 64, Access.ALL);
        Region outer = pd.createIndirectRegion(List.of(new IndirectRegion.Part(inner, 3, 50)), Access.ALL);
        for (int length : new int[] {5, 50}) {
            QueuePair qp = looped(new QpOptions(QpType.RC, cq).scatterToCqe(true));
            qp.receive().into(outer, 0, 50).post();
            qp.send().inline(random(length)).post();
            cq.await().check();
            cq.await().check();
            assertThat(buffer.get(67, length)).isEqualTo(random(length));
        }
    }

    @Test
    void theLongestCopyEndsBeforeTheNextWqeStartsAndWorksAfterAReset() {
        int length = 2 << 20;
        MemoryRegion from = pd.allocateRegion(length);
        MemoryRegion to = pd.allocateRegion(length + 8L);
        from.buffer().put(0, random(length));
        QueuePair qp = looped(new QpOptions(QpType.RC, cq).memcpy(true));
        qp.toReset();
        qp.connect(qp);
        qp.memcpy(from, 0, to, 0, length).enqueue();
        qp.write(to.remote(), length).from(to, length - 8L, 8).post();
        assertThat(cq.await().check().kind()).isEqualTo(WorkCompletion.Kind.MEMCPY);
        cq.await().check();
        assertThat(to.buffer().get(0, length)).isEqualTo(random(length));
        assertThat(to.buffer().get(length, 8)).isEqualTo(from.buffer().get(length - 8L, 8));
    }

    @Test
    void aQpThatOnlyCopiesNeedsNoPeer() {

        MemoryRegion memory = pd.allocateRegion(16);
        QueuePair qp = pd.createQp(new QpOptions(QpType.RC, cq).memcpy(true));
        QpEndpoint own = qp.endpoint();
        qp.connect(new QpEndpoint(0, 0, own.gid(), own.mac(), 0), new ConnectionOptions());
        qp.memcpy(memory, 0, memory, 8, 8).post();
        cq.await().check();
        assertThat(checker.findings()).isEmpty();
        qp.send().post();
        cq.await();
        assertThat(checker.findings()).extracting(Finding::rule).containsExactly(Rule.PEER_MISMATCH);
    }

    @Test
    void aCopyThatWouldPassItsKeysEndWritesNothing() {
        MemoryRegion from = pd.allocateRegion(100_000);
        MemoryRegion to = pd.allocateRegion(99_999);
        from.buffer().put(0, random(100_000));
        looped(new QpOptions(QpType.RC, cq).memcpy(true))
                .memcpy(from, 0, to, 0, 100_000)
                .post();
        assertThat(cq.await().status()).isEqualTo(CompletionStatus.LOCAL_PROT_ERR);
        assertThat(to.buffer().get(0, 99_999)).containsOnly(0);
    }

    @Test
    void noQueueGetsAReservedNumberWhenNumbersWrap() {
        RdmaDevice awkward = testbed.addHost(
                        "b", new HostOptions().adapter(config -> config.withAwkward(Set.of(AwkwardMode.NEAR_WRAP))))
                .device();
        ReservedQpRange range = awkward.reserveQpNumbers(65);
        assertThat(range.count()).isEqualTo(128);
        assertThat(range.first() + range.count()).isLessThan(1 << 24);
        assertThat(awkward.allocatePd().createQp(awkward.createCq(1)).number()).isEqualTo(range.first() + 128);
    }

    @Test
    void aUdpPortBelowTheAdvertisedRangeIsRefused() {
        QueuePair qp = looped(new QpOptions(QpType.RC, cq));
        assertThatThrownBy(() -> qp.changeUdpSourcePort(0xbfff)).hasMessageContaining("BAD_PARAM_ERR");
    }

    /** The times at which frames of 1,000 bytes with their FCS leave, in whole milliseconds from the first. */
    private List<Long> departures(RawSendQueue sq, boolean oneWqe) {
        List<Long> times = new ArrayList<>();
        testbed.trace().subscribe(Set.of(Topic.PACKET), (time, source, event) -> {
            if (event instanceof FrameSent) {
                times.add(time);
            }
        });
        List<byte[]> frames = Collections.nCopies(6, random(996));
        if (oneWqe) {
            sq.frames(frames).post();
        } else {
            frames.forEach(frame -> sq.frame(frame).post());
        }
        for (int i = oneWqe ? 1 : frames.size(); i > 0; i--) {
            sq.await().check();
        }
        return times.stream()
                .map(time -> Math.round((time - times.get(0)) / 1e6))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBurstLeavesAtOnceAndTheRestAtTheRate(boolean oneWqe) {
        RawSendQueue sq = Nic.open(device).createSendQueue();
        sq.pace(8000, 3000);
        sq.restart();
        assertThat(departures(sq, oneWqe)).containsExactly(0L, 0L, 0L, 1L, 2L, 3L);
    }

    @Test
    void aSlowQueueHoldsUpNoOtherAndFlushesAtOnce() {
        Nic nic = Nic.open(device);
        RawSendQueue slow = nic.createSendQueue();
        slow.pace(1);
        slow.send(random(1500));
        slow.frame(random(1500)).post();
        assertThat(departures(nic.createSendQueue(), false)).containsOnly(0L).hasSize(6);
        slow.stop();
        assertThatThrownBy(() -> slow.await().check()).hasMessageContaining("FLUSH");
    }
}
