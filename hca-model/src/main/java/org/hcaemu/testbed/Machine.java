package org.hcaemu.testbed;

import org.agrona.DirectBuffer;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.Mmio;
import org.hcaemu.bus.Steppable;
import org.hcaemu.device.Adapter;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.host.driver.InterruptLines;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.WirePort;
import org.hcaemu.wire.WireSink;
import org.jspecify.annotations.Nullable;

/** An adapter in its slot. Whatever reaches the adapter, by MMIO or by its port, also wakes it in the scheduler. */
final class Machine implements Bus {
    private final class WakingBar implements Mmio {
        private final Mmio inner = adapter.bar();

        @Override
        public long read(long offset, int size) {
            return inner.read(offset, size);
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
    long wakeAt = Steppable.NEVER;

    private final HostScheduler scheduler;
    private final Memory memory;
    private final Adapter adapter;
    private final Mmio bar;
    private Interrupts handler = vector -> {};
    private @Nullable InterruptLines driverInterrupts;

    Machine(AdapterConfig config, Memory memory, HostScheduler scheduler, Trace trace) {
        this.scheduler = scheduler;
        this.memory = memory;
        adapter = new Adapter(config, memory, vector -> handler.raise(vector), scheduler.clock(), trace);
        adapter.enable();
        bar = new WakingBar();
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

    Adapter adapter() {
        return adapter;
    }

    WirePort port() {
        return new WakingPort();
    }

    /** Runs the bundled driver's interrupt handlers from now on, whichever host is waiting. */
    void serve(InterruptLines interrupts) {
        driverInterrupts = interrupts;
    }

    int handleInterrupts() {
        return driverInterrupts == null ? 0 : driverInterrupts.doWork();
    }

    private void wake() {
        scheduler.wake(this);
    }
}
