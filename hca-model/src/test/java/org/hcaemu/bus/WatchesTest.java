package org.hcaemu.bus;

import static org.assertj.core.api.Assertions.assertThat;

import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatchesTest {
    private static final long DWORD = 0x7000;

    private final HostMemory memory = new HostMemory();
    private int writes;
    private final Runnable listener = () -> writes++;

    @ParameterizedTest
    @CsvSource({"0, 4, 1", "3, 1, 1", "-1, 2, 1", "-5000, 9000, 1", "-4, 4, 0", "4, 5000, 0"})
    void aListenerHearsOfEachWriteThatTouchesItsDword(long from, int length, int heard) {
        memory.watch(DWORD, listener);
        memory.write(DWORD + from, new UnsafeBuffer(new byte[length]), 0, length);
        memory.zero(DWORD + from, length);
        assertThat(writes).isEqualTo(2 * heard);
    }

    @Test
    void endingOneWatchLeavesAnotherOfTheSameDword() {
        Runnable other = () -> writes += 10;
        memory.watch(DWORD, listener);
        memory.watch(DWORD, other);
        memory.writeDword(DWORD, 1);
        memory.unwatch(DWORD, other);
        memory.writeDword(DWORD, 2);
        memory.unwatch(DWORD, listener);
        memory.writeDword(DWORD, 3);
        assertThat(writes).isEqualTo(12);
    }
}
