package org.hcaemu.device;

import java.util.Map;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.Mmio;
import org.hcaemu.bus.PciFunction;
import org.hcaemu.bus.Steppable;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.engine.Awkwardness;
import org.hcaemu.device.engine.BusMaster;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Scheduler;
import org.hcaemu.device.memory.DeviceMemory;
import org.hcaemu.device.pci.ConfigSpace;
import org.hcaemu.device.pci.InitSegmentRegisters;
import org.hcaemu.device.pci.MsixTable;
import org.hcaemu.device.port.Port;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.command.HealthSyndrome;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.WirePort;
import org.jspecify.annotations.Nullable;

/**
 * A ConnectX-5-class adapter. MMIO writes and arriving frames only note work, and {@link #doWork()} does it: call that
 * until it returns 0, and again at {@link #nextDeadline()}. It is not thread-safe.
 *
 * <p>Receive WQEs that are posted to a queue in error are flushed by the next call, with no doorbell and no deadline.
 * By the wall clock it may be a later call, as the adapter looks at such a queue less often the more there are.
 */
public final class Adapter implements PciFunction, Steppable {
    private final ConfigSpace config;
    private final Port port;
    private final Engine engine;
    private final MsixTable msix;
    private final HcaFunction function;
    private final InitSegmentRegisters initSegment;
    private final Traps traps;
    private final AdapterFaults faults;
    private final Mmio bar = new Bar();
    private boolean decodesMemory;

    /** An adapter as it is at power-on, which reaches this memory by DMA. */
    public Adapter(AdapterConfig adapterConfig, Memory dma, Interrupts interrupts, NanoClock clock, Trace trace) {
        int modes = adapterConfig.awkward().stream().mapToInt(mode -> mode.bit).sum();
        Awkwardness awkward = new Awkwardness(modes, adapterConfig.seed());
        traps = new Traps(trace);
        engine = new Engine(
                new BusMaster(dma),
                clock,
                new Scheduler(clock, awkward),
                trace,
                awkward,
                adapterConfig.byWallClock(),
                traps);
        port = new Port(engine, adapterConfig.link());
        config = new ConfigSpace(adapterConfig.link());
        msix = new MsixTable(config, interrupts);
        function = new HcaFunction(adapterConfig, engine, this::interrupt, port);
        initSegment = new InitSegmentRegisters(engine, function.commandQueue(), function::reset);
        faults = new AdapterFaults(traps, function, initSegment.health());
    }

    /** Does what a platform does before a driver starts: turns on the BAR, bus mastering and all MSI-X vectors. */
    public void enable() {
        config.enable();
        configChanged();
        msix.maskAll(false);
    }

    /** The port. */
    @Internal
    public WirePort port() {
        return port;
    }

    /** How many objects of each kind the driver has created and not destroyed. Kinds with none are left out. */
    public Map<String, Integer> liveObjects() {
        return function.liveObjects();
    }

    /** Whether a driver has brought it up, and it has not been torn down, reset or killed since. */
    @Internal
    public boolean isRunning() {
        return function.isRunning();
    }

    /** The ways to make it fail. */
    public AdapterFaults faults() {
        return faults;
    }

    /** Sets whom to tell when a fault has given it work, which no access and no frame has announced. */
    @Internal
    public void onFaultWork(Runnable listener) {
        faults.onWork = listener;
    }

    /** The state of its QPs and CQs, and its faults. Asking changes nothing that a driver can see. */
    public AdapterStatus status() {
        return new AdapterStatus(
                HealthSyndrome.nameOf(initSegment.health().syndrome()),
                function.qps().stream().map(AdapterStatus::of).toList(),
                function.dcts().stream().map(AdapterStatus::of).toList(),
                function.cqs().stream().map(AdapterStatus::of).toList(),
                traps.describe(),
                port.describeSubnet());
    }

    @Override
    public int readConfig(int offset, int size) {
        return config.read(offset, size);
    }

    @Override
    public void writeConfig(int offset, int size, int value) {
        if (config.write(offset, size, value)) {
            reset();
        }
        configChanged();
    }

    @Override
    public Mmio bar() {
        return bar;
    }

    @Override
    public long barSize() {
        return 1L << Limits.LOG_BAR;
    }

    @Override
    public void reset() {
        config.reset();
        msix.reset();
        initSegment.reset(function.isRunning());
        function.reset();
        configChanged();
    }

    @Override
    public int doWork() {
        int done = engine.scheduler().doWork();
        return engine.scheduler().isIdle() ? done + function.pollFailedQueues() : done;
    }

    @Override
    public long nextDeadline() {
        return engine.scheduler().nextDeadline();
    }

    private void interrupt(int vector) {
        if (!traps.losesInterrupt(vector)) {
            msix.raise(vector);
        }
    }

    private void configChanged() {
        decodesMemory = config.decodesMemory();
        engine.memory().enable(config.isBusMaster());
        msix.sendPending();
    }

    /** What nothing answers reads as all ones, as on PCI. */
    private final class Bar implements Mmio {
        private static final int PAGE = 1 << Limits.LOG_PAGE;

        @Override
        public long read(long offset, int size) {
            if (!answers(offset, size)) {
                return size > 0 && size < Long.BYTES ? (1L << (size * Byte.SIZE)) - 1 : -1;
            }
            if (offset >= DeviceMemory.WINDOW) {
                return function.deviceMemory().read(offset, size);
            }
            initSegment.tick();
            long value = 0;
            for (int i = size - 1; i >= 0; i--) {
                value = value << Byte.SIZE | readByte((int) offset + i);
            }
            return value;
        }

        @Override
        public void write(long offset, int size, long value) {
            if (!answers(offset, size)) {
                return;
            }
            if (offset >= DeviceMemory.WINDOW) {
                function.deviceMemory().write(offset, size, value);
                return;
            }
            int inPage = (int) offset % PAGE;
            if (offset >= Limits.FIRST_UAR * PAGE) {
                initSegment.health().onUse("rings a queue's doorbell");
                function.doorbells().write((int) offset / PAGE, inPage, Math.min(size, PAGE - inPage), value);
                return;
            }
            for (int i = 0; i < size; i++) {
                writeByte((int) offset + i, (int) (value >>> (i * Byte.SIZE)) & 0xff);
            }
        }

        @Override
        public boolean share(long offset, @Nullable MutableDirectBuffer mapped) {
            return function.deviceMemory().share(offset, mapped);
        }

        private boolean answers(long offset, int size) {
            return decodesMemory && size > 0 && size <= Long.BYTES && offset >= 0 && offset <= barSize() - size;
        }

        private int readByte(int offset) {
            if (offset < MsixTable.TABLE_OFFSET) {
                return initSegment.readByte(offset);
            }
            return offset < MsixTable.END ? msix.readByte(offset) : 0;
        }

        private void writeByte(int offset, int value) {
            if (offset < MsixTable.TABLE_OFFSET) {
                initSegment.writeByte(offset, value);
            } else {
                msix.writeByte(offset, value);
            }
        }
    }
}
