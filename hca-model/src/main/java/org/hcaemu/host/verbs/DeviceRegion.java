package org.hcaemu.host.verbs;

import java.util.Set;
import org.agrona.DirectBuffer;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.WideAccessMode;

/** Registered device memory. Its addresses start at 0. */
public final class DeviceRegion extends Region {
    private final DeviceBuffer buffer;
    private final long start;

    DeviceRegion(ProtectionDomain domain, DeviceBuffer buffer, long offset, long length, Set<Access> access) {
        super(domain, input(buffer, offset, length, access), context -> {});
        this.buffer = buffer;
        start = offset;
        buffer.hold();
    }

    /** The device memory that the region lies in. */
    public DeviceBuffer buffer() {
        return buffer;
    }

    @Override
    void releaseMemory() {
        buffer.letGo();
    }

    @Override
    boolean writeBehind(long offset, DirectBuffer from, int index, int count) {
        byte[] bytes = new byte[count];
        from.getBytes(index, bytes);
        buffer.put(start + offset, bytes);
        return true;
    }

    private static CreateMkeyIn input(DeviceBuffer buffer, long offset, long length, Set<Access> access) {
        buffer.requireRange(offset, length);
        CreateMkeyIn in = new CreateMkeyIn().allocate();
        Access.grant(in.memoryKeyMkeyEntry(), access)
                .accessMode1_0(WideAccessMode.MEMIC & 3)
                .accessMode4_2(WideAccessMode.MEMIC >> 2)
                .startAddr(buffer.barOffset() + offset)
                .len(length);
        return in;
    }
}
