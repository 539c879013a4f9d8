package org.hcaemu.device.engine;

import org.hcaemu.bus.Steppable;

/** The points at which the device asks whether a fault has been injected. Each call counts as one occasion. */
public interface Mishaps {
    /** Nothing goes wrong. */
    Mishaps NONE = new Mishaps() {};

    /** The syndrome with which the WQE that a QP is starting must fail, or 0. */
    default int wqeSyndrome(int qpn, int serviceType) {
        return 0;
    }

    /** How many nanoseconds a command must wait before it runs, up to {@link Steppable#NEVER}. */
    default long commandDelay(int opcode) {
        return 0;
    }

    /** The status with which a command must fail in place of running, or 0. */
    default int commandStatus(int opcode) {
        return 0;
    }
}
