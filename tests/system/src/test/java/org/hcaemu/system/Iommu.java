package org.hcaemu.system;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Memory;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.testbed.Machine;
import org.hcaemu.testbed.Rack;

/** An adapter's way to its RAM, whose pages a test can unmap, and which records the adapter's writes. */
final class Iommu implements Memory {
    /** One DMA write. */
    record Write(long address, int length) {}

    final List<Write> writes = new ArrayList<>();

    private final HostMemory ram = new HostMemory();
    private final Set<Long> unmapped = new HashSet<>();

    /** A machine on its own, whose adapter lies behind this. */
    Machine machine() {
        return Rack.inVirtualTime(0, LinkLayer.ETHERNET)
                .add("hca", AdapterConfig.defaults(), ram, this)
                .enable();
    }

    void unmap(long address) {
        unmapped.add(address >>> 12);
    }

    @Override
    public boolean read(long address, MutableDirectBuffer to, int offset, int length) {
        return isMapped(address) && ram.read(address, to, offset, length);
    }

    @Override
    public boolean write(long address, DirectBuffer from, int offset, int length) {
        writes.add(new Write(address, length));
        return isMapped(address) && ram.write(address, from, offset, length);
    }

    private boolean isMapped(long address) {
        return !unmapped.contains(address >>> 12);
    }
}
