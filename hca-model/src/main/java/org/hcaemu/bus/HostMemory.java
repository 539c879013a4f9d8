package org.hcaemu.bus;

import java.util.Arrays;
import org.agrona.BufferUtil;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.UnsafeApi;
import org.agrona.collections.Long2ObjectHashMap;

/** Sparse RAM that covers all 64 bits. It is zero until written, and only written pages take room. */
public final class HostMemory implements Memory {
    /** The unit in which room is taken. */
    public static final int PAGE_SIZE = 4096;

    private static final int PAGE_SHIFT = 12;
    private static final int RECENT_SLOTS = 1024;
    private static final long BASE = BufferUtil.ARRAY_BASE_OFFSET;
    private static final byte[] ZEROS = new byte[PAGE_SIZE];

    private final Long2ObjectHashMap<byte[]> pages = new Long2ObjectHashMap<>();
    private final long maxPages;

    // A direct-mapped cache in front of the map. It holds only pages that exist.
    private final long[] recentNumbers = new long[RECENT_SLOTS];
    private final byte[][] recentPages = new byte[RECENT_SLOTS][];

    /** RAM without a limit of its own. */
    public HostMemory() {
        this(Long.MAX_VALUE);
    }

    /** RAM in which a write fails once it would take more than {@code limit} bytes of room. */
    public HostMemory(long limit) {
        maxPages = limit >>> PAGE_SHIFT;
        Arrays.fill(recentNumbers, -1);
    }

    @Override
    public boolean read(long address, MutableDirectBuffer to, int offset, int length) {
        int inPage = (int) address & (PAGE_SIZE - 1);
        byte[] array = to.byteArray();
        if (array == null || !isInOnePage(inPage, length) || !isWithin(to, offset, length)) {
            readPages(address, to, offset, length);
        } else {
            copy(page(address), BASE + inPage, array, to.addressOffset() + offset, length);
        }
        return true;
    }

    private void readPages(long address, MutableDirectBuffer to, int offset, int length) {
        for (int done = 0; done < length; ) {
            int inPage = (int) (address + done) & (PAGE_SIZE - 1);
            int step = Math.min(length - done, PAGE_SIZE - inPage);
            to.putBytes(offset + done, page(address + done), inPage, step);
            done += step;
        }
    }

    @Override
    public boolean write(long address, DirectBuffer from, int offset, int length) {
        int inPage = (int) address & (PAGE_SIZE - 1);
        byte[] array = from.byteArray();
        byte[] page = page(address);
        if (array == null || page == ZEROS || !isInOnePage(inPage, length) || !isWithin(from, offset, length)) {
            return writePages(address, from, offset, length);
        }
        copy(array, from.addressOffset() + offset, page, BASE + inPage, length);
        return true;
    }

    private boolean writePages(long address, DirectBuffer from, int offset, int length) {
        for (int done = 0; done < length; ) {
            int inPage = (int) (address + done) & (PAGE_SIZE - 1);
            int step = Math.min(length - done, PAGE_SIZE - inPage);
            byte[] page = page(address + done);
            if (page == ZEROS) {
                if (pages.size() >= maxPages) {
                    return false;
                }
                page = new byte[PAGE_SIZE];
                pages.put((address + done) >>> PAGE_SHIFT, page);
            }
            from.getBytes(offset + done, page, inPage, step);
            done += step;
        }
        return true;
    }

    /** No other processor shares this memory, so no order needs keeping. */
    @Override
    public boolean publish(long address, DirectBuffer from, int offset, int length) {
        return write(address, from, offset, length);
    }

    @Override
    public boolean view(long address, int length, DirectBuffer view) {
        int inPage = (int) address & (PAGE_SIZE - 1);
        if (length > PAGE_SIZE - inPage) {
            return false;
        }
        view.wrap(page(address), inPage, length);
        return true;
    }

    /** Zeroes a range, and gives back the room of the whole pages in it. */
    @Override
    public void zero(long address, long length) {
        for (long done = 0; done < length; ) {
            long at = address + done;
            int inPage = (int) at & (PAGE_SIZE - 1);
            int step = (int) Math.min(length - done, PAGE_SIZE - inPage);
            if (step == PAGE_SIZE) {
                pages.remove(at >>> PAGE_SHIFT);
                recentNumbers[slotOf(at >>> PAGE_SHIFT)] = -1;
            } else if (page(at) != ZEROS) {
                Arrays.fill(page(at), inPage, inPage + step, (byte) 0);
            }
            done += step;
        }
    }

    /** Zeroes everything. */
    public void clear() {
        pages.clear();
        Arrays.fill(recentNumbers, -1);
        Arrays.fill(recentPages, null);
    }

    /** The room that written pages take. */
    public long residentBytes() {
        return (long) pages.size() * PAGE_SIZE;
    }

    private static boolean isInOnePage(int inPage, int length) {
        return length >= 0 && length <= PAGE_SIZE - inPage;
    }

    private static boolean isWithin(DirectBuffer buffer, int offset, int length) {
        return offset >= 0 && offset <= buffer.capacity() - length;
    }

    /** Most accesses are a doorbell record or a ring's entry, for which a call to the general copy is the main cost. */
    private static void copy(byte[] from, long source, byte[] to, long target, int length) {
        if (length == Integer.BYTES) {
            UnsafeApi.putInt(to, target, UnsafeApi.getInt(from, source));
        } else if (length == Long.BYTES) {
            UnsafeApi.putLong(to, target, UnsafeApi.getLong(from, source));
        } else {
            System.arraycopy(from, (int) (source - BASE), to, (int) (target - BASE), length);
        }
    }

    private static int slotOf(long number) {
        return (int) (number ^ number >>> 10 ^ number >>> 20) & (RECENT_SLOTS - 1);
    }

    private byte[] page(long address) {
        long number = address >>> PAGE_SHIFT;
        int slot = slotOf(number);
        return recentNumbers[slot] == number ? recentPages[slot] : lookUp(number, slot);
    }

    private byte[] lookUp(long number, int slot) {
        byte[] page = pages.get(number);
        if (page == null) {
            return ZEROS;
        }
        recentNumbers[slot] = number;
        recentPages[slot] = page;
        return page;
    }
}
