package org.hcaemu.device.port;

import java.util.ArrayDeque;
import java.util.Queue;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.engine.Scheduler;
import org.hcaemu.device.engine.Task;
import org.hcaemu.prm.register.PortLoopback;
import org.hcaemu.prm.register.Pplr;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.WireSink;

/** PPLR: takes the place of the cable, and gives the port back what it sends. That arrives in a task of its own. */
final class PhyLoopback extends Task implements WireSink {
    private final Port port;
    private final Scheduler scheduler;
    private final PacketCodec codec = new PacketCodec();
    private final Queue<byte[]> frames = new ArrayDeque<>();
    private boolean on;

    PhyLoopback(Port port, Scheduler scheduler) {
        this.port = port;
        this.scheduler = scheduler;
    }

    boolean isOn() {
        return on;
    }

    void access(Pplr register, boolean write) {
        Registers.requirePort(register.localPort());
        if (write) {
            CommandFailure.refuseIf((register.lbEn() & ~PortLoopback.PHY_LOCAL) != 0, "a loopback but the local one");
            on = register.lbEn() != 0;
        }
        register.clear().localPort(Port.NUMBER).lbCap(PortLoopback.PHY_LOCAL).lbEn(on ? PortLoopback.PHY_LOCAL : 0);
    }

    @Override
    public void packet(Packet packet) {
        frames.add(codec.toFrame(packet));
        scheduler.wake(this);
    }

    @Override
    public void frame(DirectBuffer buffer, int offset, int length) {
        byte[] frame = new byte[length];
        buffer.getBytes(offset, frame);
        frames.add(frame);
        scheduler.wake(this);
    }

    @Override
    protected void run() {
        for (byte[] frame = frames.poll(); frame != null; frame = frames.poll()) {
            port.arrive(new UnsafeBuffer(frame), 0, frame.length);
        }
    }
}
