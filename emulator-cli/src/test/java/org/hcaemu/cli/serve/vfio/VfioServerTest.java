package org.hcaemu.cli.serve.vfio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.hcaemu.cli.serve.vfio.VfioClient.CONFIG;
import static org.hcaemu.cli.serve.vfio.VfioClient.message;
import static org.hcaemu.cli.serve.vfio.VfioClient.pack;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.PciFunction;
import org.hcaemu.bus.Steppable;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.cli.serve.port.SocketFile;
import org.hcaemu.device.Adapter;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.trace.Trace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class VfioServerTest {
    private static final long HIGH = 0x1_0000_0000L;
    private static final long PAGE = 4096;
    private static final int IDENTITY = 0x1017_15b3;
    private static final int MSIX = 2;

    @TempDir
    Path folder;

    private final List<String> log = new CopyOnWriteArrayList<>();
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private VfioServer server;
    private Thread thread;
    private Path socket;
    private Path ram;
    private Memory dma;
    private Interrupts interrupts;
    private VfioClient client;

    private record TestCard(PciFunction function) implements VfioSlot.Card {
        @Override
        public void clientArrived() {}

        @Override
        public void clientLeft() {}
    }

    /** Lets a test act as the device does, on the device's thread. */
    private final class Errands implements Steppable {
        @Override
        public int doWork() {
            Runnable task = tasks.poll();
            if (task == null) {
                return 0;
            }
            task.run();
            return 1;
        }

        @Override
        public long nextDeadline() {
            return NEVER;
        }
    }

    @BeforeEach
    void start() throws IOException {
        socket = folder.resolve("hca");
        ram = Files.write(folder.resolve("ram"), new byte[4 * (int) PAGE]);
        VirtualClock clock = new VirtualClock();
        server = new VfioServer(1, clock, log::add);
        server.add(new Errands());
        server.listen(socket, (memory, vectors) -> {
            dma = memory;
            interrupts = vectors;
            Adapter adapter = new Adapter(AdapterConfig.defaults(), memory, vectors, clock, new Trace(clock));
            server.add(adapter);
            return new TestCard(adapter);
        });
        thread = new Thread(server::run);
        thread.start();
        client = new VfioClient(socket).negotiate();
    }

    @AfterEach
    void stop() throws InterruptedException {
        client.close();
        assertThat(thread.isAlive()).as("the server survived").isTrue();
        server.stop();
        thread.join();
        server.close();
        assertThat(socket).doesNotExist();
    }

    private <T> T asDevice(Supplier<T> action) {
        CompletableFuture<T> result = CompletableFuture.supplyAsync(action, tasks::add);
        server.wake();
        return result.orTimeout(20, TimeUnit.SECONDS).join();
    }

    private boolean dmaWrite(long address, String text) {
        return asDevice(
                () -> dma.write(address, new UnsafeBuffer(text.getBytes(StandardCharsets.US_ASCII)), 0, text.length()));
    }

    private boolean dmaRead(long address) {
        return asDevice(() -> dma.read(address, new UnsafeBuffer(new byte[8]), 0, 8));
    }

    private void reconnect() {
        client.close();
        client = new VfioClient(socket).negotiate();
    }

    @Test
    void presentsAConnectX5() {
        assertThat(client.read32(CONFIG, 0)).isEqualTo(IDENTITY);
        assertThat(client.call(VfioClient.GET_INFO, pack(16, 0, 0, 0)).body().getInt(8))
                .isEqualTo(9);
        assertThat(client.call(VfioClient.GET_REGION_INFO, pack(32, 0, 0, 0, 0L, 0L))
                        .body()
                        .getLong(16))
                .isEqualTo(32 << 20);
        assertThat(client.call(VfioClient.GET_IRQ_INFO, pack(16, 0, MSIX, 0))
                        .body()
                        .getInt(12))
                .isEqualTo(64);
        ByteBuffer whole =
                client.call(VfioClient.REGION_READ, pack(0L, CONFIG, 4096)).body();
        assertThat(whole.getInt(16 + 8)).as("class and revision").isEqualTo(0x0200_0000);
    }

    @Test
    void dmaCrossesMappingsAbove4GiB() throws IOException {
        assertThat(client.map(ram, 2 * PAGE, HIGH, PAGE, 3)).isZero();
        assertThat(client.map(ram, 0, HIGH + PAGE, PAGE, 3)).isZero();
        assertThat(dmaWrite(HIGH + PAGE - 3, "abcdefg")).isTrue();
        String text = Files.readString(ram);
        assertThat(text.indexOf("abc")).isEqualTo(3 * PAGE - 3);
        assertThat(text).startsWith("defg\0");
        assertThat(dmaWrite(HIGH + 2 * PAGE - 1, "xy")).isFalse();
    }

    @Test
    void memoryThatIsUnmappedOrReadOnlyOrNotSharedFailsDma() {
        client.map(ram, 0, HIGH, PAGE, 3);
        assertThat(dmaRead(HIGH)).isTrue();
        assertThat(client.unmap(HIGH, PAGE)).isZero();
        assertThat(dmaRead(HIGH)).isFalse();

        client.map(ram, 0, HIGH, PAGE, 1);
        assertThat(dmaRead(HIGH)).isTrue();
        assertThat(dmaWrite(HIGH, "x")).isFalse();

        assertThat(client.call(VfioClient.DMA_MAP, pack(32, 3, 0L, 0L, PAGE)).errno())
                .isZero();
        assertThat(dmaRead(0)).isFalse();
        assertThat(log).anyMatch(line -> line.contains("share=on"));
    }

    /** These are the pieces into which a PC's ROMs cut its first RAM. No huge page need be free, as none is touched. */
    @Test
    void ramInHugePagesIsMappedFromAnyOffsetAndReleasedWhole() throws IOException {
        int hugeTlb = 4;
        long size = 1L << 30;
        int descriptor = NativeLibrary.getInstance(Platform.C_LIBRARY_NAME)
                .getFunction("memfd_create")
                .invokeInt(new Object[] {"huge-ram", hugeTlb});
        assumeTrue(descriptor >= 0, "the kernel has huge pages");
        assertThat(VfioClient.CALLS.ftruncate(descriptor, size)).isZero();
        for (long[] piece : new long[][] {{0, 0xa0000}, {0xc3000, 0xe8000}, {0x100000, size}}) {
            assertThat(client.call(VfioClient.DMA_MAP, pack(32, 3, piece[0], piece[0], piece[1] - piece[0]), descriptor)
                            .errno())
                    .isZero();
        }
        Libc.close(descriptor);
        assertThat(Files.readString(Path.of("/proc/self/maps"))).contains("huge-ram");

        assertThat(client.unmap(0, size)).isZero();
        assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain("huge-ram");
    }

    @Test
    void refusesMappingsThatMakeNoSense() {
        assertThat(client.map(ram, PAGE, 0, 4 * PAGE, 3)).as("past the file").isEqualTo(Errno.EINVAL);
        assertThat(client.map(ram, 0, -PAGE, 2 * PAGE, 3)).as("wraps").isEqualTo(Errno.EINVAL);
        assertThat(client.map(ram, 0, HIGH, 2 * PAGE, 3)).isZero();
        assertThat(client.map(ram, 0, HIGH + PAGE, 2 * PAGE, 3)).isEqualTo(Errno.EEXIST);
        assertThat(client.unmap(HIGH, PAGE)).as("half").isEqualTo(Errno.EINVAL);
        assertThat(client.unmap(0, PAGE)).isEqualTo(Errno.ENOENT);
        assertThat(dmaRead(HIGH)).isTrue();
    }

    @Test
    void aDescriptorGoesWithItsOwnMessageHoweverTheStreamIsCut() {
        int descriptor = VfioClient.CALLS.open(ram.toString(), 2);
        byte[] shared = message(VfioClient.DMA_MAP, 0, pack(32, 3, 0L, HIGH, PAGE));
        // Sent while the server is busy, so that it reads several pieces at once.
        asDevice(() -> {
            client.send(message(VfioClient.DMA_MAP, 0, pack(32, 3, 0L, 0L, PAGE)));
            client.send(Arrays.copyOf(shared, 5), descriptor);
            client.send(Arrays.copyOfRange(shared, 5, shared.length));
            client.send(message(VfioClient.DMA_MAP, 0, pack(32, 3, 0L, 2 * HIGH, PAGE)), descriptor);
            return Libc.close(descriptor);
        });
        assertThat(List.of(client.receive(), client.receive(), client.receive()))
                .allMatch(reply -> reply.errno() == 0);
        assertThat(List.of(dmaRead(0), dmaRead(HIGH), dmaRead(2 * HIGH))).containsExactly(false, true, true);
    }

    @Test
    void aMaskedVectorFiresWhenItIsUnmasked() {
        int event = Libc.eventfd(0, Libc.O_NONBLOCK);
        assertThat(client.call(VfioClient.SET_IRQS, pack(20, 4 | 32, MSIX, 5, 1), event)
                        .errno())
                .isZero();
        assertThat(raiseAndCount(event)).isOne();
        client.call(VfioClient.SET_IRQS, pack(20, 1 | 8, MSIX, 5, 1));
        assertThat(raiseAndCount(event)).isZero();
        client.call(VfioClient.SET_IRQS, pack(20, 1 | 16, MSIX, 5, 1));
        assertThat(count(event)).isOne();
        client.call(VfioClient.SET_IRQS, pack(20, 1 | 32, MSIX, 0, 0));
        assertThat(raiseAndCount(event)).as("after all are released").isZero();
        Libc.close(event);
    }

    private long raiseAndCount(int event) {
        return asDevice(() -> {
            interrupts.raise(5);
            return count(event);
        });
    }

    private static long count(int event) {
        UnsafeBuffer count = Libc.allocate(8);
        Libc.read(event, count.addressOffset(), 8);
        return count.getLong(0);
    }

    @Test
    void aNewClientFindsNothingOfTheLast() {
        client.map(ram, 0, HIGH, PAGE, 3);
        client.write32(CONFIG, 4, 6);
        assertThat(client.read32(CONFIG, 4) & 6)
                .as("memory space and bus mastering")
                .isEqualTo(6);
        client.send(Arrays.copyOf(message(VfioClient.RESET, 0, pack()), 7));
        reconnect();
        assertThat(client.read32(CONFIG, 4) & 6).isZero();
        assertThat(dmaRead(HIGH)).isFalse();
    }

    @Test
    void aSecondClientDoesNotDisturbTheFirst() {
        try (VfioClient second = new VfioClient(socket)) {
            assertThat(second.isHungUp()).isTrue();
        }
        assertThatThrownBy(() -> SocketFile.clear(socket)).hasMessageContaining("another server");
        assertThat(client.read32(CONFIG, 0)).isEqualTo(IDENTITY);
    }

    @Test
    void badRequestsGetErrorsAndTheConnectionLasts() {
        assertThat(client.call(99, pack()).errno()).isEqualTo(Errno.EOPNOTSUPP);
        assertThat(List.of(
                        client.call(VfioClient.VERSION, pack(0)),
                        client.call(VfioClient.REGION_READ, pack(0L)),
                        client.call(VfioClient.REGION_READ, pack(4094L, CONFIG, 4)),
                        client.call(VfioClient.REGION_READ, pack(-4L, 0, 4)),
                        client.call(VfioClient.REGION_READ, pack(0L, 0, 1 << 20)),
                        client.call(VfioClient.REGION_READ, pack(0L, 12, 4)),
                        client.call(VfioClient.REGION_WRITE, pack(0L, 0, 8, 1)),
                        client.call(VfioClient.SET_IRQS, pack(20, 4 | 32, MSIX, 63, 2))))
                .allMatch(reply -> reply.errno() == Errno.EINVAL);
        assertThat(client.read32(CONFIG, 0)).isEqualTo(IDENTITY);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 15, 1 << 20, -1})
    void aMessageOfImpossibleSizeEndsOnlyItsConnection(int size) {
        client.send(pack(VfioClient.RESET << 16, size, 0, 0));
        assertThat(client.isHungUp()).isTrue();
        reconnect();
        assertThat(client.read32(CONFIG, 0)).isEqualTo(IDENTITY);
    }

    @Test
    void randomRequestsAreAllAnswered() {
        Random random = new Random(1);
        int[] words = {0, 0, 0, 1, 2, 4, 7, 8, 16, 36, 64, 4096, 0x2000, -1, Integer.MAX_VALUE, Integer.MIN_VALUE};
        for (int i = 0; i < 3000; i++) {
            client.call(
                    random.nextInt(16),
                    pack(random.ints(random.nextInt(10), 0, words.length)
                            .mapToObj(w -> words[w])
                            .toArray()));
        }
        assertThat(client.read32(CONFIG, 0)).isEqualTo(IDENTITY);
        assertThat(log).hasSizeLessThanOrEqualTo(20);
    }

    @Test
    void requestsWithAnyDescriptorsAreAnsweredAndLeakNone() throws IOException {
        int[] kinds = {
            Libc.eventfd(0, Libc.O_NONBLOCK),
            VfioClient.CALLS.open(ram.toString(), 2),
            VfioClient.CALLS.open(folder.toString(), 0)
        };
        long[] sizes = {0, 1, PAGE, 2 * PAGE, 4 * PAGE, 5 * PAGE, HIGH, -PAGE, Long.MAX_VALUE, Long.MIN_VALUE};
        Random random = new Random(1);
        LongSupplier size = () -> sizes[random.nextInt(sizes.length)];
        long held = descriptorsOfTheTest();
        int accepted = 0;
        for (int i = 0; i < 3000; i++) {
            int[] descriptors = random.ints(random.nextInt(3), 0, kinds.length)
                    .map(kind -> kinds[kind])
                    .toArray();
            VfioClient.Reply reply =
                    switch (random.nextInt(4)) {
                        case 0 ->
                            client.call(
                                    VfioClient.DMA_MAP,
                                    pack(32, random.nextInt(4), size.getAsLong(), size.getAsLong(), size.getAsLong()),
                                    descriptors);
                        case 1 ->
                            client.call(
                                    VfioClient.DMA_UNMAP, pack(24, 0, size.getAsLong(), size.getAsLong()), descriptors);
                        case 2 ->
                            client.call(
                                    VfioClient.SET_IRQS,
                                    pack(20, 4 | 32, MSIX, random.nextInt(66), random.nextInt(3)),
                                    descriptors);
                        default ->
                            client.call(
                                    VfioClient.SET_IRQS, pack(20, 1 | 32, MSIX, random.nextInt(66), 1), descriptors);
                    };
            accepted += reply.errno() == 0 && descriptors.length > 0 ? 1 : 0;
        }
        reconnect();

        assertThat(accepted).isGreaterThan(100);
        assertThat(descriptorsOfTheTest()).isEqualTo(held);
        IntStream.of(kinds).forEach(Libc::close);
    }

    /** The server is in this process, so its copies of the test's files and eventfds are counted too. */
    private long descriptorsOfTheTest() throws IOException {
        long count = 0;
        for (File link : new File("/proc/self/fd").listFiles()) {
            try {
                String target = Files.readSymbolicLink(link.toPath()).toString();
                count += target.startsWith(folder.toString()) || target.contains("eventfd") ? 1 : 0;
            } catch (NoSuchFileException ignored) {
                // It was that of the listing itself.
            }
        }
        return count;
    }

    @Test
    void aClientThatDoesNotReadNeverBlocksTheDeviceAndLosesNoReply() {
        int requests = 40;
        for (int i = 0; i < requests; i++) {
            client.send(message(VfioClient.REGION_READ, 0, pack(1L << 20, 0, 65536)));
        }
        client.send(message(VfioClient.REGION_WRITE, VfioClient.NO_REPLY, pack(4L, CONFIG, 4, 6)));
        assertThat(dmaRead(0)).isFalse();
        for (int i = 0; i < requests; i++) {
            assertThat(client.receive().body().capacity()).isEqualTo(16 + 65536);
        }
        assertThat(client.read32(CONFIG, 4) & 6).isEqualTo(6);
    }

    @Test
    void aFileThatShrinksUnderTheDeviceEndsOnlyTheConnection() throws IOException {
        client.map(ram, 0, HIGH, PAGE, 3);
        Files.write(ram, new byte[0]);
        tasks.add(() -> dma.read(HIGH, new UnsafeBuffer(new byte[64]), 0, 64));
        server.wake();
        assertThat(client.isHungUp()).isTrue();
        reconnect();
        assertThat(log).anyMatch(line -> line.contains("shrank"));
    }
}
