package org.hcaemu.bus;

import java.nio.ByteOrder;
import java.util.Arrays;
import org.agrona.BufferUtil;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.UnsafeApi;
import org.agrona.collections.Long2ObjectHashMap;
import org.hcaemu.bus.PageStore.Page;
import org.hcaemu.prm.JvmFlag;
import org.jspecify.annotations.Nullable;

/** Sparse RAM that covers all 64 bits. It is zero until written, and only written pages take room. */
public final class HostMemory implements Memory {
    static {
        JvmFlag.require();
    }
    /** The unit in which room is taken. */
    public static final int PAGE_SIZE = 4096;

    static final int PAGE_SHIFT = 12;

    private static final int RECENT_SLOTS = 1024;
    private static final long BASE = BufferUtil.ARRAY_BASE_OFFSET;
    private static final boolean SWAP = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;

    /** Stands for each page that has not been written. */
    private static final Page UNWRITTEN = new Page(PageStore.NO_PAGE, new byte[PAGE_SIZE], 0, new long[1]);

    private final Long2ObjectHashMap<Page> pages = new Long2ObjectHashMap<>();

    /** The bytes of the pages that have been {@link #preset}, and not touched since. Most of a ring never is. */
    private final Long2ObjectHashMap<byte[]> presets = new Long2ObjectHashMap<>();

    private final long maxPages;
    private PageStore store = new PageStore();
    private @Nullable Watches watches;

    /** A direct-mapped cache in front of the map. */
    private final Page[] recent = new Page[RECENT_SLOTS];

    /** RAM without a limit of its own. */
    public HostMemory() {
        this(Long.MAX_VALUE);
    }

    /** RAM in which a write fails once it would take more than {@code limit} bytes of room. */
    public HostMemory(long limit) {
        maxPages = limit >>> PAGE_SHIFT;
        Arrays.fill(recent, UNWRITTEN);
    }

    @Override
    public boolean read(long address, MutableDirectBuffer to, int offset, int length) {
        Page page = recent[slotOf(address)];
        byte[] array = to.byteArray();
        if (array != null && holds(page, address, length) && isWithin(to, offset, length)) {
            copy(page.slab(), BASE + indexOf(address, page), array, to.addressOffset() + offset, length);
        } else {
            readPages(address, to, offset, length);
        }
        return true;
    }

    private void readPages(long address, MutableDirectBuffer to, int offset, int length) {
        for (int done = 0; done < length; ) {
            int step = Math.min(length - done, PAGE_SIZE - inPage(address + done));
            Page page = find(address + done);
            to.putBytes(offset + done, page.slab(), indexOf(address + done, page), step);
            done += step;
        }
    }

    @Override
    public boolean write(long address, DirectBuffer from, int offset, int length) {
        noteWrite(address, length);
        Page page = recent[slotOf(address)];
        byte[] array = from.byteArray();
        if (array != null && holds(page, address, length) && isWithin(from, offset, length)) {
            copy(array, from.addressOffset() + offset, page.slab(), BASE + indexOf(address, page), length);
            return true;
        }
        return writePages(address, from, offset, length);
    }

    private boolean writePages(long address, DirectBuffer from, int offset, int length) {
        for (int done = 0; done < length; ) {
            int step = Math.min(length - done, PAGE_SIZE - inPage(address + done));
            Page page = find(address + done);
            if (page.number() == UNWRITTEN.number()) {
                if (isFull()) {
                    return false;
                }
                page = add((address + done) >>> PAGE_SHIFT);
            }
            from.getBytes(offset + done, page.slab(), indexOf(address + done, page), step);
            done += step;
        }
        return true;
    }

    @Override
    public boolean preset(long address, byte[] page) {
        if (isFull() || pages.containsKey(address >>> PAGE_SHIFT)) {
            return Memory.super.preset(address, page);
        }
        noteWrite(address, PAGE_SIZE);
        presets.put(address >>> PAGE_SHIFT, page);
        return true;
    }

    private boolean isFull() {
        return pages.size() + presets.size() >= maxPages;
    }

    private Page add(long number) {
        Page page = store.take(number);
        pages.put(number, page);
        return page;
    }

    @Override
    public long readDword(long address) {
        if (inPage(address) > PAGE_SIZE - Integer.BYTES) {
            return Memory.super.readDword(address);
        }
        Page page = find(address);
        int value = UnsafeApi.getInt(page.slab(), BASE + indexOf(address, page));
        return Integer.toUnsignedLong(SWAP ? Integer.reverseBytes(value) : value);
    }

    @Override
    public boolean writeDword(long address, int value) {
        Page page = find(address);
        if (!holds(page, address, Integer.BYTES)) {
            return Memory.super.writeDword(address, value);
        }
        noteWrite(address, Integer.BYTES);
        UnsafeApi.putInt(page.slab(), BASE + indexOf(address, page), SWAP ? Integer.reverseBytes(value) : value);
        return true;
    }

    /** No other processor shares this memory, so no order needs keeping. */
    @Override
    public boolean publish(long address, DirectBuffer from, int offset, int length) {
        return write(address, from, offset, length);
    }

    @Override
    public boolean view(long address, int length, DirectBuffer view) {
        if (length > PAGE_SIZE - inPage(address)) {
            return false;
        }
        Page page = find(address);
        view.wrap(page.slab(), indexOf(address, page), length);
        return true;
    }

