package org.hcaemu.host;

/** How the driver runs a device. */
public final class DriverOptions {
    private static final int MIN_ADDRESS_BITS = 32;
    private static final DriverOptions DEFAULTS = new DriverOptions(39, true, false);

    private final int addressBits;
    private final boolean commandEvents;
    private final boolean commandSignatures;

    private DriverOptions(int addressBits, boolean commandEvents, boolean commandSignatures) {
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
        return new DriverOptions(bits, commandEvents, commandSignatures);
    }

    /** Whether commands complete by event once there is an EQ, or are always polled. */
    public DriverOptions withCommandEvents(boolean on) {
        return new DriverOptions(addressBits, on, commandSignatures);
    }

    /** Whether the device and the driver check the signatures of each other's commands and answers. */
    public DriverOptions withCommandSignatures(boolean on) {
        return new DriverOptions(addressBits, commandEvents, on);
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
