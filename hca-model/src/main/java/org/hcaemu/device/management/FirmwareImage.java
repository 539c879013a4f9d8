package org.hcaemu.device.management;

import java.nio.charset.StandardCharsets;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.pci.InitSegmentRegisters;
import org.hcaemu.device.port.Registers;
import org.hcaemu.prm.register.Mcqi;
import org.hcaemu.prm.register.Mcqs;
import org.hcaemu.prm.register.RegisterId;

/** MCQS and MCQI. The flash memory holds one image, which is running and can't be replaced. */
final class FirmwareImage {
    static final int VERSION =
            InitSegmentRegisters.MAJOR << 24 | InitSegmentRegisters.MINOR << 16 | InitSegmentRegisters.SUBMINOR;
    static final String VERSION_TEXT =
            InitSegmentRegisters.MAJOR + "." + InitSegmentRegisters.MINOR + "." + InitSegmentRegisters.SUBMINOR;

    private static final int BOOT_IMAGE = 1;
    private static final int IN_USE = 2;
    private static final int VERSION_INFO = 1;
    private static final int VERSION_BYTES = 0x7c;

    private FirmwareImage() {}

    static void addTo(Registers registers) {
        registers.addReadOnly(RegisterId.MCQS, Mcqs::new, FirmwareImage::status);
        registers.addReadOnly(RegisterId.MCQI, Mcqi::new, FirmwareImage::version);
    }

    private static void status(Mcqs register) {
        CommandFailure.requireRange("component_index", register.componentIndex(), 0, 0);
        register.clear().lastIndexFlag(true).identifier(BOOT_IMAGE).componentStatus(IN_USE);
    }

    private static void version(Mcqi register) {
        CommandFailure.requireRange("component_index", register.componentIndex(), 0, 0);
        CommandFailure.requireRange("info_type", register.infoType(), VERSION_INFO, VERSION_INFO);
        CommandFailure.requireRange("offset", register.dataOffset(), 0, 0);
        CommandFailure.requireRange("data_size", register.dataSize(), 0, VERSION_BYTES);
        CommandFailure.refuseIf(register.readPendingComponent(), "a pending image");
        int size = register.dataSize();
        register.clear()
                .infoType(VERSION_INFO)
                .infoSize(VERSION_BYTES)
                .dataSize(size)
                .version(VERSION)
                .versionStringLength(VERSION_TEXT.length())
                .versionString(VERSION_TEXT.getBytes(StandardCharsets.US_ASCII));
        register.mutableBuffer()
                .setMemory(register.offset() + Mcqi.SIZE - VERSION_BYTES + size, VERSION_BYTES - size, (byte) 0);
    }
}
