package org.hcaemu.device.management;

import java.util.stream.IntStream;
import org.hcaemu.device.command.CapabilityPages;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.FirmwareWrites;
import org.hcaemu.device.port.Port;
import org.hcaemu.device.port.Registers;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.register.DebugCapabilities;
import org.hcaemu.prm.register.Mcam;
import org.hcaemu.prm.register.Pcam;
import org.hcaemu.prm.register.RegisterId;

/** Adds the registers that an operator's tools use, and those that list all registers. */
public final class Management {
    private static final int PORT_REGISTERS = 0x5000;
    private static final int MANAGEMENT_REGISTERS = 0x9000;
    private static final int GROUP = 128;
    private static final int LAST_GROUP = 3;

    private Management() {}

    /** Linux lets pause be set only on a function that manages its port. */
    public static void advertise(CapabilityPages pages) {
        pages.general()
                .vportGroupManager(true)
                .pcamReg(true)
                .mcamReg(true)
                .beaconLed(true)
                .debug(true)
                .fastTeardown(true)
                .generalNotificationEvent(true)
                .pciSyncForFwUpdateEvent(true);
        pages.page(CapabilityType.DEBUG, new DebugCapabilities())
                .coreDumpGeneral(true)
                .resourceDump(true);
    }

    public static void add(
            Engine engine,
            Inventory inventory,
            CommandTable commands,
            EventQueues eqs,
            Port port,
            long mac,
            FirmwareWrites memory) {
        Registers registers = port.registers();
        FirmwareImage.addTo(registers);
        new FirmwareReset(engine.scheduler(), eqs).addTo(registers);
        new Tracer(engine, inventory, eqs, memory).addTo(registers);
        new ResourceDumps(commands, memory).addTo(registers);
        new CableModule(port, mac).addTo(registers);
        new Beacon(engine).addTo(registers);
        registers.addReadOnly(RegisterId.PCAM, Pcam::new, register -> {
            int[] mask = mask(registers, PORT_REGISTERS, register.featureGroup(), register.accessRegGroup());
            int group = register.accessRegGroup();
            register.clear().accessRegGroup(group);
            IntStream.range(0, mask.length).forEach(i -> register.accessRegCapMask(i, mask[i]));
        });
        registers.addReadOnly(RegisterId.MCAM, Mcam::new, register -> {
            int[] mask = mask(registers, MANAGEMENT_REGISTERS, register.featureGroup(), register.accessRegGroup());
            int group = register.accessRegGroup();
            register.clear().accessRegGroup(group);
            IntStream.range(0, mask.length).forEach(i -> register.accessRegCapMask(i, mask[i]));
        });
    }

    private static int[] mask(Registers registers, int first, int features, int group) {
        CommandFailure.requireRange("feature_group", features, 0, 0);
        CommandFailure.requireRange("access_reg_group", group, 0, LAST_GROUP);
        int[] mask = new int[GROUP / Integer.SIZE];
        for (int bit = 0; bit < GROUP; bit++) {
            if (registers.has(first + group * GROUP + bit)) {
                mask[mask.length - 1 - bit / Integer.SIZE] |= 1 << (bit % Integer.SIZE);
            }
        }
        return mask;
    }
}
