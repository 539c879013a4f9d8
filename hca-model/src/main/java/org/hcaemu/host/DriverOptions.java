package org.hcaemu.host;

import org.hcaemu.prm.Internal;

/** How the driver runs a device. */
public final class DriverOptions {
    private static final int MIN_ADDRESS_BITS = 32;
    private static final DriverOptions DEFAULTS = new DriverOptions(39, true, false, 0);

    private final int addressBits;
    private final boolean commandEvents;
    private final boolean commandSignatures;
    private final int ordinal;

    private DriverOptions(int addressBits, boolean commandEvents, boolean commandSignatures, int ordinal) {
        this.ordinal = ordinal;
        this.addressBits = addressBits;
        this.commandEvents = commandEvents;
        this.commandSignatures = commandSignatures;
    }

    /** As Linux: commands complete by event and are not checked. RAM is the 39 bits that the qtest port has. */
    public static DriverOptions defaults() {
        return DEFAULTS;
    }

    /** The driver scatters its pages over the device addresses below 2 to this power, from 32 to 64. */
    public DriverOptions withAddressBits(int bits) {
        if (bits < MIN_ADDRESS_BITS || bits > Long.SIZE) {
            throw new IllegalArgumentException("addresses have 32 to 64 bits, not " + bits);
        }
        return new DriverOptions(bits, commandEvents, commandSignatures, ordinal);
    }

    /** Whether commands complete by event once there is an EQ, or are always polled. */
    public DriverOptions withCommandEvents(boolean on) {
        return new DriverOptions(addressBits, on, commandSignatures, ordinal);
    }

    /** Whether the device and the driver check the signatures of each other's commands and answers. */
    public DriverOptions withCommandSignatures(boolean on) {
        return new DriverOptions(addressBits, commandEvents, on, ordinal);
    }

    /** The host's place among those that can reach each other, from 0. Each has addresses of its own. */
    @Internal
    public DriverOptions withOrdinal(int newOrdinal) {
        return new DriverOptions(addressBits, commandEvents, commandSignatures, newOrdinal);
    }

    @Internal
    public int ordinal() {
        return ordinal;
    }

    public int addressBits() {
        return addressBits;
    }

    public boolean commandEvents() {
        return commandEvents;
    }

    public boolean commandSignatures() {
        return commandSignatures;
    }
}
