package org.hcaemu.cli.serve.qtest;

import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.bus.Memory;
import org.hcaemu.cli.serve.port.Accesses;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.testbed.Machine;
import org.hcaemu.testbed.Rack;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.WirePort;

/** The address space of a machine whose CPU is at the other end of the port. */
public final class QtestMachine {
    /** A step of the clock stops at this many timers; any others then fire together, at its end. */
    private static final int MAX_STOPS = 1_000_000;

    private final QtestRam ram = new QtestRam();
    private final Trace trace = new Trace(this::timeSinceStart);
    private final AdapterConfig config;
    private long timeBeforeReset;
    private Rack rack;
    private Machine machine;

    public QtestMachine(AdapterConfig config) {
        this.config = config;
        powerOn();
    }

    public Trace trace() {
        return trace;
    }

    public Memory memory() {
        return ram;
    }

    private long timeSinceStart() {
        return timeBeforeReset + rack.nanoTime();
    }

    private void powerOn() {
        rack = Rack.inVirtualTime(config.seed(), trace);
        machine = rack.add(NAME, config, ram).enable();
    }

    /** The source of the adapter's events, and its name in {@code irq_intercept_in}. */
    public static final String NAME = "hca";

    /** A new adapter is the surest way to the same bytes as at the start. The old one's reset tells the watchers. */
    void reset() {
        machine.adapter().reset();
        ram.clear();
        timeBeforeReset = timeSinceStart();
        powerOn();
    }

    void interruptsTo(Interrupts handler) {
        machine.interruptsTo(handler);
    }

    WirePort port() {
        return machine.port();
    }

    long now() {
        return rack.nanoTime();
    }

    long nextDeadline() {
        return rack.nextDeadline();
    }

    void runUntilIdle() {
        rack.runUntil(now());
    }

    void step(long nanos) {
        long end = now() + nanos;
        for (int stops = 0; stops < MAX_STOPS && rack.nextDeadline() < end; stops++) {
            rack.runUntil(rack.nextDeadline());
        }
        rack.skipTo(end);
    }

    UnsafeBuffer read(long address, int length) throws BadRequest {
        UnsafeBuffer bytes = new UnsafeBuffer(new byte[length]);
        if (!ram.read(address, bytes, 0, length)) {
            long offset = barOffset(address, length);
            for (int done = 0; done < length; ) {
                int size = Accesses.widest(offset + done, length - done, Long.BYTES);
                Accesses.store(bytes, done, size, machine.bar().read(offset + done, size));
                done += size;
            }
        }
        return bytes;
    }

    void write(long address, DirectBuffer bytes) throws BadRequest {
        if (!QtestRam.contains(address, bytes.capacity())) {
            machine.bar().write(barOffset(address, bytes.capacity()), bytes, 0, bytes.capacity());
        } else if (!ram.write(address, bytes, 0, bytes.capacity())) {
            throw new BadRequest("RAM is full: at most " + (QtestRam.LIMIT >> 20) + " MiB can be written");
        }
    }

    void fill(long address, int length, byte value) throws BadRequest {
        if (value == 0 && QtestRam.contains(address, length)) {
            ram.zero(address, length);
        } else {
            UnsafeBuffer bytes = new UnsafeBuffer(new byte[length]);
            bytes.setMemory(0, length, value);
            write(address, bytes);
        }
    }

    private long barOffset(long address, int length) throws BadRequest {
        if (address < QtestRam.END || address - QtestRam.END > machine.adapter().barSize() - length) {
            throw new BadRequest("%d bytes at 0x%x are neither within RAM nor within BAR 0".formatted(length, address));
        }
        return address - QtestRam.END;
    }
}
