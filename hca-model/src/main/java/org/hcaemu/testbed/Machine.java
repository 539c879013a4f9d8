package org.hcaemu.testbed;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.Mmio;
import org.hcaemu.device.Adapter;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.host.driver.InterruptLines;
import org.hcaemu.prm.Internal;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.WirePort;
import org.hcaemu.wire.WireSink;
import org.jspecify.annotations.Nullable;

/** An adapter in a {@link Rack}, with its RAM. Whatever reaches it by this BAR or this port also wakes it. */
@Internal
public final class Machine implements Bus {
    private final class WakingBar implements Mmio {
        private final Mmio inner = adapter.bar();

        @Override
        public long read(long offset, int size) {
            return inner.read(offset, size);
        }

        @Override
        public boolean share(long offset, @Nullable MutableDirectBuffer mapped) {
            return inner.share(offset, mapped);
        }

        @Override
        public void write(long offset, int size, long value) {
            inner.write(offset, size, value);
            wake();
        }

        @Override
        public void write(long offset, DirectBuffer from, int index, int length) {
            inner.write(offset, from, index, length);
            wake();
        }
    }

    private final class WakingPort implements WirePort {
        private final WirePort inner = adapter.port();

        @Override
        public void packet(Packet packet) {
            inner.packet(packet);
            wake();
        }

        @Override
        public void frame(DirectBuffer buffer, int offset, int length) {
            inner.frame(buffer, offset, length);
            wake();
        }

        @Override
        public int longestTrain(long destination, int length) {
            return inner.longestTrain(destination, length);
        }

        @Override
        public void plug(WireSink cable) {
            inner.plug(cable);
        }

        @Override
        public void carrier(boolean up) {
            inner.carrier(up);
            wake();
        }
    }

    // The scheduler's state.
    int number;
    boolean awake;
    long lastRound;
    final WakeTimes.Timer timer = new WakeTimes.Timer();

    private final String name;
    private final long mac;
    private final Trace trace;
    private final HostScheduler scheduler;
    private final Memory memory;
    private final Adapter adapter;
    private final Mmio bar;
    private Interrupts handler = vector -> {};
    private @Nullable InterruptLines driverInterrupts;

    Machine(String name, AdapterConfig config, Memory memory, Memory dma, HostScheduler scheduler, Trace trace) {
        this.name = name;
        this.scheduler = scheduler;
        this.memory = memory;
        this.trace = trace;
        mac = config.mac();
        adapter = new Adapter(config, dma, vector -> handler.raise(vector), scheduler.clock(), trace);
        adapter.onFaultWork(() -> scheduler.wake(this));
        bar = new WakingBar();
    }

    /** Does what a platform does before a driver starts, for a driver that has no platform of its own. */
    public Machine enable() {
        adapter.enable();
        return this;
    }

    public String name() {
        return name;
    }

    /** The rack's trace, with this machine as the source. */
    public Trace trace() {
        return trace;
    }

    @Override
    public long nanoTime() {
        return scheduler.clock().nanoTime();
    }

    @Override
    public Mmio bar() {
        return bar;
    }

    @Override
    public Memory memory() {
        return memory;
    }

    @Override
    public void interruptsTo(Interrupts newHandler) {
        handler = newHandler;
    }

    /** Wakes the adapter too, since a driver may have changed a doorbell record, which nothing announces. */
    @Override
    public boolean advance(long deadline) {
        wake();
        return scheduler.advance(deadline);
    }

    public Adapter adapter() {
        return adapter;
    }

    /** The adapter's port, for a cable that does not lead to the rack's switch. */
    public WirePort port() {
        return new WakingPort();
    }

    /** Runs the bundled driver's interrupt handlers from now on, whichever host is waiting. */
    public void serve(InterruptLines interrupts) {
        driverInterrupts = interrupts;
    }

    long mac() {
        return mac;
    }

    int handleInterrupts() {
        return driverInterrupts == null ? 0 : driverInterrupts.doWork();
    }

    private void wake() {
        scheduler.wake(this);
    }
}
