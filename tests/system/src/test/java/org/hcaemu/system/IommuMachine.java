package org.hcaemu.system;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.Mmio;
import org.hcaemu.bus.Steppable;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.device.Adapter;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.trace.Trace;

/** One adapter behind an IOMMU whose pages a test can unmap, and which records the device's writes. */
final class IommuMachine implements Bus {
    /** One DMA write. */
    record Write(long address, int length) {}

    final List<Write> writes = new ArrayList<>();
    final Adapter adapter;
    final Trace trace;

    private final HostMemory ram = new HostMemory();
    private final VirtualClock clock = new VirtualClock();
    private final Set<Long> unmapped = new HashSet<>();
    private Interrupts handler = vector -> {};

    IommuMachine() {
        Memory iommu = new Memory() {
            @Override
            public boolean read(long address, MutableDirectBuffer to, int offset, int length) {
                return isMapped(address) && ram.read(address, to, offset, length);
            }

            @Override
            public boolean write(long address, DirectBuffer from, int offset, int length) {
                writes.add(new Write(address, length));
                return isMapped(address) && ram.write(address, from, offset, length);
            }
        };
        trace = new Trace(clock);
        adapter = new Adapter(AdapterConfig.defaults(), iommu, vector -> handler.raise(vector), clock, trace);
        adapter.enable();
    }

    void unmap(long address) {
        unmapped.add(address >>> 12);
    }

    private boolean isMapped(long address) {
        return !unmapped.contains(address >>> 12);
    }

    @Override
    public Mmio bar() {
        return adapter.bar();
    }

    @Override
    public Memory memory() {
        return ram;
    }

    @Override
    public void interruptsTo(Interrupts newHandler) {
        handler = newHandler;
    }

    @Override
    public boolean advance(long deadline) {
        if (adapter.doWork() > 0) {
            return true;
        }
        long next = Math.min(adapter.nextDeadline(), deadline);
        if (next != Steppable.NEVER) {
            clock.advanceTo(next);
        }
        return adapter.nextDeadline() <= clock.nanoTime();
    }

    @Override
    public long nanoTime() {
        return clock.nanoTime();
    }
}