    @Override
    public int extend(DirectBuffer view, Extents more) {
        Page page = more.count() == 0 ? UNWRITTEN : find(more.address(0));
        int start = (int) (view.addressOffset() - BASE);
        int added = page.slab() == view.byteArray() ? more.offset(endOfRun(more, 0, page, start + view.capacity())) : 0;
        if (added > 0) {
            view.wrap(page.slab(), start, view.capacity() + added);
        }
        return added;
    }

    @Override
    public int scatter(DirectBuffer from, int offset, Extents to) {
        int first = 0;
        while (first < to.count()) {
            long address = to.address(first);
            Page page = find(address);
            int done = to.offset(first);
            if (watches == null && holds(page, address, 1)) {
                first = endOfRun(to, first, page, indexOf(address, page));
                from.getBytes(offset + done, page.slab(), indexOf(address, page), to.offset(first) - done);
            } else if (!write(address, from, offset + done, to.length(first++))) {
                return done;
            }
        }
        return to.offset(first);
    }

    /** The index of the first piece that does not continue a run from this place of a page's slab. */
    private static int endOfRun(Extents pieces, int first, Page page, int start) {
        int origin = start - pieces.offset(first);
        int next = first;
        while (next < pieces.count() && page.slabHolds(pieces.address(next), origin + pieces.offset(next))) {
            next++;
        }
        return next;
    }

    @Override
    public boolean watch(long address, Runnable listener) {
        if (watches == null) {
            watches = new Watches();
        }
        watches.add(address, listener);
        return true;
    }

    @Override
    public void unwatch(long address, Runnable listener) {
        if (watches != null) {
            watches.remove(address, listener);
            watches = watches.isEmpty() ? null : watches;
        }
    }

    private void noteWrite(long address, long length) {
        if (watches != null) {
            watches.onWrite(address, length);
        }
    }

    /** Zeroes a range, and frees the room of the whole pages in it for other pages. */
    @Override
    public void zero(long address, long length) {
        noteWrite(address, length);
        for (long done = 0; done < length; ) {
            long at = address + done;
            int step = (int) Math.min(length - done, PAGE_SIZE - inPage(at));
            if (step == PAGE_SIZE) {
                presets.remove(at >>> PAGE_SHIFT);
            }
            Page page = find(at);
            if (holds(page, at, step) && step == PAGE_SIZE) {
                pages.remove(page.number());
                recent[slotOf(at)] = UNWRITTEN;
                store.giveBack(page);
            } else if (holds(page, at, step)) {
                Arrays.fill(page.slab(), indexOf(at, page), indexOf(at, page) + step, (byte) 0);
            }
            done += step;
        }
    }

    /** Zeroes everything. */
    public void clear() {
        pages.clear();
        presets.clear();
        store = new PageStore();
        Arrays.fill(recent, UNWRITTEN);
    }

    /** The room that written pages take. Those of a ring that is still as it was set up take none yet. */
    public long residentBytes() {
        return (long) pages.size() * PAGE_SIZE;
    }

    static int inPage(long address) {
        return (int) address & (PAGE_SIZE - 1);
    }

    private static int indexOf(long address, Page page) {
        return page.start() + inPage(address);
    }

    private static boolean holds(Page page, long address, int length) {
        return page.number() == address >>> PAGE_SHIFT && length <= PAGE_SIZE - inPage(address);
    }

    private static boolean isWithin(DirectBuffer buffer, int offset, int length) {
        return (offset | length) >= 0 && offset <= buffer.capacity() - length;
    }

    /** Most copies are of a ring's entry, for which the call to the general copy would be most of the cost. */
    private static void copy(byte[] from, long source, byte[] to, long target, int length) {
        if (length < 32 || length > 64 || from == to) {
            System.arraycopy(from, (int) (source - BASE), to, (int) (target - BASE), length);
            return;
        }
        copy32(from, source, to, target);
        copy32(from, source + length - 32, to, target + length - 32);
    }

    private static void copy32(byte[] from, long source, byte[] to, long target) {
        UnsafeApi.putLong(to, target, UnsafeApi.getLong(from, source));
        UnsafeApi.putLong(to, target + 8, UnsafeApi.getLong(from, source + 8));
        UnsafeApi.putLong(to, target + 16, UnsafeApi.getLong(from, source + 16));
        UnsafeApi.putLong(to, target + 24, UnsafeApi.getLong(from, source + 24));
    }

    private int slotOf(long address) {
        return (int) (address >>> PAGE_SHIFT) & (recent.length - 1);
    }

    private Page find(long address) {
        Page page = recent[slotOf(address)];
        return page.number() == address >>> PAGE_SHIFT ? page : lookUp(address);
    }

    private Page lookUp(long address) {
        Page page = pages.get(address >>> PAGE_SHIFT);
        if (page == null) {
            byte[] bytes = presets.remove(address >>> PAGE_SHIFT);
            if (bytes == null) {
                return UNWRITTEN;
            }
            page = add(address >>> PAGE_SHIFT);
            System.arraycopy(bytes, 0, page.slab(), page.start(), PAGE_SIZE);
        }
        recent[slotOf(address)] = page;
        return page;
    }
}
