package org.hcaemu.host.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.trace.Trace;
import org.junit.jupiter.api.Test;

class QueueMemoryTest {
    private final AddressSpace space = new AddressSpace(new HostMemory(), 64);
    private final QueueMemory memory = new QueueMemory(space, new Trace(new VirtualClock()));

    @Test
    void buffersAreCutInStepsFromTheFirstRunThatFits() {
        memory.addPool(3, 32 * 1024);
        HostBuffer a = memory.allocate(3, 1).putString(0, "a");
        HostBuffer b = memory.allocate(3, 4097);
        long base = a.deviceAddress(0);
        assertThat(base % (2 << 20)).isZero();
        assertThat(b.pageList()).containsExactly(base + 4096, base + 8192);
        assertThat(memory.used(3)).isEqualTo(12288);
        memory.release(3, a);
        assertThat(memory.allocate(3, 8192).deviceAddress(0)).isEqualTo(base + 12288);
        HostBuffer again = memory.allocate(3, 4096);
        assertThat(again.deviceAddress(0)).isEqualTo(base);
        assertThat(again.get(0, 1)).containsOnly(0);
    }

    @Test
    void theThreeErrorsDifferAndChangeNothing() {
        memory.addPool(0, 8192);
        memory.addPool(1, 8192);
        HostBuffer held = memory.allocate(0, 4096);
        HostBuffer released = memory.allocate(0, 4096);
        memory.release(0, released);

        assertThatThrownBy(() -> memory.allocate(2, 1))
                .isInstanceOf(UnknownPoolException.class)
                .hasMessageContaining("[0, 1]");
        assertThatThrownBy(() -> memory.release(2, held)).isInstanceOf(UnknownPoolException.class);
        for (long length : new long[] {4097, Long.MAX_VALUE}) {
            assertThatThrownBy(() -> memory.allocate(0, length))
                    .hasMessageContaining("8192")
                    .isInstanceOfSatisfying(
                            ExhaustedException.class, e -> assertThat(e.limit()).isEqualTo(8192));
        }
        assertThatThrownBy(() -> memory.release(0, released)).isInstanceOf(ExcessReleaseException.class);
        assertThatThrownBy(() -> memory.release(1, held)).isInstanceOf(ExcessReleaseException.class);
        assertThatThrownBy(() -> memory.removePool(0)).hasMessageContaining("in use");

        assertThat(memory.used(0)).isEqualTo(4096);
        assertThat(memory.allocate(0, 4096).length()).isEqualTo(4096);
        memory.clear();
        assertThat(space.bytesInUse()).isZero();
    }
}
