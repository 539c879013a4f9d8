package org.hcaemu.host.memory;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.agrona.BitUtil;
import org.agrona.collections.LongArrayList;
import org.hcaemu.bus.Memory;
import org.hcaemu.prm.Internal;
import org.jspecify.annotations.Nullable;

/** Hands out host addresses and the pages behind them. It takes the machine's RAM to be zero, and leaves it so. */
@Internal
public final class AddressSpace {
    public static final int PAGE_SHIFT = 12;
    public static final int PAGE_SIZE = 1 << PAGE_SHIFT;
    public static final int HUGE_PAGE_SHIFT = 21;

    /** The most pages that a buffer has. It allows 64 GiB in small pages and 32 TiB in huge ones. */
    private static final int MAX_PAGES = 1 << 24;

    private static final long FIRST_ADDRESS = 0x1000_0000L;

    /** The addresses of two hosts begin a tebibyte apart. */
    private static final int HOST_SHIFT = 40;

    /** The addresses from {@link #base} on that an implicit key covers. */
    public static final long SPAN = 1L << HOST_SHIFT;

    private final Memory memory;
    private final PageFrames smallPages;
    private final PageFrames hugePages;
    private final Map<Long, LongArrayList> freedBySpan = new HashMap<>();
    private final List<Consumer<HostBuffer>> freeListeners = new ArrayList<>();
    private final NavigableMap<Long, HostBuffer> pageable = new TreeMap<>();
    private final long base;
    private long nextAddress;

    /** Uses the device addresses below {@code 2^addressBits}. */
    public AddressSpace(Memory memory, int addressBits) {
        this(memory, addressBits, 0);
    }

    /** The same for the host at this place among several, whose addresses and pages then differ from the others'. */
    public AddressSpace(Memory memory, int addressBits, int ordinal) {
        base = ordinal * SPAN;
        nextAddress = base + FIRST_ADDRESS;
        this.memory = memory;
        int half = addressBits - 1;
        smallPages = new PageFrames(memory, 1L << half, half, PAGE_SHIFT, ordinal);
        hugePages = new PageFrames(memory, 0, half, HUGE_PAGE_SHIFT, ordinal);
    }

    /** Allocates zeroed memory in pages of 4 KiB. */
    public HostBuffer allocate(long length) {
        return allocate(length, smallPages, PAGE_SHIFT);
    }

    /** Allocates zeroed memory in pages of 2 MiB. */
    public HostBuffer allocateHuge(long length) {
        return allocate(length, hugePages, HUGE_PAGE_SHIFT);
    }

    /** Gives host addresses to 4 KiB pages that are another party's. Closing the buffer only unmaps them. */
    public HostBuffer map(long[] pages) {
        long length = (long) pages.length << PAGE_SHIFT;
        return new HostBuffer(this, reserve(length, PAGE_SHIFT), length, PAGE_SHIFT, pages.clone(), null);
    }

    /** No buffer lies below this address. */
    public long base() {
        return base;
    }

    /** Lets {@link #bufferAt} find a buffer until it is freed. The driver's own queues need no finding. */
    public HostBuffer pageable(HostBuffer buffer) {
        pageable.put(buffer.address(), buffer);
        return buffer;
    }

    /** The {@link #pageable} buffer that has the page of an address, if there is one. */
    public @Nullable HostBuffer bufferAt(long address) {
        Map.Entry<Long, HostBuffer> below = pageable.floorEntry(address);
        return below != null && address < endOf(below.getValue()) ? below.getValue() : null;
    }

    /** Whether {@link #bufferAt} finds all of a range. */
    public boolean isAllocated(long address, long length) {
        for (long at = address; at < address + length; ) {
            HostBuffer buffer = bufferAt(at);
            if (buffer == null) {
                return false;
            }
            at = endOf(buffer);
        }
        return true;
    }

    private static long endOf(HostBuffer buffer) {
        return buffer.address() + pagesFor(buffer.length()) * PAGE_SIZE;
    }

    /** Tells a listener of each buffer that is freed, before its addresses can be used again. */
    public void addFreeListener(Consumer<HostBuffer> listener) {
        freeListeners.add(listener);
    }

    public void removeFreeListener(Consumer<HostBuffer> listener) {
        freeListeners.remove(listener);
    }

    /** The size of all pages that are allocated or pinned. */
    public long bytesInUse() {
        return smallPages.bytesInUse() + hugePages.bytesInUse();
    }

    /** The number of 4 KiB pages that hold this many bytes. */
    public static long pagesFor(long bytes) {
        return (bytes + PAGE_SIZE - 1) >>> PAGE_SHIFT;
    }

    Memory memory() {
        return memory;
    }

    void announceFree(HostBuffer buffer) {
        pageable.remove(buffer.address());
        if (!freeListeners.isEmpty()) {
            List.copyOf(freeListeners).forEach(listener -> listener.accept(buffer));
        }
    }

    /** As with a real allocator, the next buffer of the same size gets the same addresses. */
    void unreserve(long address, long span, int pageShift) {
        freedBySpan
                .computeIfAbsent(span | pageShift, key -> new LongArrayList())
                .addLong(address);
    }

    private HostBuffer allocate(long length, PageFrames frames, int pageShift) {
        long limit = (long) MAX_PAGES << pageShift;
        if (length <= 0 || length > limit) {
            throw new IllegalArgumentException("a buffer has 1 to " + limit + " bytes, not " + length);
        }
        long[] pages = frames.take((int) (((length - 1) >>> pageShift) + 1));
        return new HostBuffer(
                this, reserve((long) pages.length << pageShift, pageShift), length, pageShift, pages, frames);
    }

    private long reserve(long span, int pageShift) {
        LongArrayList freed = freedBySpan.get(span | pageShift);
        if (freed != null && !freed.isEmpty()) {
            return freed.removeAt(freed.size() - 1);
        }
        long address = BitUtil.align(nextAddress, 1L << pageShift);
        nextAddress = address + span;
        return address;
    }
}
