package org.hcaemu.exec;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.Mmio;
import org.hcaemu.bus.Steppable;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.exec.process.Iommu;
import org.hcaemu.fabric.Link;
import org.hcaemu.testbed.Machine;
import org.hcaemu.testbed.Rack;
import org.hcaemu.wire.WirePort;

/** Puts adapters in a rack, with their DMA through the IOMMU. The rest of the server has only their buses. */
public final class Wiring implements Steppable {
    /** Frames from outside wake only the server's own loop, so a driver that waits looks this often. */
    private static final long LONGEST_WAIT = TimeUnit.MILLISECONDS.toNanos(1);

    private final Rack rack;
    private final Iommu iommu;
    private final List<Steppable> parts = new ArrayList<>();

    /** An adapter in its machine, as its driver sees it. */
    public final class Slot implements Bus {
        private final HostMemory ram = new HostMemory();
        private final Machine machine;
        private final Link link;

        private Slot(String name, AdapterConfig config) {
            machine = rack.add(name, config, ram, iommu.viewOf(ram, false)).enable();
            link = rack.connect(machine);
        }

        public Machine machine() {
            return machine;
        }

        public Link link() {
            return link;
        }

        /** What the adapter can reach, for those who watch it. */
        public Memory observed() {
            return iommu.viewOf(ram, true);
        }

        @Override
        public long nanoTime() {
            return rack.nanoTime();
        }

        @Override
        public Mmio bar() {
            return machine.bar();
        }

        @Override
        public Memory memory() {
            return ram;
        }

        @Override
        public void interruptsTo(Interrupts handler) {
            machine.interruptsTo(handler);
        }

        @Override
        public boolean advance(long deadline) {
            // Work counts also past the deadline, since the server may have been stopped with its job.
            if (doWork() > 0) {
                return true;
            }
            long now = nanoTime();
            LockSupport.parkNanos(Math.min(Math.min(deadline, nextDeadline()) - now, LONGEST_WAIT));
            return now < deadline;
        }
    }

    Wiring(Rack rack, Iommu iommu) {
        this.rack = rack;
        this.iommu = iommu;
        parts.add(rack);
    }

    Slot add(String name, AdapterConfig config) {
        return new Slot(name, config);
    }

    <T extends WirePort & Steppable> void attach(String name, T port) {
        rack.fabric().attach(name, port);
        parts.add(port);
    }

    @Override
    public int doWork() {
        int work = 0;
        iommu.settle();
        for (int i = 0; i < parts.size(); i++) {
            work += parts.get(i).doWork();
            iommu.settle();
        }
        return work;
    }

    @Override
    public long nextDeadline() {
        long deadline = NEVER;
        for (int i = 0; i < parts.size(); i++) {
            deadline = Math.min(deadline, parts.get(i).nextDeadline());
        }
        return deadline;
    }
}
