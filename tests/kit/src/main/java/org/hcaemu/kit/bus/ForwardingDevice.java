package org.hcaemu.kit.bus;

import java.util.List;

/** Stands between the kit and a device. A subclass changes or notes what passes. */
public class ForwardingDevice implements TestedDevice {
    private final TestedDevice device;

    protected ForwardingDevice(TestedDevice device) {
        this.device = device;
    }

    @Override
    public void reset() {
        device.reset();
    }

    @Override
    public byte[] read(long address, int length) {
        return device.read(address, length);
    }

    @Override
    public void write(long address, byte[] bytes) {
        device.write(address, bytes);
    }

    @Override
    public int load(int offset) {
        return device.load(offset);
    }

    @Override
    public void store(int offset, byte[] bytes) {
        device.store(offset, bytes);
    }

    @Override
    public void pass(long nanos) {
        device.pass(nanos);
    }

    @Override
    public void frameIn(byte[] frame) {
        device.frameIn(frame);
    }

    @Override
    public List<byte[]> takeFrames() {
        return device.takeFrames();
    }

    @Override
    public List<Integer> takeInterrupts() {
        return device.takeInterrupts();
    }

    @Override
    public void close() {
        device.close();
    }
}
