package org.hcaemu.host.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.host.ExhaustedException;
import org.junit.jupiter.api.Test;

class HostBufferTest {
    private final HostMemory ram = new HostMemory();
    private final AddressSpace space = new AddressSpace(ram, 64);

    @Test
    void pagesAreScatteredOverAllAddressBits() {
        long[] pages = space.allocate(64 * 4096).pageList();
        assertThat(pages).doesNotHaveDuplicates();
        for (int i = 1; i < pages.length; i++) {
            assertThat(pages[i]).isNotEqualTo(pages[i - 1] + 4096);
        }
        assertThat(Arrays.stream(pages).reduce(0, (a, b) -> a | b)).isEqualTo(-4096L);
    }

    @Test
    void pagesStayBelowTheLimitAndExhaustionChangesNothing() {
        AddressSpace small = new AddressSpace(ram, 32);
        HostBuffer most = small.allocateHuge(1000L << 21);
        assertThat(Arrays.stream(most.pageList())).allMatch(page -> page > 0 && page < 1L << 32);
        assertThatThrownBy(() -> small.allocateHuge(24L << 21)).isInstanceOf(ExhaustedException.class);
        assertThat(small.allocateHuge(23L << 21).pageList()).doesNotContain(most.pageList());
    }

    @Test
    void bytesThatCrossAPageLandOnBothPages() {
        HostBuffer buffer = space.allocate(8192).putString(4094, "abcd");
        UnsafeBuffer seen = new UnsafeBuffer(new byte[4]);
        ram.read(buffer.pageList()[0] + 4094, seen, 0, 2);
        ram.read(buffer.pageList()[1], seen, 2, 2);
        assertThat(seen.getStringWithoutLengthAscii(0, 4)).isEqualTo("abcd");
        assertThatThrownBy(() -> buffer.get(8190, 3)).isInstanceOf(IndexOutOfBoundsException.class);
    }

    @Test
    void aFreedBufferGivesItsAddressesBackAtOnceAndItsPagesWhenUnpinned() {
        HostBuffer old = space.allocate(4096).putString(0, "old");
        long page = old.deviceAddress(0);
        old.pin();
        old.close();
        HostBuffer next = space.allocate(4096);
        assertThat(next.address()).isEqualTo(old.address());
        assertThat(next.deviceAddress(0)).isNotEqualTo(page);
        assertThatThrownBy(() -> old.get(0, 1)).hasMessageContaining("freed");
        old.unpin();
        assertThat(ram.residentBytes()).isZero();
        assertThat(space.allocate(4096).deviceAddress(0)).isEqualTo(page);
    }
}
