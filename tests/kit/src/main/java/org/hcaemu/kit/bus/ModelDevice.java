package org.hcaemu.kit.bus;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Memory;
import org.hcaemu.device.Adapter;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.testbed.Machine;
import org.hcaemu.testbed.Rack;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.EncodingSink;
import org.jspecify.annotations.Nullable;

/** The built-in adapter, in this process. */
public class ModelDevice implements TestedDevice {
    private static final int MAX_STEPS = 20_000;

    private final AdapterConfig config;
    private final List<byte[]> frames = new ArrayList<>();
    private final List<Integer> interrupts = new ArrayList<>();
    private Rack rack = Rack.inVirtualTime(0, LinkLayer.ETHERNET);
    private @Nullable Machine machine;

    /** A device that is ready after its first {@link #reset}. */
    public ModelDevice(AdapterConfig config) {
        this.config = config;
    }

    @Override
    public void reset() {
        frames.clear();
        interrupts.clear();
        rack = Rack.inVirtualTime(0, config.link());
        listenTo(rack.trace());
        Memory ram = new HostMemory();
        machine = rack.add("hca", config, ram, dma(ram)).enable();
        machine.interruptsTo(interrupts::add);
        machine.port().plug(new Cable());
    }

    /** The way from the adapter to its RAM. */
    protected Memory dma(Memory ram) {
        return ram;
    }

    /** Is given the trace of each new adapter. */
    protected void listenTo(Trace trace) {}

    /** Works until the adapter is idle and the clock has reached a time. */
    protected void runUntil(long time) {
        if (!work(time, MAX_STEPS)) {
            throw new IllegalStateException("the adapter is still busy after " + MAX_STEPS + " steps");
        }
    }

    /** Takes up to this many steps, and returns whether that was enough. */
    protected final boolean work(long until, int steps) {
        for (int i = 0; i < steps; i++) {
            if (!advance(until)) {
                return true;
            }
        }
        return false;
    }

    /** Moves the clock, whatever work is left. */
    protected final void skipTo(long time) {
        rack.skipTo(time);
    }

    protected boolean advance(long deadline) {
        return machine().advance(deadline);
    }

    public final Adapter adapter() {
        return machine().adapter();
    }

    private Machine machine() {
        return Objects.requireNonNull(machine);
    }

    @Override
    public byte[] read(long address, int length) {
        byte[] bytes = new byte[length];
        machine().memory().read(address, new UnsafeBuffer(bytes), 0, length);
        return bytes;
    }

    @Override
    public void write(long address, byte[] bytes) {
        machine().memory().write(address, new UnsafeBuffer(bytes), 0, bytes.length);
        pass(0);
    }

    @Override
    public int load(int offset) {
        return (int) machine().bar().read(offset, Integer.BYTES);
    }

    @Override
    public void store(int offset, byte[] bytes) {
        machine().bar().write(offset, new UnsafeBuffer(bytes), 0, bytes.length);
        pass(0);
    }

    @Override
    public void pass(long nanos) {
        runUntil(rack.nanoTime() + nanos);
    }

    @Override
    public void frameIn(byte[] frame) {
        machine().port().frame(new UnsafeBuffer(frame), 0, frame.length);
        pass(0);
    }

    @Override
    public List<byte[]> takeFrames() {
        return drain(frames);
    }

    @Override
    public List<Integer> takeInterrupts() {
        return drain(interrupts);
    }

    static <T> List<T> drain(List<T> list) {
        List<T> taken = List.copyOf(list);
        list.clear();
        return taken;
    }

    private final class Cable extends EncodingSink {

        @Override
        public void frame(DirectBuffer buffer, int offset, int length) {
            byte[] frame = new byte[length];
            buffer.getBytes(offset, frame);
            frames.add(frame);
        }
    }
}
