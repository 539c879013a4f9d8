package org.hcaemu.exec.verbs;

import java.time.Instant;
import java.util.BitSet;
import java.util.concurrent.TimeUnit;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.FileId;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.exec.os.SharedFile;
import org.hcaemu.exec.os.StructWriter;

/**
 * The file behind a context's descriptor, which libmlx5 maps pages of: UARs, the adapter's clock, and how to turn that
 * into the time of day. It computes the offsets of the clock's pages itself, and is told all others.
 */
final class ContextPages implements AutoCloseable {
    static final int CLOCK_INFO_VERSIONS = 1;

    private static final long COMMAND = 256L * Libc.PAGE;
    private static final long CORE_CLOCK = 5 * COMMAND;
    private static final long CLOCK_INFO = 7 * COMMAND;
    private static final long DEVICE_MEMORY = 8 * COMMAND;
    private static final long UARS = 16 * COMMAND;
    private static final long LENGTH = 1L << 30;
    private static final int SHIFT = 20;
    private static final long CYCLE_MASK = (1L << 41) - 1;

    private final SharedFile file = new SharedFile("uverbs", LENGTH);
    private final UnsafeBuffer clock = file.map(CORE_CLOCK);
    private final UnsafeBuffer clockInfo = file.map(CLOCK_INFO);
    private final long cyclesPerSecond;
    private final BitSet deviceMemory = new BitSet();
    private long nextCalibration;

    ContextPages(Card card) {
        cyclesPerSecond = card.capabilities().deviceFrequencyKhz() * 1000L;
        tick(card.cycles());
    }

    FileId id() {
        return file.id();
    }

    int open() {
        return file.open();
    }

    boolean isHeld() {
        return file.isHeld();
    }

    static long offsetOfUar(int number) {
        return UARS + (long) number * Libc.PAGE;
    }

    UnsafeBuffer mapUar(int number) {
        UnsafeBuffer page = file.map(offsetOfUar(number));
        page.setMemory(0, Libc.PAGE, (byte) 0);
        return page;
    }

    /** The index of the first of enough free pages for device memory. */
    int findDeviceMemory(int length) {
        int pages = BitUtil.align(length, Libc.PAGE) / Libc.PAGE;
        for (int first = 0; first + pages <= COMMAND / Libc.PAGE; first++) {
            if (deviceMemory.get(first, first + pages).isEmpty()) {
                return first;
            }
        }
        throw new Errno(Errno.ENOMEM, "the context's pages for device memory have run out");
    }

    UnsafeBuffer mapDeviceMemory(int first, int length) {
        int bytes = BitUtil.align(length, Libc.PAGE);
        deviceMemory.set(first, first + bytes / Libc.PAGE);
        return file.map(DEVICE_MEMORY + (long) first * Libc.PAGE, bytes);
    }

    void unmapDeviceMemory(int first, UnsafeBuffer mapped) {
        deviceMemory.clear(first, first + mapped.capacity() / Libc.PAGE);
        SharedFile.unmap(mapped);
    }

    void tick(long cycles) {
        clock.putLongRelease(0, Long.reverseBytes(cycles));
        if (cycles >= nextCalibration) {
            nextCalibration = cycles + TimeUnit.MINUTES.toSeconds(1) * cyclesPerSecond;
            calibrate(cycles);
        }
    }

    /** Writes a {@code struct mlx5_ib_clock_info}, whose first word is odd meanwhile. */
    private void calibrate(long cycles) {
        Instant now = Instant.now();
        long second = TimeUnit.SECONDS.toNanos(1);
        StructWriter info = new StructWriter()
                .u64(now.getEpochSecond() * second + now.getNano())
                .u64(cycles)
                .u64(0);
        info.u32((int) ((second << SHIFT) / cyclesPerSecond))
                .u32(SHIFT)
                .u64(CYCLE_MASK)
                .u64(TimeUnit.HOURS.toNanos(1));
        clockInfo.getAndAddInt(0, 1);
        clockInfo.putBytes(Long.BYTES, info.toArray());
        clockInfo.getAndAddInt(0, 1);
    }

    @Override
    public void close() {
        SharedFile.unmap(clock);
        SharedFile.unmap(clockInfo);
        file.close();
    }
}
