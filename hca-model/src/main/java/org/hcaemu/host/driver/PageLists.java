package org.hcaemu.host.driver;

import java.nio.ByteOrder;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.mkey.Mtt;

/** Writes the lists of pages that end the commands which create rings and keys. */
public final class PageLists {
    /** The unit in which a key's translations are counted. */
    public static final int OCTOWORD = 16;

    private PageLists() {}

    /** Wraps a command's input around zeroed bytes of its own, followed by the pages of a ring's buffer. */
    public static <T extends Flyweight<T>> T withPages(T input, HostBuffer ring) {
        long[] pages = ring.pageList();
        CommandChannel.withTail(input, pages.length * Long.BYTES);
        for (int i = 0; i < pages.length; i++) {
            input.mutableBuffer().putLong(input.size() + i * Long.BYTES, pages[i], ByteOrder.BIG_ENDIAN);
        }
        return input;
    }

    /** Writes an MTT for each page, readable and writable. */
    public static void putMtts(MutableDirectBuffer to, int offset, long[] pages) {
        Mtt mtt = new Mtt();
        for (int i = 0; i < pages.length; i++) {
            to.putLong(offset + i * Mtt.SIZE, pages[i], ByteOrder.BIG_ENDIAN);
            mtt.wrap(to, offset + i * Mtt.SIZE).rdEn(true).wrEn(true);
        }
    }
}
