package org.hcaemu.host.authorization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.hcaemu.host.ExhaustedException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyFileTest {
    private static final KeyLimits LIMITS = new KeyLimits(4, 3);

    @TempDir
    Path folder;

    private Path file;

    @BeforeEach
    void nameTheFile() {
        file = folder.resolve("keys");
    }

    @Test
    void theFormatIsAsDocumented() throws IOException {
        try (TagKeys first = TagKeys.shared(file, 0xaabbccdd, LIMITS);
                TagKeys second = TagKeys.shared(file, 2, new KeyLimits(70, 1))) {
            first.takeUserKey(1);
            first.takeProviderKey();
            second.takeProviderKey();
            ByteBuffer expected = ByteBuffer.allocate(2128)
                    .putInt(0x0001_0000)
                    .putInt(4)
                    .putInt(4096)
                    .putInt(0);
            expected.putInt(0xaabbccdd)
                    .putInt(4)
                    .putInt(3)
                    .putInt(0)
                    .putInt(2)
                    .putInt(70)
                    .putInt(1);
            expected.putLong(0x50, 0b10010).putLong(0x50 + 512 + 8, 1L << 6);
            // Opening the file here would drop this process's locks, which no other process needs in this test.
            assertThat(Files.readAllBytes(file)).isEqualTo(expected.array());
        }
        assertThat(folder.toFile().list()).containsExactly("keys");
    }

    @Test
    void aProviderKeyIsTheLowestFreeOneAndExhaustionPasses() {
        try (TagKeys keys = TagKeys.shared(file, 1, LIMITS);
                TagKeys other = TagKeys.shared(file, 1, LIMITS)) {
            assertThat(List.of(keys.takeProviderKey(), other.takeProviderKey(), keys.takeProviderKey()))
                    .containsExactly(4, 5, 6);
            assertThatThrownBy(keys::takeProviderKey)
                    .hasMessageContaining("all 3")
                    .isInstanceOfSatisfying(ExhaustedException.class, e -> assertThat(e.resource())
                            .isEqualTo(ExhaustedException.Resource.KEYS));
            assertThatThrownBy(() -> keys.release(5)).hasMessageContaining("another's");
            other.release(5);
            assertThatThrownBy(() -> other.release(5)).hasMessageContaining("is free");
            assertThat(keys.takeProviderKey()).isEqualTo(5);
            other.takeUserKey(3);
            assertThatThrownBy(() -> keys.takeUserKey(3)).hasMessageContaining("is taken");
            assertThatThrownBy(() -> keys.takeUserKey(4)).hasMessageContaining("from 0 to 3");
        }
    }

    @Test
    void aFifthTagMustWaitForOneToClose() {
        List<TagKeys> tags = IntStream.range(0, 4)
                .mapToObj(key -> TagKeys.shared(file, key, LIMITS))
                .toList();
        assertThatThrownBy(() -> TagKeys.shared(file, 4, LIMITS))
                .isInstanceOfSatisfying(
                        ExhaustedException.class, e -> assertThat(e.limit()).isEqualTo(4));
        assertThatThrownBy(() -> TagKeys.shared(file, 1, new KeyLimits(1, 1)))
                .hasMessageContaining("4 user and 3 provider");
        tags.get(2).takeProviderKey();
        tags.get(2).close();
        try (TagKeys fifth = TagKeys.shared(file, 4, LIMITS)) {
            assertThat(fifth.takeProviderKey()).isEqualTo(4);
        }
        tags.forEach(TagKeys::close);
    }

    @ParameterizedTest
    @CsvSource({
        "0, 65536, 'truncated: 0 bytes, not 2128'",
        "2127, 65536, truncated: 2127 bytes",
        "2129, 65536, too long",
        "2128, 131072, version is 2.0",
        "100, 65537, version is 1.1"
    })
    void aBadFileIsRefusedAndLeftAsItWas(int length, int version, String cause) throws IOException {
        TagKeys.shared(file, 1, LIMITS).close();
        byte[] bytes = Arrays.copyOf(
                ByteBuffer.wrap(Files.readAllBytes(file)).putInt(0, version).array(), length);
        Files.write(file, bytes);
        assertThatThrownBy(() -> TagKeys.shared(file, 1, LIMITS))
                .isInstanceOf(KeyFileException.class)
                .hasMessageContainingAll(file.toString(), cause);
        assertThat(Files.readAllBytes(file)).isEqualTo(bytes);
    }

    @Test
    void aFileThatGetsAnotherVersionWhileOpenIsLeftAsItIs() throws IOException {
        try (TagKeys keys = TagKeys.shared(file, 1, LIMITS)) {
            byte[] bytes =
                    ByteBuffer.wrap(Files.readAllBytes(file)).putInt(0, 2 << 16).array();
            Files.write(file, bytes, StandardOpenOption.WRITE);

            assertThatThrownBy(keys::takeProviderKey).hasMessageContaining("version is 2.0");
            assertThatThrownBy(() -> TagKeys.shared(file, 2, LIMITS)).hasMessageContaining("version is 2.0");
            assertThat(Files.readAllBytes(file)).isEqualTo(bytes);
        }
    }

    @Test
    void aLinkToNothingIsNamed() throws IOException {
        Files.createSymbolicLink(file, folder.resolve("gone"));
        assertThatThrownBy(() -> TagKeys.shared(file, 1, LIMITS)).hasMessageContaining("link to a file that does not");
    }

    @Test
    void aMissingFolderOrAFolderForAFileIsNamed() {
        assertThatThrownBy(() -> TagKeys.shared(file.resolve("below"), 1, LIMITS))
                .hasMessageContaining("folder does not exist");
        assertThatThrownBy(() -> TagKeys.shared(folder, 1, LIMITS)).hasMessageContaining("not a regular file");
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void fourProcessesNeverShareAKeyAndOutliveOneThatDiesInTheLock() throws Exception {
        List<Process> takers = new ArrayList<>();
        try {
            for (int i = 0; i < 4; i++) {
                takers.add(startTaker());
            }
            expect(takers, "ready");
            tell(takers, "200");
            expect(takers, "done");

            Process victim = takers.get(0);
            List<Process> survivors = takers.subList(1, 4);
            tell(List.of(victim), "hang");
            int orphan = Integer.parseInt(victim.inputReader().readLine());
            tell(survivors, "200");
            victim.destroyForcibly().waitFor();
            expect(survivors, "done");

            try (TagKeys keys = TagKeys.shared(file, 7, KeyTaker.LIMITS)) {
                assertThat(IntStream.range(0, 16).filter(keys::isTaken)).containsExactly(orphan);
            }
            for (Process survivor : survivors) {
                survivor.getOutputStream().close();
                assertThat(survivor.waitFor()).isZero();
            }
            try (TagKeys keys = TagKeys.shared(file, 7, KeyTaker.LIMITS)) {
                assertThat(keys.isTaken(orphan))
                        .as("the dead process's key, once nobody had the tag open")
                        .isFalse();
            }
        } finally {
            takers.forEach(Process::destroyForcibly);
        }
    }

    private Process startTaker() throws IOException {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        KeyTaker.class.getName(),
                        file.toString())
                .redirectErrorStream(true)
                .start();
    }

    private static void tell(List<Process> takers, String line) throws IOException {
        for (Process taker : takers) {
            taker.outputWriter().append(line).append('\n').flush();
        }
    }

    private static void expect(List<Process> takers, String line) throws IOException {
        for (Process taker : takers) {
            assertThat(taker.inputReader().readLine()).isEqualTo(line);
        }
    }
}
