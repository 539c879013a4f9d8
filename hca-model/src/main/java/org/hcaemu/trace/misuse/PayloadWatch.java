package org.hcaemu.trace.misuse;

import java.util.List;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.agrona.collections.Hashing;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.trace.PayloadWritten;
import org.hcaemu.trace.WqeAnnounced.Span;

/** Notices changes of payload. What the device itself writes there, as in a ping-pong on one buffer, is excused. */
final class PayloadWatch {
    /** How much of one WQE's payload is watched. */
    private static final int BYTE_LIMIT = 256 << 10;

    private static final int PAGE = HostMemory.PAGE_SIZE;
    private static final int SLOTS = 2048;
    private static final int RECENT = 256;

    private final Witness witness;
    private final CRC32C crc = new CRC32C();

    /** For each hash of a page, the stamp of the device's last write to it. A collision can only excuse too much. */
    private final long[] written = new long[SLOTS];

    /** The device's latest writes, by their stamps. These tell apart buffers that share a page. */
    private final PayloadWritten[] recent = new PayloadWritten[RECENT];

    private long stamp;
    /** The stamp at which a key last lost or changed pages. */
    private long moved;

    PayloadWatch(Witness witness) {
        this.witness = witness;
    }

    private int slot(long address) {
        return Hashing.hash(witness.identify(address) & -PAGE, SLOTS - 1);
    }

    void onDeviceWrite(PayloadWritten write) {
        stamp++;
        recent[(int) (stamp % RECENT)] = write;
        for (long done = 0; done < write.length(); done += PAGE) {
            written[slot(write.address() + done)] = stamp;
        }
        written[slot(write.address() + write.length() - 1)] = stamp;
    }

    /** Pages of payload that is in flight may be put to other use from now on. */
    void onPagesMoved() {
        moved = ++stamp;
    }

    /** Counts the device's writes. */
    long stamp() {
        return stamp;
    }

    /** Computes the {@link #checksum} of a payload. Returns false if it is not mapped. */
    boolean read(List<Span> payload) {
        crc.reset();
        int left = BYTE_LIMIT;
        for (int i = 0; i < payload.size(); i++) {
            Span span = payload.get(i);
            int length = Math.min(span.length(), left);
            left -= length;
            for (int done = 0; done < length; done += PAGE) {
                int step = Math.min(PAGE, length - done);
                if (!witness.read(span.address() + done, step)) {
                    return false;
                }
                crc.update(witness.scratch.byteArray(), 0, step);
            }
        }
        return true;
    }

    int checksum() {
        return (int) crc.getValue();
    }

    /** Whether something other than the device has changed a payload that had this checksum at this stamp. */
    boolean hasChanged(List<Span> payload, int checksumThen, long stampThen) {
        return moved <= stampThen
                && read(payload)
                && checksum() != checksumThen
                && payload.stream().noneMatch(span -> wasWritten(span, stampThen));
    }

    private boolean wasWritten(Span span, long since) {
        int length = Math.min(span.length(), BYTE_LIMIT);
        if (!witness.concurrent && stamp - since <= RECENT) {
            return LongStream.rangeClosed(since + 1, stamp)
                    .mapToObj(each -> recent[(int) (each % RECENT)])
                    .anyMatch(write -> Long.compareUnsigned(write.address() - span.address(), length) < 0
                            || Long.compareUnsigned(span.address() - write.address(), write.length()) < 0);
        }
        return LongStream.iterate(0, done -> done < length + PAGE, done -> done + PAGE)
                .anyMatch(done -> written[slot(span.address() + Math.min(done, length - 1))] > since);
    }
}
