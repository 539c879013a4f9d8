package org.hcaemu.kit.bus;

import java.util.HexFormat;
import java.util.List;

/** Writes down what is done to a device as a scenario's steps, and what it answers as their expectations. */
public final class Transcript extends ForwardingDevice {
    private static final HexFormat HEX = HexFormat.of();

    private final StringBuilder steps = new StringBuilder();

    public Transcript(TestedDevice device) {
        super(device);
    }

    /** The scenario's {@code hosts} and {@code steps}. */
    public String yaml() {
        return "hosts:\n  device: {driver: false}\nsteps:\n" + steps;
    }

    @Override
    public void note(String text) {
        steps.append("  # ").append(text).append('\n');
    }

    @Override
    public byte[] read(long address, int length) {
        byte[] bytes = super.read(address, length);
        memory("expect", address, bytes);
        return bytes;
    }

    @Override
    public void write(long address, byte[] bytes) {
        memory("overwrite", address, bytes);
        super.write(address, bytes);
    }

    @Override
    public int load(int offset) {
        int value = super.load(offset);
        step("mmio_read: {offset: 0x" + Integer.toHexString(offset) + ", equals: 0x" + Integer.toHexString(value)
                + "}");
        return value;
    }

    @Override
    public void store(int offset, byte[] bytes) {
        step("mmio_write: {offset: 0x" + Integer.toHexString(offset) + ", " + hex(bytes) + "}");
        step("wait: 0ns");
        super.store(offset, bytes);
    }

    @Override
    public void pass(long nanos) {
        step("wait: " + nanos + "ns");
        super.pass(nanos);
    }

    @Override
    public void frameIn(byte[] frame) {
        step("frame_in: {" + hex(frame) + "}");
        step("wait: 0ns");
        super.frameIn(frame);
    }

    @Override
    public List<byte[]> takeFrames() {
        List<byte[]> frames = super.takeFrames();
        frames.forEach(frame -> step("expect_frame: {" + hex(frame) + "}"));
        step("expect_no_frame: device");
        return frames;
    }

    @Override
    public List<Integer> takeInterrupts() {
        List<Integer> vectors = super.takeInterrupts();
        step("expect_interrupts: {vectors: " + vectors + "}");
        return vectors;
    }

    private void memory(String name, long address, byte[] bytes) {
        if (bytes.length > 0) {
            step(name + ": {at: device, address: 0x" + Long.toHexString(address) + ", " + hex(bytes) + "}");
        }
    }

    private static String hex(byte[] bytes) {
        return "hex: \"" + HEX.formatHex(bytes) + "\"";
    }

    private void step(String text) {
        steps.append("  - ").append(text).append('\n');
    }
}
