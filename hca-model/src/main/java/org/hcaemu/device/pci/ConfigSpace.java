package org.hcaemu.device.pci;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.PciFunction;
import org.hcaemu.device.command.Limits;

/** Configuration space: 4 KiB of registers, with a mask of the bits that software can write. */
public final class ConfigSpace {
    private static final int COMMAND = 0x04;
    private static final int MEMORY_SPACE = 1 << 1;
    private static final int BUS_MASTER = 1 << 2;

    private static final int CLASS = 0x08;
    private static final int INFINIBAND_CONTROLLER = 0x0207_0000;
    private static final int POWER = 0x40;
    private static final int VPD = 0x48;
    private static final int EXPRESS = 0x60;
    private static final int MSIX = 0x9c;
    private static final int VENDOR = 0xc0;

    private static final int DEVICE_CONTROL = EXPRESS + 8;
    private static final int FUNCTION_LEVEL_RESET = 1 << 15;
    private static final int MSIX_ENABLE = 1 << 31;
    private static final int MSIX_MASK_ALL = 1 << 30;
    private static final int VPD_FLAG = 1 << 31;
    private static final int VPD_ADDRESS = 0x7fff;
    private static final int VENDOR_COUNTER = VENDOR + 8;
    private static final int VENDOR_SEMAPHORE = VENDOR + 12;

    /** Each row is a dword's offset, its value after reset, and its writable bits. */
    private static final int[][] REGISTERS = {
        {0x00, 0x1017_15b3, 0}, // ConnectX-5, Mellanox
        {COMMAND, 0x0010_0000, 0x0546},
        {CLASS, 0x0200_0000, 0}, // an Ethernet controller, revision 0
        {0x0c, 0, 0xff},
        {0x10, 0x0c, -(1 << Limits.LOG_BAR)}, // BAR 0: 64 bits, prefetchable
        {0x14, 0, -1},
        {0x2c, 0x0080_15b3, 0},
        {0x34, EXPRESS, 0},
        {0x3c, 0x01ff, 0xff}, // interrupt pin A
        {POWER, 0x81c3_0001, 0},
        {POWER + 4, 0x08, 0x0103},
        {VPD, MSIX << 8 | 0x03, 0xffff_0000},
        {EXPRESS, 0x0002_0010 | VPD << 8, 0},
        {EXPRESS + 4, 0x11e0_8fe2, 0},
        {DEVICE_CONTROL, 0x2810, 0x7fff},
        {EXPRESS + 0x0c, 0x0041_7104, 0}, // 16 GT/s, x16
        {EXPRESS + 0x10, 0x1104_0000, 0x00cb},
        {EXPRESS + 0x24, 0x0001_0017, 0},
        {EXPRESS + 0x28, 0, 0x005f},
        {EXPRESS + 0x2c, 0x0180_001e, 0},
        {EXPRESS + 0x30, 0x001e_0004, 0x000f},
        {MSIX, (Limits.MSIX_VECTORS - 1) << 16 | VENDOR << 8 | 0x11, MSIX_ENABLE | MSIX_MASK_ALL},
        {MSIX + 4, MsixTable.TABLE_OFFSET, 0},
        {MSIX + 8, MsixTable.PENDING_OFFSET, 0},
        {VENDOR, 0x0018_0009 | POWER << 8, 0},
        {VENDOR + 4, 0, 0xffff}, // the gateway's address space; its status bits stay 0, as it reaches none
        {VENDOR + 0x10, 0, -1},
        {VENDOR + 0x14, 0, -1},
        {0x100, 0x1501_0001, 0}, // advanced error reporting
        {0x108, 0, 0x003f_f010},
        {0x10c, 0x0006_2010, 0x003f_f010},
        {0x114, 0x2000, 0x31c1},
        {0x150, 0x1801_000e, 0}, // alternative routing IDs
        {0x180, 0x1c01_0010, 0}, // SR-IOV, with no virtual functions
        {0x198, 0x1018_0000, 0},
        {0x19c, 0x0553, 0},
        {0x1a0, 1, 0x0553},
        {0x1c0, 0x0001_0019, 0}, // secondary PCI Express
    };

    /** Vital product data: the name, a read-only part that holds only its checksum, and the end tag. */
    private static final byte[] PRODUCT_DATA = productData("hcaemu ConnectX-5");

