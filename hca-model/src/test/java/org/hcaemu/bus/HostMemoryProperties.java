package org.hcaemu.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.agrona.concurrent.UnsafeBuffer;

class HostMemoryProperties {
    /** Addresses around page edges, at both ends of the space, and a multiple of the cache's size apart. */
    private static final long[] BASES = {0, 4096L * 1024, 1L << 32, 1L << 63, -8192};

    @Property(tries = 50, seed = "1")
    void itHoldsWhatWasWrittenAndZerosElsewhere(@ForAll long seed) {
        Random random = new Random(seed);
        HostMemory memory = new HostMemory();
        Map<Long, Byte> model = new HashMap<>();
        for (int step = 0; step < 60; step++) {
            long address = BASES[random.nextInt(BASES.length)] + 4096 - random.nextInt(100);
            int length = new int[] {4, 8, 64, random.nextInt(70), random.nextInt(5000)}[random.nextInt(5)];
            UnsafeBuffer bytes = random.nextBoolean()
                    ? new UnsafeBuffer(new byte[length + 5], 2, length + 3)
                    : new UnsafeBuffer(ByteBuffer.allocateDirect(length + 3));
            if (random.nextInt(8) == 0) {
                byte[] page = new byte[4096];
                random.nextBytes(page);
                long start = (address + length) & -4096;
                assertThat(memory.preset(start, page)).isTrue();
                IntStream.range(0, page.length).forEach(i -> model.put(start + i, page[i]));
            }
            int action = random.nextInt(4);
            for (int i = 0; i < length && action < 2; i++) {
                bytes.putByte(3 + i, (byte) (action == 0 ? 0 : random.nextInt()));
                model.put(address + i, bytes.getByte(3 + i));
            }
            if (action == 0) {
                memory.zero(address, length);
            } else if (action == 1) {
                assertThat(memory.write(address, bytes, 3, length)).isTrue();
            } else {
                assertThat(memory.read(address, bytes, 3, length)).isTrue();
                byte[] expected = new byte[length];
                byte[] read = new byte[length];
                for (int i = 0; i < length; i++) {
                    expected[i] = model.getOrDefault(address + i, (byte) 0);
                }
                bytes.getBytes(3, read);
                assertThat(read).isEqualTo(expected);
            }
        }
    }

    @Property(tries = 20, seed = "1")
    void aDwordIsFourBigEndianBytesEvenAcrossPages(@ForAll int value) {
        for (long address = 4090; address <= 4097; address++) {
            HostMemory memory = new HostMemory();
            assertThat(memory.readDword(address)).isZero();
            for (int written : new int[] {~value, value}) {
                UnsafeBuffer around = new UnsafeBuffer(new byte[6]);
                assertThat(memory.writeDword(address, written)).isTrue();
                memory.read(address - 1, around, 0, 6);
                assertThat(around.byteArray())
                        .isEqualTo(ByteBuffer.allocate(6).putInt(1, written).array());
                assertThat(memory.readDword(address)).isEqualTo(Integer.toUnsignedLong(written));
            }
        }
    }

    @Example
    void aCopyWithinOnePageMayOverlap() {
        HostMemory memory = new HostMemory();
        UnsafeBuffer bytes = new UnsafeBuffer(new byte[48]);
        UnsafeBuffer view = new UnsafeBuffer();
        new Random(1).nextBytes(bytes.byteArray());
        memory.write(0, bytes, 0, 48);
        memory.view(0, 48, view);
        memory.write(8, view, 0, 48);
        memory.view(8, 48, view);
        assertThat(view).isEqualTo(bytes);
    }

    @Example
    void onlyWrittenPagesTakeRoomUpToTheLimit() {
        HostMemory memory = new HostMemory(8192);
        UnsafeBuffer one = new UnsafeBuffer(new byte[1]);
        memory.read(1L << 50, one, 0, 1);
        assertThat(memory.residentBytes()).isZero();
        assertThat(List.of(memory.write(0, one, 0, 1), memory.write(1L << 40, one, 0, 1), memory.write(-1, one, 0, 1)))
                .containsExactly(true, true, false);
        memory.zero(0, 4096);
        assertThat(memory.write(-1, one, 0, 1)).isTrue();
    }

    @Example
    void aPresetPageCountsAgainstTheLimitAndTakesRoomOnlyWhenTouched() {
        HostMemory memory = new HostMemory(8192);
        byte[] page = new byte[4096];
        page[3] = 7;
        assertThat(List.of(memory.preset(0, page), memory.preset(4096, page), memory.preset(8192, page)))
                .containsExactly(true, true, false);
        memory.zero(4096, 4096);
        assertThat(memory.residentBytes()).isZero();
        assertThat(List.of(memory.readDword(0), memory.readDword(4096))).containsExactly(7L, 0L);
        assertThat(memory.residentBytes()).isEqualTo(4096);
    }

    @Example
    void roomThatIsUsedAgainHoldsNothingOfItsLastPage() {
        HostMemory memory = new HostMemory();
        memory.writeDword(8, 7);
        memory.zero(0, 4096);
        memory.writeDword(4096, 9);
        assertThat(List.of(memory.readDword(0), memory.readDword(8), memory.readDword(4096), memory.readDword(4104)))
                .containsExactly(0L, 0L, 9L, 0L);
    }

    @Example
    void aRangeOutsideTheCallersBufferIsRefused() {
        UnsafeBuffer part = new UnsafeBuffer(new byte[64], 0, 4);
        assertThatThrownBy(() -> new HostMemory().read(0, part, 0, 8)).isInstanceOf(IndexOutOfBoundsException.class);
    }
}
