package org.hcaemu.trace;

/** An MMO WQE has copied local memory. The addresses are those under its keys. */
public record MemoryCopied(int qpn, long from, long to, int bytes) implements Event {
    @Override
    public Topic topic() {
        return Topic.WQE;
    }

    @Override
    public String summary() {
        return QueueKind.SEND.label(qpn) + " has copied " + bytes + " bytes from 0x" + Long.toHexString(from) + " to 0x"
                + Long.toHexString(to);
    }
}