    private final int[] dwords = new int[PciFunction.CONFIG_SIZE / Integer.BYTES];

    private final LinkLayer link;

    public ConfigSpace(LinkLayer link) {
        this.link = link;
        reset();
    }

    public void reset() {
        Arrays.fill(dwords, 0);
        for (int[] register : REGISTERS) {
            dwords[register[0] / Integer.BYTES] = register[1];
        }
        if (link == LinkLayer.INFINIBAND) {
            dwords[CLASS / Integer.BYTES] = INFINIBAND_CONTROLLER;
        }
    }

    /** Turns on what a platform and a driver do before use: the BAR, bus mastering and MSI-X. */
    public void enable() {
        dwords[COMMAND / Integer.BYTES] |= MEMORY_SPACE | BUS_MASTER;
        dwords[MSIX / Integer.BYTES] |= MSIX_ENABLE;
    }

    public boolean decodesMemory() {
        return (get(COMMAND) & MEMORY_SPACE) != 0;
    }

    public boolean isBusMaster() {
        return (get(COMMAND) & BUS_MASTER) != 0;
    }

    /** Whether an unmasked vector may be sent. */
    public boolean sendsMsix() {
        return (get(MSIX) & (MSIX_ENABLE | MSIX_MASK_ALL)) == MSIX_ENABLE && isBusMaster();
    }

    /** An access that is not within one dword reads all ones. */
    public int read(int offset, int size) {
        if (!isValid(offset, size)) {
            return -1;
        }
        int value = get(offset) >>> shift(offset) & ones(size);
        if (offset == VENDOR_COUNTER) {
            // Each reader gets another ticket, to write to the semaphore.
            dwords[VENDOR_COUNTER / Integer.BYTES]++;
        }
        return value;
    }

    /** Returns true if the write asks for a function-level reset. */
    public boolean write(int offset, int size, int value) {
        if (!isValid(offset, size)) {
            return false;
        }
        int aligned = offset & -Integer.BYTES;
        int bits = (value & ones(size)) << shift(offset);
        int mask = ones(size) << shift(offset) & writable(aligned, bits);
        dwords[aligned / Integer.BYTES] = (get(aligned) & ~mask) | (bits & mask);
        if (aligned == VPD && mask != 0) {
            accessProductData();
        }
        return aligned == DEVICE_CONTROL && (bits & FUNCTION_LEVEL_RESET) != 0;
    }

    private int writable(int offset, int bits) {
        if (offset == VENDOR_SEMAPHORE) {
            return get(VENDOR_SEMAPHORE) == 0 || bits == 0 ? -1 : 0;
        }
        for (int[] register : REGISTERS) {
            if (register[0] == offset) {
                return register[2];
            }
        }
        return 0;
    }

    /** A read or write ends at once, which flips the flag. A write changes nothing. */
    private void accessProductData() {
        int address = get(VPD) >>> Short.SIZE & VPD_ADDRESS;
        int data = 0;
        for (int i = 0; i < Integer.BYTES && address + i < PRODUCT_DATA.length; i++) {
            data |= (PRODUCT_DATA[address + i] & 0xff) << (i * Byte.SIZE);
        }
        dwords[VPD / Integer.BYTES + 1] = data;
        dwords[VPD / Integer.BYTES] ^= VPD_FLAG;
    }

    private static byte[] productData(String name) {
        ByteBuffer data = ByteBuffer.allocate(name.length() + 11).order(ByteOrder.LITTLE_ENDIAN);
        data.put((byte) 0x82).putShort((short) name.length()).put(name.getBytes(StandardCharsets.US_ASCII));
        data.put((byte) 0x90).putShort((short) 4).put(new byte[] {'R', 'V', 1});
        int sum = 0;
        for (byte each : data.array()) {
            sum += each;
        }
        return data.put((byte) -sum).put((byte) 0x78).array();
    }

    private int get(int offset) {
        return dwords[offset / Integer.BYTES];
    }

    private static boolean isValid(int offset, int size) {
        return offset >= 0
                && offset < PciFunction.CONFIG_SIZE
                && size > 0
                && size <= Integer.BYTES - offset % Integer.BYTES;
    }

    private static int shift(int offset) {
        return offset % Integer.BYTES * Byte.SIZE;
    }

    private static int ones(int size) {
        return -1 >>> (Integer.SIZE - size * Byte.SIZE);
    }
}
