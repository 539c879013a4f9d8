package org.hcaemu.bus;

/** A PCI Express function with one BAR and MSI-X, as a platform sees it. */
public interface PciFunction {
    /** The bytes of configuration space. */
    int CONFIG_SIZE = 4096;

    /** Loads 1, 2 or 4 bytes of configuration space. */
    int readConfig(int offset, int size);

    /** Stores 1, 2 or 4 bytes of configuration space. */
    void writeConfig(int offset, int size, int value);

    /** BAR 0. */
    Mmio bar();

    /** The size of BAR 0 in bytes. */
    long barSize();

    /** Puts the function in the state that it has after power-on. */
    void reset();
}
