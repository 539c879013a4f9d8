package org.hcaemu.trace;

/** The device is about to write incoming data to host memory. */
public record PayloadWritten(long address, int length) implements Event {
    @Override
    public Topic topic() {
        return Topic.PAYLOAD;
    }

    @Override
    public String summary() {
        return "DMA write of " + length + " bytes at 0x" + Long.toHexString(address);
    }
}
