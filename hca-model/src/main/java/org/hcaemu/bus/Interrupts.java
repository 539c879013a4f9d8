package org.hcaemu.bus;

/** Takes a function's MSI-X messages. */
@FunctionalInterface
public interface Interrupts {
    /** Called while the device works, so it must not call the device. */
    void raise(int vector);
}
