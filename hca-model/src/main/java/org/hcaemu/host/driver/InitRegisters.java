package org.hcaemu.host.driver;

import java.nio.ByteOrder;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Mmio;
import org.hcaemu.prm.command.InitSegment;

/** The driver's copy of the start of the init segment, which it loads and stores a word at a time. */
final class InitRegisters {
    private final Mmio bar;
    private final UnsafeBuffer bytes = new UnsafeBuffer(new byte[InitSegment.HEALTH_BUFFER_OFFSET]);
    private final InitSegment copy = new InitSegment().wrap(bytes, 0);

    InitRegisters(Mmio bar) {
        this.bar = bar;
    }

    InitSegment copy() {
        return copy;
    }

    InitSegment load(int offset) {
        bytes.putInt(offset, (int) bar.read(offset, Integer.BYTES), ByteOrder.LITTLE_ENDIAN);
        return copy;
    }

    void store(int offset) {
        bar.write(offset, Integer.BYTES, Integer.toUnsignedLong(bytes.getInt(offset, ByteOrder.LITTLE_ENDIAN)));
    }
}
