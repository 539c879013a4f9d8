package org.hcaemu.device.pci;

import java.util.Arrays;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.device.command.Limits;

/** The MSI-X table and its pending bits. A vector that is masked is sent when it is unmasked. */
public final class MsixTable implements Interrupts {
    public static final int TABLE_OFFSET = 0x2000;
    public static final int PENDING_OFFSET = 0x3000;
    public static final int END = 0x4000;

    private static final int ENTRY = 16;
    private static final int MASK_BYTE = 12;

    private final byte[] table = new byte[Limits.MSIX_VECTORS * ENTRY];
    private final ConfigSpace config;
    private final Interrupts platform;
    private long pending;

    public MsixTable(ConfigSpace config, Interrupts platform) {
        this.config = config;
        this.platform = platform;
        reset();
    }

    public void reset() {
        Arrays.fill(table, (byte) 0);
        pending = 0;
        maskAll(true);
    }

    public void maskAll(boolean masked) {
        for (int vector = 0; vector < Limits.MSIX_VECTORS; vector++) {
            table[vector * ENTRY + MASK_BYTE] = (byte) (masked ? 1 : 0);
        }
        sendPending();
    }

    @Override
    public void raise(int vector) {
        pending |= 1L << vector;
        sendPending();
    }

    /** Call it whenever a mask may have been lifted. */
    public void sendPending() {
        for (long left = config.sendsMsix() ? pending : 0; left != 0; left &= left - 1) {
            int vector = Long.numberOfTrailingZeros(left);
            if ((table[vector * ENTRY + MASK_BYTE] & 1) == 0) {
                pending &= ~(1L << vector);
                platform.raise(vector);
            }
        }
    }

    /** A byte at an offset of the BAR. */
    public int readByte(int offset) {
        if (offset < TABLE_OFFSET + table.length) {
            return table[offset - TABLE_OFFSET] & 0xff;
        }
        int inPending = offset - PENDING_OFFSET;
        return inPending >= 0 && inPending < Long.BYTES ? (int) (pending >>> (inPending * Byte.SIZE)) & 0xff : 0;
    }

    public void writeByte(int offset, int value) {
        if (offset < TABLE_OFFSET + table.length) {
            table[offset - TABLE_OFFSET] = (byte) value;
            sendPending();
        }
    }
}
