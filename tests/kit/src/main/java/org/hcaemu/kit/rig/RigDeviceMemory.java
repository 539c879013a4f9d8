package org.hcaemu.kit.rig;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.mkey.AllocMemicIn;
import org.hcaemu.prm.mkey.AllocMemicOut;
import org.hcaemu.prm.mkey.DeallocMemicIn;
import org.hcaemu.prm.mkey.DeviceMemoryCapabilities;
import org.hcaemu.prm.mkey.MemicOperation;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.ModifyMemicIn;
import org.hcaemu.prm.mkey.ModifyMemicOut;
import org.hcaemu.prm.mkey.WideAccessMode;

/** An allocation of device memory, anywhere in the window. */
public final class RigDeviceMemory {
    /** Its place in the BAR. */
    public final int start;

    public final int length;

    private final Rig rig;

    public RigDeviceMemory(Rig rig, int length) {
        this.rig = rig;
        this.length = length;
        DeviceMemoryCapabilities window = capabilities(rig);
        start = (int) rig.firmware
                .run(
                        new AllocMemicIn()
                                .allocate()
                                .rangeStartAddr(window.memicBarStartAddr())
                                .rangeSize(window.memicBarSize())
                                .memicSize(length),
                        new AllocMemicOut())
                .memicStartAddr();
    }

    public static DeviceMemoryCapabilities capabilities(Rig rig) {
        DeviceMemoryCapabilities page =
                rig.firmware.capabilities(CapabilityType.DEV_MEM, new DeviceMemoryCapabilities());
        if (!page.memic()) {
            throw new NotAdvertised("memic");
        }
        return page;
    }

    /** A key with all rights, whose address 0 is this offset of the allocation. */
    public int key(int offset, int bytes) {
        return RigRegion.createKey(
                rig,
                RigRegion.allRights(rig, new MkeyContext().allocate())
                        .accessMode1_0(WideAccessMode.MEMIC & 3)
                        .accessMode4_2(WideAccessMode.MEMIC >> 2)
                        .startAddr((long) start + offset)
                        .len(bytes),
                new byte[0]);
    }

    /** Stores whole dwords. */
    public void write(int offset, byte[] bytes) {
        rig.device.store(start + offset, bytes);
    }

    /** Loads whole dwords. */
    public byte[] read(int offset, int bytes) {
        ByteBuffer seen = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
        while (seen.hasRemaining()) {
            seen.putInt(rig.device.load(start + offset + seen.position()));
        }
        return seen.array();
    }

    /** Maps or unmaps the alias for a {@link MemicOperation}, and returns its place in the BAR. */
    public int alias(int change, int operation) {
        return (int) rig.firmware
                .run(
                        new ModifyMemicIn()
                                .allocate()
                                .opMod(change)
                                .memicOperationType(operation)
                                .memicStartAddr(start),
                        new ModifyMemicOut())
                .memicOperationAddr();
    }

    public void free() {
        rig.firmware.run(new DeallocMemicIn().allocate().memicStartAddr(start).memicSize(length));
    }
}
