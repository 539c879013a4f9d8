package org.hcaemu.cli.serve.qtest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.Interrupts;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.Mmio;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.testbed.Testbed;
import org.junit.jupiter.api.Test;

/** The bundled driver starts a timer through the port, which then steps to it. */
class QtestClockTest implements Bus, Mmio {
    private static final String WIDTHS = " bw l   q";

    private final QtestMachine machine = new QtestMachine(AdapterConfig.defaults());

    @Test
    void aBareStepGoesToTheNextTimer() {
        RdmaDevice device = RdmaDevice.open(this);
        QueuePair qp = device.allocatePd().createQp(device.createCq(16));
        try (Testbed elsewhere = new Testbed()) {
            elsewhere.addHost("twin");
            RdmaDevice peer = RdmaDevice.open(elsewhere.addHost("unreachable").bus());
            qp.connect(peer.allocatePd().createQp(peer.createCq(16)));
        }
        qp.send().inline(new byte[1]).post();

        long ackTimeout = 4096L << 14;
        assertThat(ask("clock_step")).isEqualTo("OK " + ackTimeout);
        assertThat(ask("clock_step")).isEqualTo("OK " + 2 * ackTimeout);
    }

    private String ask(String request) {
        StringWriter out = new StringWriter();
        try {
            new QtestPort(machine, new PrintWriter(out)).serve(new StringReader(request));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toString().strip();
    }

    @Override
    public long read(long offset, int size) {
        String reply = ask("read" + WIDTHS.charAt(size) + " " + (QtestRam.END + offset));
        return Long.parseUnsignedLong(reply.substring("OK 0x".length()), 16);
    }

    @Override
    public void write(long offset, int size, long value) {
        ask("write" + WIDTHS.charAt(size) + " " + (QtestRam.END + offset) + " " + Long.toUnsignedString(value));
    }

    @Override
    public Mmio bar() {
        return this;
    }

    @Override
    public Memory memory() {
        return machine.memory();
    }

    @Override
    public void interruptsTo(Interrupts handler) {
        machine.host().machine.interruptsTo(handler);
    }

    @Override
    public boolean advance(long deadline) {
        return false;
    }

    @Override
    public long nanoTime() {
        return machine.now();
    }
}
