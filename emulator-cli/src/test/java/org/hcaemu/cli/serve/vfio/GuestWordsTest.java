package org.hcaemu.cli.serve.vfio;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Libc;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** DMA races a thread that plays the guest. Every word is all zeros or all ones whenever either looks. */
@EnabledOnOs(OS.LINUX)
class GuestWordsTest {
    private static final int SIZE = 8192;
    private static final int ROUNDS = 100_000;
    private static final int MESSAGE = 256;

    private final GuestMemory memory = new GuestMemory(complaint -> {});
    private final UnsafeBuffer ram = new UnsafeBuffer();
    private volatile boolean done;

    @BeforeEach
    void map(@TempDir Path directory) throws IOException, Refusal {
        Path file = Files.write(directory.resolve("ram"), new byte[SIZE]);
        int descriptor = VfioClient.CALLS.open(file.toString(), 2);
        memory.map(0, SIZE, descriptor, 0, Libc.PROT_READ | Libc.PROT_WRITE);
        Libc.close(descriptor);
        assertThat(memory.view(0, SIZE, ram)).isTrue();
    }

    @AfterEach
    void unmap() {
        memory.unmapAll();
    }

    @ParameterizedTest
    @CsvSource({"8, 8, 0", "8, 8, 3", "8, 256, 0", "3, 253, 0", "5, 250, 2"})
    void theGuestSeesNoWordHalfWritten(int address, int length, int offset) {
        UnsafeBuffer[] sources = {filled(0), filled(-1)};
        race(round -> memory.publish(address, sources[round & 1], offset, length), look -> {
            for (int at = (address + 7) & -8; at + 8 <= address + length; at += 8) {
                requireWhole(ram.getLongVolatile(at));
            }
        });
    }

    @Test
    void theGuestSeesTheLastByteLast() {
        UnsafeBuffer source = filled(0);
        race(
                round -> {
                    source.putInt(0, round);
                    source.putInt(MESSAGE - 4, round);
                    memory.publish(4, source, 0, MESSAGE);
                },
                look -> {
                    int last = ram.getIntVolatile(MESSAGE);
                    assertThat(ram.getIntVolatile(4)).isGreaterThanOrEqualTo(last);
                });
    }

    /** A packet's payload is a view of the sender's RAM, and the receiver's buffer may be aligned otherwise. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 4})
    void dmaLoadsNoWordHalfWritten(int skew) {
        int target = SIZE / 2 + skew;
        UnsafeBuffer copy = filled(0);
        race(
                round -> {
                    memory.read(0, copy, skew, MESSAGE + 3);
                    memory.publish(target, ram, 0, MESSAGE + 3);
                    for (int at = 0; at < MESSAGE; at += 8) {
                        requireWhole(copy.getLong(skew + at));
                        requireWhole(ram.getLong(target + at));
                    }
                },
                look -> {
                    for (int at = 0; at < MESSAGE; at += 8) {
                        ram.putLongVolatile(at, -(look & 1));
                    }
                });
    }

    private void race(IntConsumer device, IntConsumer guest) {
        CompletableFuture<Void> running = new CompletableFuture<>();
        CompletableFuture<Void> ended = CompletableFuture.runAsync(() -> {
            running.complete(null);
            for (int look = 0; !done; look++) {
                guest.accept(look);
            }
        });
        running.join();
        try {
            for (int round = 0; round < ROUNDS; round++) {
                device.accept(round);
            }
        } finally {
            done = true;
            ended.join();
        }
    }

    private static void requireWhole(long word) {
        if (word != 0 && word != -1) {
            throw new AssertionError("a word is half written: %016x".formatted(word));
        }
    }

    private static UnsafeBuffer filled(int value) {
        UnsafeBuffer bytes = new UnsafeBuffer(new byte[2 * MESSAGE]);
        bytes.setMemory(0, bytes.capacity(), (byte) value);
        return bytes;
    }
}
