package org.hcaemu.cli.serve.vfio;

import java.util.Arrays;
import java.util.BitSet;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.exec.os.Reactor;

/** MSI-X vectors as a client sets them up: an eventfd each, and a mask that holds an interrupt back. */
final class EventVectors implements Interrupts {
    /** The most that PCI allows. */
    private static final int MAX_VECTORS = 2048;

    private static final int NONE = -1;

    private final int[] descriptors = new int[MAX_VECTORS];
    private final BitSet masked = new BitSet(MAX_VECTORS);
    private final BitSet pending = new BitSet(MAX_VECTORS);

    EventVectors() {
        Arrays.fill(descriptors, NONE);
    }

    @Override
    public void raise(int vector) {
        boolean held = masked.get(vector) || descriptors[vector] == NONE;
        pending.set(vector, held);
        if (!held) {
            Reactor.signal(descriptors[vector]);
        }
    }

    boolean isAssigned(int vector) {
        return descriptors[vector] != NONE;
    }

    /** Takes over a descriptor. */
    void assign(int vector, int descriptor) {
        release(vector);
        // Whatever the client has sent, a write to it must not block the device.
        Libc.fcntl(descriptor, Libc.F_SETFL, Libc.O_NONBLOCK);
        descriptors[vector] = descriptor;
        mask(vector, masked.get(vector));
    }

    void release(int vector) {
        if (isAssigned(vector)) {
            Libc.close(descriptors[vector]);
            descriptors[vector] = NONE;
        }
    }

    void mask(int vector, boolean mask) {
        masked.set(vector, mask);
        if (pending.get(vector)) {
            raise(vector);
        }
    }

    void clear() {
        for (int vector = 0; vector < MAX_VECTORS; vector++) {
            release(vector);
        }
        masked.clear();
        pending.clear();
    }
}
