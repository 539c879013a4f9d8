package org.hcaemu.device.management;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.port.Port;
import org.hcaemu.device.port.Registers;
import org.hcaemu.prm.register.Mcia;
import org.hcaemu.prm.register.ModuleStatus;
import org.hcaemu.prm.register.Pmlp;
import org.hcaemu.prm.register.RegisterId;

/**
 * PMLP and MCIA: a passive copper QSFP28 cable, as SFF-8636 describes one. It is plugged in while there is a carrier.
 */
final class CableModule {
    private static final int LANES = 4;
    private static final int LANE_SHIFT = 16;
    private static final int BUS_ADDRESS = 0x50;
    private static final int MEMORY_BYTES = 256;

    /** Each row is an address and its byte. */
    private static final int[][] FACTS = {
        {0, 0x11}, // QSFP28
        {1, 0x07}, // SFF-8636, revision 2.5 to 2.7
        {2, 0x06}, // no pages, and no interrupt
        {128, 0x11},
        {130, 0x23}, // no separable connector
        {131, 0x88}, // 40GBASE-CR4, and see byte 192
        {139, 0x05}, // 64B/66B
        {140, 0xff}, // for the rate, see byte 222
        {146, 1}, // metres
        {147, 0xa0}, // copper, not equalised
        {192, 0x0b}, // 100GBASE-CR4
        {222, 103}, // 25.75 GBd on each lane
    };

    private final Port port;
    private final long mac;

    CableModule(Port port, long mac) {
        this.port = port;
        this.mac = mac;
    }

    void addTo(Registers registers) {
        registers.addReadOnly(RegisterId.PMLP, Pmlp::new, CableModule::lanes);
        registers.addReadOnly(RegisterId.MCIA, Mcia::new, this::read);
    }

    private static void lanes(Pmlp register) {
        int localPort = register.localPort();
        Registers.requirePort(localPort);
        register.clear()
                .localPort(localPort)
                .width(LANES)
                .lane1ModuleMapping(1 << LANE_SHIFT)
                .lane2ModuleMapping(2 << LANE_SHIFT)
                .lane3ModuleMapping(3 << LANE_SHIFT);
    }

    /** A module without pages shows the same bytes whichever is chosen. */
    private void read(Mcia register) {
        CommandFailure.requireRange("module", register.module(), 0, 0);
        CommandFailure.refuseIf(register.l(), "locking a page");
        CommandFailure.requireRange("size", register.dataSize(), 0, Mcia.DATA_COUNT);
        int from = register.deviceAddress();
        int to = from + register.dataSize();
        register.data(new byte[Mcia.DATA_COUNT]);
        if (!port.hasCarrier()) {
            register.status(ModuleStatus.NOT_CONNECTED);
        } else if (register.i2cDeviceAddress() != BUS_ADDRESS || to > MEMORY_BYTES) {
            register.status(ModuleStatus.I2C_ERROR);
        } else {
            register.status(ModuleStatus.GOOD).data(Arrays.copyOfRange(memory(), from, to));
        }
    }

    private byte[] memory() {
        ByteBuffer memory = ByteBuffer.allocate(MEMORY_BYTES);
        for (int[] fact : FACTS) {
            memory.put(fact[0], (byte) fact[1]);
        }
        memory.put(148, text("hcaemu", 16)) // the vendor
                .put(168, text("QSFP28-DAC-1M", 16)) // the part
                .put(184, text("A1", 2)) // its revision
                .put(196, text("%012X".formatted(mac), 16)) // the serial number
                .put(212, text("240101", 8)); // the date
        return memory.put(191, sum(memory, 128, 191))
                .put(223, sum(memory, 192, 223))
                .array();
    }

    private static byte[] text(String text, int width) {
        return (text + " ".repeat(width - text.length())).getBytes(StandardCharsets.US_ASCII);
    }

    private static byte sum(ByteBuffer memory, int from, int to) {
        return (byte) IntStream.range(from, to).map(memory::get).sum();
    }
}
