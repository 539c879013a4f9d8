package org.hcaemu.device.ethernet;

import org.hcaemu.device.command.CapabilityPages;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.Umr;
import org.hcaemu.device.port.Port;
import org.hcaemu.device.queue.Queues;

/** Puts the Ethernet side together. */
public final class Ethernet {
    private Ethernet() {}

    /** Adds what the Ethernet side can do to the device's capabilities. */
    public static void advertise(CapabilityPages pages) {}

    /**
     * Adds the Ethernet commands, and takes the port's frames. Called anew after each teardown or reset.
     *
     * @param qps SQs and RQs take their numbers from this table's space, as doorbells name them all alike
     */
    public static void install(
            Engine engine,
            Inventory inventory,
            CommandTable commands,
            Domains domains,
            Queues queues,
            Umr umr,
            Port port,
            ObjectTable<?> qps) {}
}
