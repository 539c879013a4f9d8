package org.hcaemu.exec.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.Memory;
import org.hcaemu.exec.os.Errno;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** DMA to a process, which is a buffer here. */
@EnabledOnOs(OS.LINUX)
class IommuTest {
    private static final long BASE = 0x7f12_3fff_0000L;
    private static final int SIZE = 1 << 20;
    private static final int PACKET = 4096;

    private final UnsafeBuffer process = new UnsafeBuffer(new byte[SIZE]);
    private final List<String> stale = new ArrayList<>();
    private final List<Long> writes = new ArrayList<>();
    private final Iommu iommu =
            new Iommu((mapping, write, address, length) -> stale.add((write ? "write " : "read ") + (address - BASE)));
    private final Memory dma = iommu.viewOf(new HostMemory(), false);
    private final UnsafeBuffer bytes = new UnsafeBuffer(new byte[SIZE]);
    private int reads;
    private int error;

    private final Client client = new Client(1, "test", new AddressSpaceAccess() {
        @Override
        public int thread() {
            return 1;
        }

        @Override
        public long read(long address, long into, int length) {
            reads++;
            new UnsafeBuffer(into, length).putBytes(0, process, (int) (address - BASE), length);
            return error == 0 ? length : -error;
        }

        @Override
        public long write(long address, long from, int length) {
            writes.add(address - BASE);
            process.putBytes((int) (address - BASE), new UnsafeBuffer(from, length), 0, length);
            return error == 0 ? length : -error;
        }
    });
    private final Mapping mapping = iommu.map(client, BASE, SIZE);
    private final long bus = mapping.busAddress();

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void anyMixOfAccessesSeesPlainMemory(long seed) {
        Random random = new Random(seed);
        Mapping alias = iommu.map(client, BASE, SIZE);
        byte[] model = new byte[SIZE];
        int[] next = new int[2];
        for (int i = 0; i < 4000; i++) {
            int write = random.nextInt(2);
            int length = List.of(4, 64, 1024, PACKET, PACKET, PACKET, 1 + random.nextInt(i % 50 == 0 ? 200_000 : 2000))
                    .get(random.nextInt(7));
            int at = random.nextInt(6) == 0 || next[write] > 400_000 ? random.nextInt(60_000) : next[write];
            long address = (write == 1 && i / 100 % 2 == 0 ? alias.busAddress() : bus) + at;
            next[write] = at + length;
            if (write == 1) {
                Arrays.fill(model, at, at + length, (byte) i);
                assertThat(dma.write(address, new UnsafeBuffer(model), at, length))
                        .isTrue();
            } else {
                assertThat(dma.read(address, bytes, 0, length)).isTrue();
                assertThat(Arrays.mismatch(bytes.byteArray(), 0, length, model, at, at + length))
                        .as("step %d", i)
                        .isEqualTo(-1);
            }
        }
        iommu.settle();
        assertThat(Arrays.mismatch(process.byteArray(), model)).isEqualTo(-1);
    }

    @Test
    void aMessageLikeTheLastTakesOneCallEachWayAndItsCompletionComesAfterIt() {
        for (int message = 0; message < 2; message++) {
            reads = 0;
            writes.clear();
            for (int at = 0; at < 16 * PACKET; at += PACKET) {
                dma.read(bus + at, bytes, 0, PACKET);
                dma.write(bus + SIZE / 2 + at, bytes, 0, PACKET);
            }
            dma.publish(bus + SIZE - 64, bytes, 0, 64);
        }
        assertThat(reads).isOne();
        assertThat(writes).containsExactly(SIZE / 2L, SIZE - 64L);
    }

    @Test
    void payloadIsNeverOlderThanTheDoorbellThatAnnouncesIt() {
        for (int at = 0; at < 3 * PACKET; at += PACKET) {
            dma.read(bus + at, bytes, 0, PACKET);
        }
        process.putByte(3 * PACKET, (byte) 7);
        dma.readDword(bus + SIZE - 128);
        dma.read(bus + SIZE - 64, bytes, 0, 64);
        dma.read(bus + 3 * PACKET, bytes, 0, PACKET);
        assertThat(bytes.getByte(0)).isEqualTo((byte) 7);
    }

    @Test
    void anObserverReadsABufferOnceUntilTheAdapterReadsADoorbellRecord() {
        Memory observer = iommu.viewOf(new HostMemory(), true);
        for (int wqe = 0; wqe < 3; wqe++) {
            observer.read(bus, bytes, 0, PACKET);
            dma.publish(bus + SIZE - 64, bytes, 0, 64);
        }
        assertThat(reads).isOne();
        process.putByte(0, (byte) 7);
        dma.readDword(bus + SIZE - 128);
        observer.read(bus, bytes, 0, PACKET);
        assertThat(bytes.getByte(0)).isEqualTo((byte) 7);
    }

    @Test
    void onlyWhatIsMappedCanBeReached() {
        Mapping page = iommu.map(client, BASE + 5000, 10);
        long start = page.pages(12)[0];
        assertThat(dma.read(start, bytes, 0, PACKET)).isTrue();
        assertThat(dma.read(start - 1, bytes, 0, 2)).isFalse();
        assertThat(dma.write(start + PACKET - 1, bytes, 0, 2)).isFalse();
        iommu.unmap(page);
        assertThat(dma.read(start, bytes, 0, 1)).isFalse();
        assertThat(writes).isEmpty();
    }

    @Test
    void memoryThatWasUnmappedIsReportedAndLeftAlone() {
        client.unmapping(BASE + PACKET, 1);
        assertThat(dma.write(bus + 2 * PACKET - 8, bytes, 0, 8)).isTrue();
        assertThat(dma.read(bus + PACKET, bytes, 0, 8)).isFalse();
        assertThat(iommu.viewOf(new HostMemory(), true).read(bus + PACKET, bytes, 0, 8))
                .isFalse();
        assertThat(dma.read(bus + 2 * PACKET, bytes, 0, 8)).isTrue();
        assertThat(writes).isEmpty();
        error = Errno.EFAULT;
        dma.write(bus, bytes, 0, 8);
        assertThat(stale).containsExactly("write 8184", "read 4096", "write 0");
    }

    @Test
    void aDeadProcessIsNeverTouchedAgainAndMakesNoFinding() {
        error = Errno.ESRCH;
        assertThat(dma.read(bus, bytes, 0, 8)).isFalse();
        error = 0;
        assertThat(dma.read(bus, bytes, 0, 8)).isFalse();
        assertThat(dma.write(bus, bytes, 0, 8)).isTrue();
        assertThat(writes).isEmpty();
        assertThat(stale).isEmpty();
    }
}
