package org.hcaemu.host.registration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.OptionalInt;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class MemoryHandleProperties {
    @Property(tries = 200, seed = "1")
    void keyAndHandleConvertWithoutLoss(
            @ForAll @LongRange(max = (1L << 37) - 1) long pfn,
            @ForAll @IntRange(max = 4095) int mdd,
            @ForAll @IntRange(max = 3) int flags,
            @ForAll boolean checked) {
        MemoryHandle plain = new MemoryHandle(pfn << 12, mdd, flags);
        MemoryHandle handle = checked ? plain.withCheckValue() : plain;
        long key = pfn | (long) mdd << 37 | (checked ? 1L << 49 : 0) | (long) flags << 50;
        assertThat(handle.key()).isEqualTo(key);
        assertThat(MemoryHandle.ofKey(key)).isEqualTo(handle);
    }

    @Example
    void whatWouldBeLostIsRefused() {
        OptionalInt check = new MemoryHandle(0x1000, 1, 0).withCheckValue().checkValue();
        assertThatThrownBy(() -> new MemoryHandle(0x1000, 2, 0, check)).hasMessageContaining("check value");
        assertThatThrownBy(() -> new MemoryHandle(0x1001, 0, 0)).hasMessageContaining("start of a page");
        assertThatThrownBy(() -> new MemoryHandle(1L << 49, 0, 0)).hasMessageContaining("pfn");
        assertThatThrownBy(() -> new MemoryHandle(0, 4096, 0)).hasMessageContaining("mdd");
        assertThatThrownBy(() -> MemoryHandle.ofKey(1L << 52)).hasMessageContaining("padding");
    }
}
