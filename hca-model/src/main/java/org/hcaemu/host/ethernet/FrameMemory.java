package org.hcaemu.host.ethernet;

import java.util.Set;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.prm.wqe.DataSegment;
import org.jspecify.annotations.Nullable;

/** The buffers of one queue, under a key of their own or under the reserved lkey. */
final class FrameMemory {
    final HostBuffer buffer;

    private final @Nullable MemoryRegion region;
    private final int key;

    /** Under the reserved lkey the pages are of 2 MiB, and no piece may cross from one to the next. */
    FrameMemory(Nic nic, long length, boolean reservedLkey, Rollback rollback) {
        buffer = rollback.add(reservedLkey ? nic.driver().space().allocateHuge(length) : nic.device.allocate(length));
        region = reservedLkey ? null : rollback.add(nic.pd.register(buffer, Set.of(Access.LOCAL_WRITE)));
        key = region == null ? nic.driver().reservedLkey() : region.lkey();
    }

    void describe(DataSegment segment, long offset, int length) {
        long address = region == null ? buffer.deviceAddress(offset) : region.address() + offset;
        segment.clear().byteCount(length).lkey(key).addr(address);
    }

    void close() {
        if (region != null) {
            region.close();
        }
        buffer.close();
    }
}
