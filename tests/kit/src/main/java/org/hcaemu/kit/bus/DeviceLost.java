package org.hcaemu.kit.bus;

/** The device has hung, died or talked nonsense, so that no further rule can be checked. */
public final class DeviceLost extends RuntimeException {
    DeviceLost(String message) {
        super(message);
    }
}
