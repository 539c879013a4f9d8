package org.hcaemu.cli.serve.vfio;

import org.hcaemu.bus.Mmio;
import org.hcaemu.bus.PciFunction;

/**
 * A function's own MSI-X table. QEMU shows the guest a copy and masks vectors itself, so the real entries are
 * unmasked here as they get an eventfd, as the kernel's VFIO does. A client that writes the table keeps it.
 */
final class PlatformMsix {
    // From the PCI specification, as any platform knows them.
    private static final int FIRST_CAPABILITY = 0x34;
    private static final int MSIX_CAPABILITY = 0x11;
    private static final int CONTROL = 2;
    private static final int TABLE_SIZE_MASK = 0x7ff;
    private static final int TABLE_OFFSET = 4;
    private static final int ENTRY = 16;
    private static final int VECTOR_CONTROL = 12;

    private final Mmio bar;
    private final int vectors;
    private final long offset;
    private boolean writtenByClient;

    PlatformMsix(PciFunction function) {
        int capability = function.readConfig(FIRST_CAPABILITY, 1);
        while (function.readConfig(capability, 1) != MSIX_CAPABILITY) {
            capability = function.readConfig(capability + 1, 1);
            if (capability == 0) {
                throw new IllegalArgumentException("the function has no MSI-X capability");
            }
        }
        bar = function.bar();
        vectors = (function.readConfig(capability + CONTROL, Short.BYTES) & TABLE_SIZE_MASK) + 1;
        offset = function.readConfig(capability + TABLE_OFFSET, Integer.BYTES);
    }

    int vectors() {
        return vectors;
    }

    void noteWrite(long at) {
        writtenByClient |= at >= offset && at < offset + (long) vectors * ENTRY;
    }

    void unmask(EventVectors assigned) {
        for (int vector = 0; vector < vectors && !writtenByClient; vector++) {
            if (assigned.isAssigned(vector)) {
                bar.write(offset + (long) vector * ENTRY + VECTOR_CONTROL, Integer.BYTES, 0);
            }
        }
    }
}
