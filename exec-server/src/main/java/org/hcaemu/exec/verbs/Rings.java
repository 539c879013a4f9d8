package org.hcaemu.exec.verbs;

import java.nio.ByteOrder;
import org.agrona.BitUtil;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.exec.process.Mapping;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.wqe.QpDoorbellRecord;

/** The memory of queues, as commands take it. */
final class Rings {
    static final int LOG_PAGE = 12;
    /** Contexts give the size of a receive WQE in units of 16 bytes, and a ring's offset in units of 64. */
    static final int LOG_UNIT = 4;

    static final int LOG_BLOCK = 6;

    private Rings() {}

    /** Maps a ring, which must start where a context can say. */
    static Mapping map(Request request, long address, long length) {
        Errno.require(address % (1 << LOG_BLOCK) == 0, "a queue's buffer must be aligned to 64 bytes");
        return request.map(address, length, true);
    }

    /** Maps a doorbell record. */
    static Mapping mapRecord(Request request, long address) {
        Errno.require(address % Integer.BYTES == 0, "a doorbell record must be aligned to 4 bytes");
        return request.map(address, QpDoorbellRecord.SIZE, true);
    }

    static int pageOffset(Mapping ring) {
        return (int) (ring.address() % Libc.PAGE) >> LOG_BLOCK;
    }

    /** Makes a command that ends with a list of pages. */
    static <T extends Flyweight<T>> T withPages(T in, long[] pages) {
        CommandChannel.withTail(in, BitUtil.align(pages.length * Long.BYTES, 1 << LOG_UNIT));
        for (int i = 0; i < pages.length; i++) {
            in.mutableBuffer().putLong(in.size() + i * Long.BYTES, pages[i], ByteOrder.BIG_ENDIAN);
        }
        return in;
    }

    static <T extends Flyweight<T>> T withPages(T in, Mapping ring) {
        return withPages(in, ring.pages(LOG_PAGE));
    }

    /** The log of the least power of two that is at least this count. */
    static int logAbove(long count) {
        return count <= 1 ? 0 : Long.SIZE - Long.numberOfLeadingZeros(count - 1);
    }
}
