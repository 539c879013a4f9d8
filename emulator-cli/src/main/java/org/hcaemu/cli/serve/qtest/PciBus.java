package org.hcaemu.cli.serve.qtest;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.PciFunction;
import org.hcaemu.cli.serve.port.Accesses;

/** A PC's two ways to configuration space: a window in memory (ECAM), and the ports 0xcf8 and 0xcfc. */
final class PciBus {
    private static final long WINDOW = 0x90_0000_0000L;
    private static final int WINDOW_SIZE = 1 << 28;

    /** Bus 0, device 1, function 0, as the number of a page of the window. */
    private static final int SLOT = 1 << 3;

    private static final int ADDRESS_PORT = 0xcf8;
    private static final int DATA_PORT = 0xcfc;
    private static final int NOWHERE = -1;

    private final PciFunction function;
    private int latched;

    PciBus(PciFunction function) {
        this.function = function;
    }

    static boolean maps(long address, int length) {
        return address >= WINDOW && address - WINDOW <= WINDOW_SIZE - length;
    }

    void read(long address, MutableDirectBuffer to) {
        for (int done = 0; done < to.capacity(); ) {
            int size = Accesses.widest(address + done, to.capacity() - done, Integer.BYTES);
            Accesses.store(to, done, size, load((int) (address - WINDOW) + done, size));
            done += size;
        }
    }

    void write(long address, DirectBuffer from) {
        for (int done = 0; done < from.capacity(); ) {
            int size = Accesses.widest(address + done, from.capacity() - done, Integer.BYTES);
            store((int) (address - WINDOW) + done, size, (int) Accesses.load(from, done, size));
            done += size;
        }
    }

    long in(int port, int size) {
        int value = port == ADDRESS_PORT && size == Integer.BYTES ? latched : load(placeOf(port), size);
        return value & ((1L << (size * Byte.SIZE)) - 1);
    }

    void out(int port, int size, int value) {
        if (port == ADDRESS_PORT && size == Integer.BYTES) {
            latched = value;
        } else {
            store(placeOf(port), size, value);
        }
    }

    /** The address has an enable bit on top, bus, device and function in bits 23:8, and the dword in bits 7:2. */
    private int placeOf(int port) {
        if ((port & ~3) != DATA_PORT || latched >= 0) {
            return NOWHERE;
        }
        return (latched >> Byte.SIZE & 0xffff) * PciFunction.CONFIG_SIZE + (latched & 0xfc) + (port - DATA_PORT);
    }

    /** What nothing answers reads as all ones. */
    private int load(int place, int size) {
        return place / PciFunction.CONFIG_SIZE == SLOT
                ? function.readConfig(place % PciFunction.CONFIG_SIZE, size)
                : -1;
    }

    private void store(int place, int size, int value) {
        if (place / PciFunction.CONFIG_SIZE == SLOT) {
            function.writeConfig(place % PciFunction.CONFIG_SIZE, size, value);
        }
    }
}
