package org.hcaemu.exec.process;

import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns the DMA of a message's packets into a few system calls, as one call costs as much as copying 16 KiB.
 *
 * <p>It keeps to what PCI allows a card. Writes become visible in their order. What has been read ahead serves the next
 * packet until a doorbell record is read, and other reads only until that or any write. So payload is never older than
 * the doorbell that announces it, or than a write to it.
 */
@SuppressWarnings("ReferenceEquality") // a mapping or client is itself alone
final class Bursts {
    private static final int CAPACITY = 128 << 10;
    /** No ring's entry is read or written in a piece this large, so such a piece is payload. */
    static final int PAYLOAD = 1024;

    private final Iommu.StaleDma stale;
    private final UnsafeBuffer ahead = Libc.allocate(CAPACITY);
    private final UnsafeBuffer words = Libc.allocate(PAYLOAD + 2 * Long.BYTES);
    private final UnsafeBuffer behind = Libc.allocate(CAPACITY);

    private @Nullable Mapping reading;
    private long aheadStart;
    private long aheadEnd;
    /** No doorbell record has been read since the last payload. */
    private boolean inMessage;
    /** Nothing has been written, and no doorbell record read, since it was read ahead. */
    private boolean unwritten;
    /** The current run of reads of payload, each of which began where the last one ended. */
    private long runStart;

    private long runEnd;
    /** The next run is likely to be as long as the last. */
    private long lastRun;

    private @Nullable Mapping writing;
    private long behindStart;
    private int behindLength;

    Bursts(Iommu.StaleDma stale) {
        this.stale = stale;
    }

    boolean read(Mapping mapping, long address, MutableDirectBuffer to, int offset, int length) {
        boolean follows = mapping == reading && address == runEnd;
        boolean fresh = (follows && inMessage) || (mapping == reading && unwritten && length >= PAYLOAD);
        if (fresh && address >= aheadStart && address + length <= aheadEnd) {
            to.putBytes(offset, ahead, (int) (address - aheadStart), length);
            advance(mapping, address, follows, length);
            return true;
        }
        flush();
        if (length > CAPACITY) {
            return read(mapping, address, to, offset, CAPACITY)
                    && read(mapping, address + CAPACITY, to, offset + CAPACITY, length - CAPACITY);
        }
        return length < PAYLOAD
                ? readWords(mapping, address, to, offset, length)
                : readAhead(mapping, address, follows, to, offset, length);
    }

    /** The kernel may copy fewer than eight bytes one by one, and so tear a counter that the process is storing. */
    private boolean readWords(Mapping mapping, long address, MutableDirectBuffer to, int offset, int length) {
        int skipped = (int) (address % Long.BYTES);
        int span = BitUtil.align(skipped + length, Long.BYTES);
        boolean whole = mapping.client.read(address - skipped, words, span) == span;
        to.putBytes(offset, words, skipped, length);
        inMessage &= length > QpDoorbellRecord.SIZE;
        unwritten &= length > QpDoorbellRecord.SIZE;
        return whole;
    }

    private boolean readAhead(
            Mapping mapping, long address, boolean follows, MutableDirectBuffer to, int offset, int length) {
        advance(mapping, address, follows, length);
        long run = address - runStart;
        long wanted = Math.min(lastRun > run ? lastRun - run : run, Math.min(CAPACITY, mapping.remaining(address)));
        long got = mapping.client.read(address, ahead, (int) Math.max(length, wanted));
        aheadStart = address;
        aheadEnd = address + Math.max(got, 0);
        unwritten = true;
        to.putBytes(offset, ahead, 0, length);
        return got >= length;
    }

    private void advance(Mapping mapping, long address, boolean follows, int length) {
        if (!follows) {
            lastRun = runEnd - runStart;
            reading = mapping;
            runStart = address;
        }
        runEnd = address + length;
        inMessage = true;
    }

    void write(Mapping mapping, long address, DirectBuffer from, int offset, int length) {
        if (length > CAPACITY) {
            write(mapping, address, from, offset, CAPACITY);
            write(mapping, address + CAPACITY, from, offset + CAPACITY, length - CAPACITY);
            return;
        }
        if (reading != null
                && reading.client == mapping.client
                && address < aheadEnd
                && address + length > aheadStart) {
            aheadEnd = aheadStart;
        }
        unwritten = false;
        if (mapping != writing || address != behindStart + behindLength || length > CAPACITY - behindLength) {
            flush();
            writing = mapping;
            behindStart = address;
        }
        behind.putBytes(behindLength, from, offset, length);
        behindLength += length;
        if (length < PAYLOAD) {
            flush();
        }
    }

    void settle() {
        flush();
        aheadEnd = aheadStart;
    }

    void flush() {
        Mapping mapping = writing;
        if (mapping != null) {
            int length = behindLength;
            writing = null;
            behindLength = 0;
            int written = (int) Math.max(0, mapping.client.write(behindStart, behind, length));
            if (written < length && !mapping.client.isDead()) {
                stale.report(mapping, true, behindStart + written, length - written);
            }
        }
    }
}
